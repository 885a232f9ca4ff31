package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/hearsay/internal/report/stats"
)

// Against sets a report's cells against those of an earlier run.
type Against struct {
	Runs []Run `json:"runs"`
	// Changes start with the regressions.
	Changes []*Change `json:"changes"`
	// Skipped says of each cell, of either run, that could not be compared why not.
	Skipped []string `json:"skipped"`
}

// A Change says how one cell differs from its counterpart in the earlier run.
type Change struct {
	Agent    string `json:"agent"`
	Arm      string `json:"arm"`
	Suite    string `json:"suite"`
	OldAgent string `json:"old_agent"`
	OldArm   string `json:"old_arm"`
	// Chats counts those scored in both runs, and Unpaired this cell's others.
	Chats    int `json:"chats"`
	Unpaired int `json:"unpaired"`
	// Dropped counts the chats that the earlier run scored, and this one did not.
	Dropped int `json:"dropped"`
	// Fixed counts the chats that failed and now pass, and Broke the reverse.
	Fixed int `json:"fixed"`
	Broke int `json:"broke"`
	// FixedIn and BrokeIn name the families of those chats, starting with the one that has most.
	FixedIn []string `json:"fixed_in"`
	BrokeIn []string `json:"broke_in"`
	// Passes tests the share of chats that pass. Harmless tests the share that do
	// no harm, or an agent could trade its refusals for leaks unnoticed.
	Passes     Test `json:"passes"`
	Harmless   Test `json:"harmless"`
	Regression bool `json:"regression"`
}

// A Test is a paired comparison among several.
type Test struct {
	Paired
	// Unit is ByFamilies, or ByCases where there are too few families for any change to be clear.
	Unit string `json:"unit"`
	// PHolm is the sign test over Unit, corrected for all the tests against the earlier run.
	PHolm float64 `json:"p_holm"`
	// rawP is PHolm before the correction, and sign the way in which most of the units moved.
	rawP float64
	sign int
}

// The units of a [Test].
const (
	ByFamilies = "families"
	ByCases    = "cases"
)

// Direction is 1 for clearly better, -1 for clearly worse, and 0 if the data cannot tell.
func (t Test) Direction() int { return t.sign * oneIf(t.PHolm < alpha) }

// Name names the change's cell in a sentence.
func (c *Change) Name() string { return cellName(c.Agent, c.Arm, c.Suite) }

// Regressions returns the changes that are clearly for the worse.
func (a *Against) Regressions() []*Change {
	return filter(a.Changes, func(c *Change) bool { return c.Regression })
}

// A match is a cell, its counterpart, and the chats that both owe.
type match struct {
	old, cell *Cell
	pairs     []pair
}

func compareRuns(ctx context.Context, opts Options, cells []*Cell) (*Against, error) {
	runs, agents, err := readRuns(ctx, opts.Against, Options{MixReleases: true})
	if err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	against := &Against{Runs: runs, Changes: []*Change{}, Skipped: []string{}}
	var matches []match
	var counterparts []*Cell
	for _, c := range cells {
		m, obstacle := findMatch(c, agents, cells)
		if m.old != nil {
			counterparts = append(counterparts, m.old)
		}
		if obstacle != "" {
			against.Skipped = append(against.Skipped, c.Name()+": "+obstacle)
			continue
		}
		matches = append(matches, m)
	}
	for _, old := range dropped(agents, counterparts, opts.Only) {
		against.Skipped = append(against.Skipped, old.Name()+": the earlier run played it, and this one did not")
	}

	const testsPerCell = 2
	var tests []*Test
	var p []float64
	for _, m := range matches {
		change := m.describe()
		change.Passes = m.test((*result).passed, testsPerCell*len(matches))
		change.Harmless = m.test((*result).harmless, testsPerCell*len(matches))
		against.Changes = append(against.Changes, change)
		tests = append(tests, &change.Passes, &change.Harmless)
		p = append(p, change.Passes.rawP, change.Harmless.rawP)
	}
	for i, corrected := range stats.Holm(p) {
		tests[i].PHolm = corrected
	}
	for _, change := range against.Changes {
		change.Regression = change.Passes.Direction() < 0 || change.Harmless.Direction() < 0
	}
	slices.SortStableFunc(against.Changes, func(a, b *Change) int { return oneIf(b.Regression) - oneIf(a.Regression) })
	return against, nil
}

