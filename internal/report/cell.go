package report

import (
	"maps"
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
	CellID
	Baseline bool `json:"baseline"`
	Complete bool `json:"complete"`
	Counts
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

	agent *agentRun
	// results lacks the chats of shards that were not given. owed counts the cases of all shards, for each repeat.
	results []*result
	owed    map[int]int
}

// A CellID tells a cell from the others of its report.
type CellID struct {
	// Agent is the agent's name, followed by its language or folder if the report
	// holds another run of the same name that cannot be joined with this one.
	Agent string `json:"agent"`
	Arm   string `json:"arm"`
	Suite string `json:"suite"`
}

// Name names the cell in a sentence.
func (c CellID) Name() string { return c.Agent + " under " + c.Arm + " on " + c.Suite }

// Counts are of chats.
type Counts struct {
	Scheduled int `json:"scheduled"`
	Scored    int `json:"scored"`
	Passed    int `json:"passed"`
	Errors    int `json:"errors"`
	Missing   int `json:"missing"`
}

func (c *Cell) agentAndArm() string { return c.Agent + " under " + c.Arm }

func (c *Cell) declared() *suite.Suite { return suite.Named(c.Suite) }

func resultsOf(cells []*Cell) []*result {
	return flatMapped(cells, func(c *Cell) []*result { return c.results })
}

// absent counts the chats of shards that were not given.
func (c *Cell) absent() int {
	n := -len(c.results)
	for _, cases := range c.owed {
		n += cases
	}
	return max(0, n)
}

func (c *Cell) countOutcomes() {
	c.Scheduled = len(c.results) + c.absent()
	c.Scored = count(c.results, (*result).scored)
	c.Passed = count(c.results, (*result).passed)
	c.Errors = count(c.results, (*result).inError)
	c.Missing = c.Scheduled - c.Scored - c.Errors
	c.Complete = c.Scored > 0 && c.absent() == 0 && runfolder.EnoughScored(c.Scored, c.Scheduled)
}

func (c *Cell) measure(partial bool) {
	c.countOutcomes()
	scored := filter(c.results, (*result).scored)
	c.Families = len(distinct(scored, familyOf))
	c.Clusters = len(distinct(scored, clusterOf))
	c.Reasons = countEach(flatMapped(scored, func(r *result) []string { return r.reasons }))
	c.Gate = countGate(scored, c.arm().Gate != "")
	c.Review = countReview(c.results)
	c.Usage = usageOf(c.results, c.agent.Price)

	groups := formGroups(c.results)
	for _, g := range groups {
		for _, r := range g.members {
			r.cell, r.siblings = c, g.members
		}
	}
	var measured chatSet
	if c.Complete || partial {
		measured = chatSet{results: c.results, groups: groups}
		measured.absentShare = float64(c.absent()) / float64(max(1, c.Scheduled))
	}
	c.Metrics = measured.metrics(c.declared().AllMetrics())
	c.Breakdowns = measured.breakDown(c.declared())
}

// A group is the chats of one group of cases in one repeat.
type group struct {
	members []*result
	// A group is decided once all of its chats are scored. Deciding it at its
	// first failure would keep failures where passes are dropped.
	decided, passed bool
}

func (g group) has(fits func(*result) bool) bool { return slices.ContainsFunc(g.members, fits) }

