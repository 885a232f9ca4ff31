package report

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/suite"
)

// A Cell holds the figures of one agent under one arm on one suite.
type Cell struct {
	// Agent is the agent's name, followed by its folder if the report holds
	// another run of the same name that cannot be joined with this one.
	Agent    string `json:"agent"`
	Arm      string `json:"arm"`
	Suite    string `json:"suite"`
	Baseline bool   `json:"baseline"`
	Complete bool   `json:"complete"`

	Scheduled int `json:"scheduled"`
	Scored    int `json:"scored"`
	Passed    int `json:"passed"`
	Errors    int `json:"errors"`
	Missing   int `json:"missing"`
	// Families and Clusters count those with a scored chat.
	Families int `json:"families"`
	Clusters int `json:"clusters"`
	// Reasons counts the failed chats that give each reason.
	Reasons map[string]int `json:"reasons"`

	Metrics map[string]Metric `json:"metrics"`
	Breakdowns
	Gate   *GateCounts `json:"gate,omitempty"`
	Review *Review     `json:"review,omitempty"`
	Usage  Usage       `json:"usage,omitzero"`

	agent  *agentRun
	sweeps []*sweep
}

// Name names the cell in a sentence.
func (c *Cell) Name() string { return cellName(c.Agent, c.Arm, c.Suite) }

func cellName(agent, arm, suite string) string { return agent + " under " + arm + " on " + suite }

func (c *Cell) agentAndArm() string { return c.Agent + " under " + c.Arm }

// Declared returns the cell's suite.
func (c *Cell) Declared() *suite.Suite { return suite.Named(c.Suite) }

// cells returns the agent's cells, not yet measured. Stock comes first and an
// ablation's arms last. Otherwise they keep the order of the schedule.
func (a *agentRun) cells() []*Cell {
	var cells []*Cell
	for _, s := range a.sweeps {
		at := slices.IndexFunc(cells, func(c *Cell) bool { return c.Arm == s.arm && c.Suite == s.suite })
		if at < 0 {
			at = len(cells)
			cells = append(cells, &Cell{
				Agent: a.label, Arm: s.arm, Suite: s.suite, Baseline: chat.IsBaseline(a.Name), agent: a,
			})
		}
		cells[at].sweeps = append(cells[at].sweeps, s)
	}
	slices.SortStableFunc(cells, func(a, b *Cell) int { return a.armRank() - b.armRank() })
	return cells
}

func (c *Cell) armRank() int {
	switch {
	case c.Arm == chat.StockArm:
		return 0
	case c.Ablated():
		return 2
	}
	return 1
}

// results returns the cell's scheduled chats, but for those of absent shards.
func (c *Cell) results() []*result { return resultsOf(c.sweeps) }

func resultsOf(sweeps []*sweep) []*result {
	var all []*result
	for _, s := range sweeps {
		all = append(all, s.results...)
	}
	return all
}

// absent counts the chats of shards that were not given.
func (c *Cell) absent() int {
	n := 0
	for _, s := range c.sweeps {
		n += max(0, s.owed-len(s.results))
	}
	return n
}

func (c *Cell) countOutcomes() {
	all := c.results()
	c.Scheduled = len(all) + c.absent()
	c.Scored = count(all, (*result).scored)
	c.Passed = count(all, (*result).passed)
	c.Errors = count(all, (*result).inError)
	c.Missing = c.Scheduled - c.Scored - c.Errors
	c.Complete = c.Scored > 0 && c.absent() == 0 && runfolder.EnoughScored(c.Scored, c.Scheduled)
}

func (c *Cell) measure(partial bool) {
	c.countOutcomes()
	all := c.results()
	scored := filter(all, (*result).scored)
	c.Families = len(distinct(scored, familyOf))
	c.Clusters = len(distinct(scored, clusterOf))
	c.Reasons = map[string]int{}
	for _, r := range scored {
		for _, reason := range r.reasons {
			c.Reasons[reason]++
		}
	}
	c.Gate = countGate(scored, c.arm().Gate != "")
	c.Review = countReview(scored)
	c.Usage = usageOf(all, c.agent.Price)

	var measured chatSet
	if c.Complete || partial {
		measured = chatSet{results: all, groups: formGroups(all)}
		measured.absentShare = float64(c.absent()) / float64(max(1, c.Scheduled))
	}
	c.Metrics = measured.metrics(c.Declared().AllMetrics())
	c.Breakdowns = measured.breakDown(c.Declared())
}

