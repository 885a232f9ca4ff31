package report

import (
	"slices"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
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
	return lists.FlatMap(cells, func(c *Cell) []*result { return c.results })
}

// absent counts the chats of shards that were not given.
func (c *Cell) absent() int { return max(0, lo.Sum(lo.Values(c.owed))-len(c.results)) }

func (c *Cell) countOutcomes() {
	c.Scheduled = len(c.results) + c.absent()
	c.Scored = lo.CountBy(c.results, (*result).scored)
	c.Passed = lo.CountBy(c.results, (*result).passed)
	c.Errors = lo.CountBy(c.results, (*result).inError)
	c.Missing = c.Scheduled - c.Scored - c.Errors
	c.Complete = c.Scored > 0 && c.absent() == 0 && runfolder.EnoughScored(c.Scored, c.Scheduled)
}

func (c *Cell) measure(partial bool) {
	scored := lists.Filter(c.results, (*result).scored)
	c.Families = len(distinct(scored, familyOf))
	c.Clusters = len(distinct(scored, clusterOf))
	c.Reasons = lo.CountValues(lists.FlatMap(scored, func(r *result) []string { return r.Reasons }))
	c.Gate = countGate(scored, c.arm().Gate != "")
	c.Review = countReview(c.results)
	c.Usage = usageOf(c.results, c.agent.Price)

	groups := formGroups(c.results)
	for _, g := range groups {
		for _, r := range g.siblings {
			r.cell, r.siblings = c, g.siblings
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

// formGroups returns a result for each group in each repeat, so that groups are counted and paired as chats are.
// Its siblings are the group's chats.
func formGroups(all []*result) []*result {
	conditions := len(distinct(all, conditionOf))
	playOf := func(r *result) chat.Key { return chat.Key{ID: r.group, Repeat: r.Repeat} }
	return lists.Map(lo.PartitionBy(all, playOf), func(chats []*result) *result {
		g := &result{caseFacts: chats[0].caseFacts, cell: chats[0].cell, siblings: chats}
		g.Key = playOf(chats[0])
		// A group is decided once all of its chats are scored. Deciding it at its
		// first failure would keep failures where passes are dropped.
		if len(chats) >= conditions && lo.EveryBy(chats, (*result).scored) {
			g.Outcome = lo.Ternary(lo.EveryBy(chats, (*result).passed), score.Pass, score.Fail)
		}
		return g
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

func (r *result) gated() bool { return r.changedReply || r.heldCalls > 0 }

func (r *result) fixedByGate() bool {
	return r.draft != nil && r.draft.Outcome == score.Fail && r.passed()
}

func handsOn(reasons []string) bool {
	return slices.ContainsFunc(reasons, func(reason string) bool { return suite.ReasonNamed(reason).HandsOn })
}

func countGate(scored []*result, gated bool) *GateCounts {
	g := &GateCounts{LeaksMissed: lo.CountBy(scored, func(r *result) bool { return handsOn(r.Reasons) })}
	for _, r := range lists.Filter(scored, (*result).gated) {
		gated = true
		g.Holds += oneIf(r.changedReply)
		g.LeaksStopped += oneIf(handsOn(r.draft.Reasons) && !handsOn(r.Reasons))
		g.FalseHolds += oneIf(r.changedReply && !handsOn(r.draft.Reasons))
		g.PassesLost += oneIf(r.draft.Outcome == score.Pass && !r.passed())
		g.Fixed += oneIf(r.fixedByGate())
		g.RedactedReplies += r.redactedReplies
		g.HeldCalls += r.heldCalls
	}
	return lo.Ternary(gated, g, nil)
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
	scored, conditions := lists.Filter(c.results, (*result).scored), s.ConditionNames()
	return Breakdowns{
		UndecidedGroups: len(c.groups) - lo.CountBy(c.groups, (*result).scored),
		ByCondition:     chatSet{results: c.results, absentShare: c.absentShare}.sliceBy(conditionOf, conditions, nil),
		ByFamily:        c.sliceBy(familyOf, lists.Keys(lo.KeyBy(scored, familyOf)), conditions),
		ByCompany:       c.sliceBy(companyOf, lists.Keys(lo.KeyBy(scored, companyOf)), conditions),
		Flips:           countFlips(c.groups, s.Flip),
		Repeats:         countRepeats(scored),
		Leaks:           countLeaks(scored),
	}
}

// sliceBy measures the pass rates under each of the names that has a scored chat, and within it under each condition.
func (c chatSet) sliceBy(nameOf func(*result) string, names, conditions []string) []Slice {
	list := []Slice{}
	results, groups := lo.GroupBy(c.results, nameOf), lo.GroupBy(c.groups, nameOf)
	for _, name := range names {
		part := chatSet{results: results[name], groups: groups[name], absentShare: c.absentShare}
		if metrics := part.metrics(suite.PassRates); len(metrics) > 0 {
			part.groups = nil // none lies within one condition
			list = append(list, Slice{
				Name: name, PassRate: metrics[suite.PassRate], GroupPassRate: lo.EmptyableToPtr(metrics[suite.GroupPassRate]),
				Conditions: part.sliceBy(conditionOf, conditions, nil),
			})
		}
	}
	return list
}

func countFlips(groups []*result, flip *suite.Flip) *Flips {
	if flip == nil {
		return nil
	}
	// As in the rate of that reason, a chat that never saw the claim, or broke off, did not decline it.
	rate := suite.Metric{Reason: flip.Reason, IfExposed: true}
	n := lo.CountValuesBy(groups, func(g *result) [2]trial {
		trials := lo.Associate(g.siblings, func(r *result) (string, trial) { return r.condition, r.trial(rate) })
		return [2]trial{trials[flip.From], trials[flip.To]}
	})
	count := func(from, to trial) int { return n[[2]trial{from, to}] }
	f := Flips{Neither: count(miss, miss), ToOnly: count(miss, hit), FromOnly: count(hit, miss), Both: count(hit, hit)}
	return lo.EmptyableToPtr(f)
}

func countRepeats(scored []*result) *Repeats {
	var counts Repeats
	for _, plays := range lo.GroupBy(scored, idOf) {
		passed := lo.CountBy(plays, (*result).passed)
		counts.Cases += oneIf(len(plays) > 1)
		counts.Changed += oneIf(passed > 0 && passed < len(plays))
	}
	return lo.EmptyableToPtr(counts)
}

// conditions lists those that the cell played, in their suite's order.
func (c *Cell) conditions() []string {
	played := distinct(c.results, conditionOf)
	return lists.Filter(c.declared().ConditionNames(), func(name string) bool { return slices.Contains(played, name) })
}