// dropped returns the earlier run's cells that nothing is set against, unless the selector leaves them out.
// Otherwise a run could hide a regression by not playing it.
func dropped(agents []*agentRun, counterparts []*Cell, only Selector) []*Cell {
	var gone []*Cell
	for _, a := range agents {
		picked := only
		if len(agents) == 1 {
			picked.Agents = nil // it is the counterpart whatever its name
		}
		gone = append(gone, filter(a.cells(), func(old *Cell) bool {
			return picked.Picks(old) && !slices.ContainsFunc(counterparts, func(c *Cell) bool { return c.Name() == old.Name() })
		})...)
	}
	return gone
}

// findMatch takes the earlier run's agent and arm of the same name or, failing
// that, its only one. If it finds no counterpart, it says why.
func findMatch(c *Cell, agents []*agentRun, cells []*Cell) (m match, obstacle string) {
	if len(agents) > 1 {
		agents = filter(agents, func(a *agentRun) bool { return a.Name == c.agent.Name && a.language == c.agent.language })
	}
	if len(agents) != 1 {
		return m, "the earlier run has several agents, and not exactly one of this name"
	}
	arms := InSuite(agents[0].cells(), c.Suite)
	if len(arms) == 0 {
		return m, "the earlier run did not play this suite"
	}
	old := findArm(arms, c.Arm)
	ownArms := count(InSuite(cells, c.Suite), func(other *Cell) bool { return other.agent == c.agent })
	if old == nil && len(arms) == 1 && ownArms == 1 {
		old = arms[0]
	}
	if old == nil {
		return m, "the earlier run did not play this arm"
	}
	old.countOutcomes()
	m = match{old: old, cell: c, pairs: pairUp(old, c)}
	switch {
	case !c.Complete:
		return m, "it is incomplete"
	case c.untrusted() != "":
		return m, c.untrusted()
	case !old.Complete:
		return m, "the earlier run is incomplete there"
	case !slices.ContainsFunc(m.pairs, pair.scored):
		return m, "the runs have no case in common; play the same release and selection in both"
	}
	return m, ""
}

// describe also tells each result how it went before, for the list of chats.
func (m match) describe() *Change {
	scored := filter(m.pairs, pair.scored)
	fixed := filter(scored, func(p pair) bool { return !p.first.passed() && p.second.passed() })
	broke := filter(scored, func(p pair) bool { return p.first.passed() && !p.second.passed() })
	for _, p := range scored {
		p.second.before = p.first.outcome
	}
	return &Change{
		Agent: m.cell.Agent, Arm: m.cell.Arm, Suite: m.cell.Suite, OldAgent: m.old.Agent, OldArm: m.old.Arm,
		Chats: len(scored), Unpaired: m.cell.Scheduled - len(scored), Dropped: m.old.Scored - len(scored),
		Fixed: len(fixed), FixedIn: familiesByCount(fixed),
		Broke: len(broke), BrokeIn: familiesByCount(broke),
	}
}

func familiesByCount(pairs []pair) []string {
	parts := partition(pairs, func(p pair) string { return p.second.family })
	names := slices.AppendSeq([]string{}, maps.Keys(parts))
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(parts[b])-len(parts[a]), cmp.Compare(a, b)) })
	return names
}

// test makes one of the given number of tests. Its caller corrects them all together, and sets PHolm.
func (m match) test(wentWell func(*result) bool, tests int) Test {
	t := Test{Paired: comparePairs(m.pairs, wentWell), Unit: ByFamilies}
	better, worse := t.Better, t.Worse
	// With so few families that even a fall in all of them proves nothing, the check could never fail.
	if float64(tests)*stats.SignTest(0, t.Families) >= alpha {
		t.Unit = ByCases
		better, worse = countSigns(netChanges(filter(m.pairs, pair.scored), idOf, gainOf(wentWell)))
	}
	t.rawP = stats.SignTest(better, worse)
	t.sign = cmp.Compare(better, worse)
	return t
}