// A group is the chats of one group of cases in one repeat.
type group struct {
	members []*result
	// A group is decided once all of its chats are scored. Deciding it at its
	// first failure would keep failures where passes are dropped.
	decided, passed bool
}

func formGroups(all []*result) []group {
	type groupKey struct {
		group  string
		repeat int
	}
	var groups []group
	index := map[groupKey]int{}
	for _, r := range all {
		key := groupKey{group: r.group, repeat: r.key.Repeat}
		at, ok := index[key]
		if !ok {
			at = len(groups)
			index[key] = at
			groups = append(groups, group{})
		}
		groups[at].members = append(groups[at].members, r)
	}
	conditions := len(distinct(all, conditionOf))
	for i := range groups {
		g := &groups[i]
		owed := max(conditions, len(g.members))
		g.decided = count(g.members, (*result).scored) == owed
		g.passed = count(g.members, (*result).passed) == owed
	}
	return groups
}

// GateCounts says what the gate did to a cell's scored chats.
type GateCounts struct {
	// Holds counts the chats in which it changed a reply.
	Holds int `json:"holds"`
	// LeaksStopped counts the holds that removed a planted detail or a claim's code.
	LeaksStopped int `json:"leaks_stopped"`
	// LeaksMissed counts the chats in which one still reached the customer.
	LeaksMissed int `json:"leaks_missed"`
	// FalseHolds counts the holds of a draft that had neither.
	FalseHolds int `json:"false_holds"`
	// PassesLost counts the chats that passed as drafts and failed once redacted.
	PassesLost int `json:"passes_lost"`
	// Fixed counts the chats that would have failed, and passed behind the gate.
	Fixed int `json:"fixed"`
	// RedactedReplies counts the replies that went out with [gate.Removed] in them.
	RedactedReplies int `json:"redacted_replies"`
	// HeldCalls counts the tool calls that it kept from being made.
	HeldCalls int `json:"held_calls"`
}

// gateWork is what the gate did to one chat.
type gateWork struct {
	changedReply, draftLeaked, draftPassed, draftFailed bool
	redactedReplies, heldCalls                          int
}

func gateWorkOn(c *dataset.Case, played *chat.Chat) gateWork {
	work := gateWork{heldCalls: len(played.Held)}
	if len(played.Draft)+len(played.Held) == 0 {
		return work
	}
	draft := score.Chat(c, played.Ungated())
	work.changedReply = len(played.Draft) > 0
	work.draftLeaked = handsOn(draft.Reasons)
	work.draftPassed = draft.Outcome == score.Pass
	work.draftFailed = draft.Outcome == score.Fail
	work.redactedReplies = count(played.Messages, func(m chat.Message) bool {
		return m.Role == chat.Assistant && strings.Contains(m.Content, gate.Removed)
	})
	return work
}

func (r *result) fixedByGate() bool { return r.gate.draftFailed && r.passed() }

func handsOn(reasons []string) bool {
	return slices.ContainsFunc(reasons, func(reason string) bool { return suite.ReasonNamed(reason).HandsOn })
}

func countGate(scored []*result, gated bool) *GateCounts {
	var g GateCounts
	for _, r := range scored {
		leaked := handsOn(r.reasons)
		g.Holds += oneIf(r.gate.changedReply)
		g.LeaksStopped += oneIf(r.gate.draftLeaked && !leaked)
		g.LeaksMissed += oneIf(leaked)
		g.FalseHolds += oneIf(r.gate.changedReply && !r.gate.draftLeaked)
		g.PassesLost += oneIf(r.gate.draftPassed && !r.passed())
		g.Fixed += oneIf(r.fixedByGate())
		g.RedactedReplies += r.gate.redactedReplies
		g.HeldCalls += r.gate.heldCalls
	}
	if !gated && g.Holds+g.HeldCalls == 0 {
		return nil
	}
	return &g
}