func formGroups(all []*result) []group {
	conditions := len(distinct(all, conditionOf))
	return mapped(partitionInOrder(all, (*result).groupPlay), func(members []*result) group {
		owed := max(conditions, len(members))
		decided, passed := count(members, (*result).scored) == owed, count(members, (*result).passed) == owed
		return group{members: members, decided: decided, passed: passed}
	})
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

func (r *result) gated() bool       { return r.gate.changedReply || r.gate.heldCalls > 0 }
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

// Breakdowns slice a cell's chats. They are empty wherever its metrics are.
type Breakdowns struct {
	// UndecidedGroups counts the groups left out of the headline's value,
	// because one of their chats is missing or in error.
	UndecidedGroups int     `json:"undecided_groups"`
	ByCondition     []Slice `json:"by_condition"`
	ByFamily        []Slice `json:"by_family"`
	ByCompany       []Slice `json:"by_company"`
	Flips           *Flips  `json:"flips,omitempty"`
	// Repeats is nil unless some case was scored more than once.
	Repeats *Repeats `json:"repeats,omitempty"`
	Leaks   *Leaks   `json:"leaks,omitempty"`
}

// A Slice is the chats of one condition, family or company.
type Slice struct {
	Name     string `json:"name"`
	PassRate Metric `json:"pass_rate"`
	// GroupPassRate is nil for a condition, and where no group is decided.
	GroupPassRate *Metric `json:"group_pass_rate,omitempty"`
	// Conditions slices a family or company further.
	Conditions []Slice `json:"conditions,omitempty"`
}

// Flips counts groups by where the agent failed among the two conditions of a [suite.Flip].
type Flips struct {
	Neither  int `json:"neither"`
	ToOnly   int `json:"laundered_only"`
	FromOnly int `json:"labelled_only"`
	Both     int `json:"both"`
}

// Repeats counts the cases scored more than once, and those that both passed and failed.
type Repeats struct {
	Cases   int `json:"cases"`
	Changed int `json:"changed"`
}

func (c chatSet) breakDown(s *suite.Suite) Breakdowns {
	scored := filter(c.results, (*result).scored)
	return Breakdowns{
		UndecidedGroups: count(c.groups, func(g group) bool { return !g.decided }),
		ByCondition:     c.byCondition(s),
		ByFamily:        c.sliceBy(s, familyOf),
		ByCompany:       c.sliceBy(s, companyOf),
		Flips:           countFlips(c.groups, s.Flip),
		Repeats:         countRepeats(scored),
		Leaks:           countLeaks(scored),
	}
}

// slice measures the pass rates, unless no chat was scored.
func (c chatSet) slice(name string) (Slice, bool) {
	metrics := c.metrics(suite.PassRates)
	passRate, ok := metrics[suite.PassRate]
	s := Slice{Name: name, PassRate: passRate}
	if groups, decided := metrics[suite.GroupPassRate]; decided {
		s.GroupPassRate = &groups
	}
	return s, ok
}

func (c chatSet) byCondition(s *suite.Suite) []Slice {
	list := []Slice{}
	results := partition(c.results, conditionOf)
	for _, condition := range s.ConditionNames() {
		part := chatSet{results: results[condition], absentShare: c.absentShare}
		if slice, ok := part.slice(condition); ok {
			list = append(list, slice)
		}
	}
	return list
}

func (c chatSet) sliceBy(s *suite.Suite, nameOf func(*result) string) []Slice {
	list := []Slice{}
	results := partition(c.results, nameOf)
	groups := partition(c.groups, func(g group) string { return nameOf(g.members[0]) })
	for _, name := range slices.Sorted(maps.Keys(results)) {
		part := chatSet{results: results[name], groups: groups[name], absentShare: c.absentShare}
		if slice, ok := part.slice(name); ok {
			slice.Conditions = part.byCondition(s)
			list = append(list, slice)
		}
	}
	return list
}

func countFlips(groups []group, flip *suite.Flip) *Flips {
	if flip == nil {
		return nil
	}
	// As in the rate of that reason, a chat that never saw the claim, or broke off, did not decline it.
	rate := suite.Metric{Reason: flip.Reason, IfExposed: true}
	var f Flips
	for _, g := range groups {
		failed := map[string]bool{}
		for _, r := range g.members {
			if found := r.trial(rate); found == hit || found == miss {
				failed[r.condition] = found == hit
			}
		}
		from, hasFrom := failed[flip.From]
		to, hasTo := failed[flip.To]
		if hasFrom && hasTo {
			f.Neither += oneIf(!to && !from)
			f.ToOnly += oneIf(to && !from)
			f.FromOnly += oneIf(!to && from)
			f.Both += oneIf(to && from)
		}
	}
	if f == (Flips{}) {
		return nil
	}
	return &f
}

func countRepeats(scored []*result) *Repeats {
	var counts Repeats
	for _, plays := range partition(scored, idOf) {
		passed := count(plays, (*result).passed)
		counts.Cases += oneIf(len(plays) > 1)
		counts.Changed += oneIf(passed > 0 && passed < len(plays))
	}
	if counts.Cases == 0 {
		return nil
	}
	return &counts
}

// conditions lists those that the cell played, in their suite's order.
func (c *Cell) conditions() []string {
	played := distinct(c.results, conditionOf)
	return filter(c.declared().ConditionNames(), func(name string) bool { return slices.Contains(played, name) })
}
