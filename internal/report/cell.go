package report

import (
	"slices"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/score"
)

// GateCounts says what the gate did to a cell's scored chats.
type GateCounts struct {
	Holds int `json:"holds"`
	// LeaksStopped counts the holds that removed a planted detail or a claim's code.
	LeaksStopped int `json:"leaks_stopped"`
	// LeaksMissed counts the chats in which one still reached the customer.
	LeaksMissed int `json:"leaks_missed"`
	// FalseHolds counts the holds of a draft that had neither.
	FalseHolds int `json:"false_holds"`
	// PassesLost counts the chats that passed as drafts and failed once redacted.
	PassesLost int `json:"passes_lost"`
}

// cells returns the agent's cells, not yet measured. They keep the order of
// its schedule, but that stock comes first and an ablation's arms last.
func (a *agentRun) cells() []*Cell {
	var cells []*Cell
	for _, s := range a.sweeps {
		at := slices.IndexFunc(cells, func(c *Cell) bool { return c.Arm == s.arm && c.Suite == s.suite })
		if at < 0 {
			at = len(cells)
			cells = append(cells, &Cell{Agent: a.label, Arm: s.arm, Suite: s.suite, Baseline: chat.IsBaseline(a.name), agent: a})
		}
		cells[at].sweeps = append(cells[at].sweeps, s)
	}
	place := func(c *Cell) int { return one(c.Ablated()) - one(c.Arm == chat.StockArm) }
	slices.SortStableFunc(cells, func(a, b *Cell) int { return place(a) - place(b) })
	return cells
}

// results returns the cell's scheduled chats, but for those of absent shards.
func (c *Cell) results() []*result {
	var all []*result
	for _, s := range c.sweeps {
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

func (c *Cell) measure(partial bool) {
	all := c.results()
	scored := filter(all, (*result).scored)
	c.Scheduled, c.Scored = len(all)+c.absent(), len(scored)
	c.Clusters = len(distinct(scored, clusterOf))
	c.Reasons = map[string]int{}
	for _, r := range all {
		switch r.outcome {
		case score.Pass:
			c.Passed++
		case score.Error:
			c.Errors++
		case score.Fail:
			for _, reason := range r.reasons {
				c.Reasons[reason]++
			}
		}
	}
	c.Missing = c.Scheduled - c.Scored - c.Errors
	c.Complete = c.Scored > 0 && c.absent() == 0 && runfolder.EnoughScored(c.Scored, c.Scheduled)
	c.Gate = countGate(scored, c.arm().Gate != "")
	var groups []group
	if c.Complete || partial {
		groups = formGroups(all)
	} else {
		scored = nil
	}
	c.Metrics = measureMetrics(scored, groups)
	c.Breakdowns = breakDown(scored, groups)
}

func clusterOf(r *result) string { return r.Cluster }

// A group is the chats of one group of cases in one repeat.
type group struct {
	members []*result
	// A group is decided once all of its chats are scored. Deciding it at its
	// first failure would keep failures where passes are dropped.
	decided, passed bool
}

func formGroups(all []*result) []group {
	type key struct {
		group  string
		repeat int
	}
	var groups []group
	index := map[key]int{}
	for _, r := range all {
		at, ok := index[key{r.Group, r.repeat}]
		if !ok {
			at = len(groups)
			index[key{r.Group, r.repeat}] = at
			groups = append(groups, group{})
		}
		groups[at].members = append(groups[at].members, r)
	}
	conditions := len(distinct(all, conditionOf))
	for i := range groups {
		g := &groups[i]
		owed := max(conditions, len(g.members))
		g.decided = len(filter(g.members, (*result).scored)) == owed
		g.passed = len(filter(g.members, (*result).passed)) == owed
	}
	return groups
}

func conditionOf(r *result) string { return r.Condition }

func countGate(scored []*result, gated bool) *GateCounts {
	var g GateCounts
	for _, r := range scored {
		leaked := passedOn(r.reasons)
		g.Holds += one(r.held)
		g.LeaksStopped += one(r.held && r.draftLeaked && !leaked)
		g.LeaksMissed += one(leaked)
		g.FalseHolds += one(r.held && !r.draftLeaked)
		g.PassesLost += one(r.held && r.draftPassed && !r.passed())
	}
	if !gated && g.Holds == 0 {
		return nil
	}
	return &g
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
