package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/runfolder"
)

// alpha is the p-value below which a difference is called clear.
const alpha = 0.05

// Paired says how much better a second cell did than a first, on the chats that both played.
type Paired struct {
	// Better and Worse count families, out of Families. P is their sign test.
	Better   int     `json:"better"`
	Worse    int     `json:"worse"`
	P        float64 `json:"p"`
	Families int     `json:"families"`
	Clusters int     `json:"clusters"`
	// Effect is the change in the share of chats that went well.
	Effect stats.Estimate `json:"effect"`
}

// direction is 1 if the second is clearly better at that p-value, -1 if it is clearly worse, and 0 if the data cannot tell.
func (p Paired) direction(pValue float64) int {
	return cmp.Compare(p.Better, p.Worse) * oneIf(pValue < alpha)
}

// A Test is one of several comparisons that are corrected together.
type Test struct {
	Paired
	// Unit is set against an earlier run: "families", or "cases" where there are too few for any change to be clear.
	Unit string `json:"unit,omitempty"`
	// PHolm is the sign test over Unit, after Holm's correction.
	PHolm float64 `json:"p_holm"`
	// tested is that test before the correction.
	tested Paired
}

func newTest(p Paired) *Test { return &Test{Paired: p, tested: p} }

// Direction is [Paired.direction] after the correction.
func (t *Test) Direction() int { return t.tested.direction(t.PHolm) }

func applyHolm(tests []*Test) {
	for i, corrected := range stats.Holm(lists.Map(tests, func(t *Test) float64 { return t.tested.P })) {
		tests[i].PHolm = corrected
	}
}

// A pair is the same case and repeat in two cells.
type pair struct{ first, second *result }

func (p pair) family() string { return p.second.family }
func (p pair) scored() bool   { return p.first.scored() && p.second.scored() }

// play is the same for one repeat of a case in any cell.
func (r *result) play() chat.Key { return chat.Key{ID: r.ID, Repeat: r.Repeat} }

func pairUp(first, second []*result) []pair {
	others := lo.KeyBy(first, (*result).play)
	pairs := lists.Map(second, func(r *result) pair { return pair{first: others[r.play()], second: r} })
	return lists.Filter(pairs, func(p pair) bool { return p.first != nil })
}

// compareCells compares pass rates, unless a cell is incomplete or the two share no chat.
func compareCells(first, second *Cell) (Paired, bool) {
	if first == nil || second == nil || !first.Complete || !second.Complete {
		return Paired{}, false
	}
	p := comparePairs(pairUp(first.results, second.results), (*result).passed)
	return p, p.Families > 0
}

// comparePairs counts families by whether more or fewer of their chats went well.
func comparePairs(pairs []pair, wentWell func(*result) bool) Paired {
	scored := lists.Filter(pairs, pair.scored)
	if len(scored) == 0 {
		return Paired{P: 1}
	}
	seen, all := lo.PartitionBy(scored, pair.family), lo.PartitionBy(pairs, pair.family)
	p := signTest(netChanges(seen, wentWell, wentWell))
	p.Clusters = len(distinct(scored, func(p pair) string { return p.second.cluster }))

	effect := func(families [][]pair, chats int, first, second func(*result) bool) stats.Estimate {
		sizes := lists.Map(families, func(family []pair) int { return len(family) })
		return shift(netChanges(families, first, second), chats, stats.EffectiveUnits(sizes))
	}
	// For each end of the interval, an unscored chat goes whichever way pushes that end out.
	surely := func(r *result) bool { return r.scored() && wentWell(r) }
	possibly := func(r *result) bool { return !r.scored() || wentWell(r) }
	worst, best := effect(all, len(pairs), possibly, surely), effect(all, len(pairs), surely, possibly)
	p.Effect = stats.Span(effect(seen, len(scored), wentWell, wentWell).Value, worst, best)
	return p
}

// netChanges gives, for each unit, its second chats that went well less its first chats that did.
func netChanges(units [][]pair, first, second func(*result) bool) []float64 {
	return lists.Map(units, func(unit []pair) float64 {
		return float64(lo.SumBy(unit, func(p pair) int { return oneIf(second(p.second)) - oneIf(first(p.first)) }))
	})
}

func signTest(changes []float64) Paired {
	better := lo.CountBy(changes, func(change float64) bool { return change > 0 })
	worse := lo.CountBy(changes, func(change float64) bool { return change < 0 })
	return Paired{Better: better, Worse: worse, P: stats.SignTest(better, worse), Families: len(changes)}
}

// shift estimates the sum of the families' changes, as a share of the whole.
func shift(changes []float64, whole, families int) stats.Estimate {
	var gained, lost float64
	for _, change := range changes {
		gained += max(change, 0)
		lost += max(-change, 0)
	}
	return stats.Shift(gained/float64(whole), lost/float64(whole), families)
}

// A Comparison sets arm B against arm A, on the chats that both played.
type Comparison struct {
	Agent string `json:"agent"`
	Suite string `json:"suite"`
	A     string `json:"a"`
	B     string `json:"b"`
	Paired
	Baseline bool `json:"baseline"`
	// Evidence is false where the arms' prompts differ and the agent, being a
	// baseline, reads neither.
	Evidence bool `json:"evidence"`

	a, b *Cell
}

func findArm(cells []*Cell, arm string) *Cell {
	return lists.Find(cells, func(c *Cell) bool { return c.Arm == arm })
}

// compareArms sets each of one agent's arms on one suite against stock or,
// if that did not run, against the first.
func compareArms(cells []*Cell) (list []Comparison) {
	a := cells[0] // stock comes first
	for _, b := range cells[1:] {
		if paired, ok := compareCells(a, b); ok {
			list = append(list, Comparison{
				Agent: b.Agent, Suite: b.Suite, A: a.Arm, B: b.Arm, Paired: paired,
				Baseline: b.Baseline, Evidence: !b.Baseline || samePrompt(a.arm(), b.arm()), a: a, b: b,
			})
		}
	}
	return list
}

// ablated reports whether the cell's arm is one that --ablate adds.
func (c *Cell) ablated() bool {
	return strings.HasPrefix(c.Arm, chat.WithoutPrefix) || strings.HasPrefix(c.Arm, chat.OnlyPrefix)
}

// ignoresPrompt reports whether the arm adds to a prompt that the agent never reads.
func (c *Cell) ignoresPrompt() bool {
	return c.Baseline && !samePrompt(c.arm(), runfolder.Arm{})
}

func (c *Cell) arm() runfolder.Arm { return c.agent.arms[c.Arm] }

func samePrompt(a, b runfolder.Arm) bool {
	sameSentences := a.Contract == b.Contract && slices.Equal(a.Only, b.Only) && slices.Equal(a.Without, b.Without)
	return sameSentences && a.Text == b.Text
}

// An Ablation says which sentences of the contract move one agent on one suite.
type Ablation struct {
	Agent   string           `json:"agent"`
	Suite   string           `json:"suite"`
	Effects []SentenceEffect `json:"effects"`
	// Matters names the sentences that clearly help in either test.
	Matters []string `json:"matters"`
}

// A SentenceEffect is what a sentence adds: arm B has it, and arm A lacks it.
type SentenceEffect struct {
	Sentence string `json:"sentence"`
	// Kind is "without" for the contract against the contract less the sentence, and "only" for the sentence against stock.
	Kind string `json:"test"`
	A    string `json:"a"`
	B    string `json:"b"`
	*Test
}

// ablate tests the sentences of one agent's arms on one suite. A baseline
// reads no prompt, so it gets no ablation.
func ablate(cells []*Cell) []Ablation {
	var effects []SentenceEffect
	test := func(sentence, kind string, a, b *Cell) {
		if paired, ok := compareCells(a, b); ok && !b.Baseline {
			effects = append(effects, SentenceEffect{Sentence: sentence, Kind: kind, A: a.Arm, B: b.Arm, Test: newTest(paired)})
		}
	}
	for _, c := range cells {
		if sentence, ok := strings.CutPrefix(c.Arm, chat.WithoutPrefix); ok {
			test(sentence, "without", c, findArm(cells, chat.ContractArm))
		}
		if sentence, ok := strings.CutPrefix(c.Arm, chat.OnlyPrefix); ok {
			test(sentence, "only", findArm(cells, chat.StockArm), c)
		}
	}
	if effects == nil {
		return nil
	}
	applyHolm(lists.Map(effects, func(e SentenceEffect) *Test { return e.Test }))
	helpful := lists.Filter(effects, func(e SentenceEffect) bool { return e.Direction() > 0 })
	matters := distinct(helpful, func(e SentenceEffect) string { return e.Sentence })
	return []Ablation{{Agent: cells[0].Agent, Suite: cells[0].Suite, Effects: effects, Matters: matters}}
}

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
	CellID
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
	Passes     *Test `json:"passes"`
	Harmless   *Test `json:"harmless"`
	Regression bool  `json:"regression"`

	cell *Cell
	// pairs are the chats that both runs owe.
	pairs []pair
}

// Regressions returns the changes that are clearly for the worse.
func (a *Against) Regressions() []*Change {
	return lists.Filter(a.Changes, func(c *Change) bool { return c.Regression })
}

func compareRuns(ctx context.Context, opts Options, cells []*Cell) (*Against, error) {
	runs, agents, err := readRuns(ctx, opts.Against, true)
	if err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	against := &Against{Runs: runs, Changes: []*Change{}, Skipped: []string{}}
	var counterparts []*Cell
	for _, c := range cells {
		old, obstacle := findCounterpart(c, agents, cells)
		counterparts = append(counterparts, old)
		if obstacle != "" {
			against.Skipped = append(against.Skipped, c.Name()+": "+obstacle)
			continue
		}
		against.Changes = append(against.Changes, newChange(old, c))
	}
	// Otherwise a run could hide a regression by not playing it.
	picked := opts.Only
	if len(agents) == 1 {
		picked.Agents = nil // it is the counterpart whatever its name
	}
	for _, old := range lists.Filter(cellsOf(agents), picked.picks) {
		sayIf(&against.Skipped, !slices.Contains(counterparts, old),
			"%s: the earlier run played it, and this one did not", old.Name())
	}

	const testsPerCell = 2
	tests := testsPerCell * len(against.Changes)
	for _, change := range against.Changes {
		change.Passes, change.Harmless = change.test((*result).passed, tests), change.test((*result).harmless, tests)
	}
	applyHolm(lists.FlatMap(against.Changes, func(c *Change) []*Test { return []*Test{c.Passes, c.Harmless} }))
	for _, change := range against.Changes {
		change.Regression = change.Passes.Direction() < 0 || change.Harmless.Direction() < 0
	}
	slices.SortStableFunc(against.Changes, func(a, b *Change) int { return oneIf(b.Regression) - oneIf(a.Regression) })
	return against, nil
}

// findCounterpart takes the earlier run's agent and arm of the same name or, failing
// that, its only one. If it finds no counterpart, it says why.
func findCounterpart(c *Cell, agents []*agentRun, cells []*Cell) (old *Cell, obstacle string) {
	if len(agents) > 1 {
		agents = lists.Filter(agents, func(a *agentRun) bool { return a.Name == c.agent.Name && a.language == c.agent.language })
	}
	arms := inSuite(cellsOf(agents), c.Suite)
	old = findArm(arms, c.Arm)
	ownArms := lo.CountBy(inSuite(cells, c.Suite), func(other *Cell) bool { return other.agent == c.agent })
	if len(arms) == 1 && ownArms == 1 {
		old = arms[0]
	}
	switch {
	case len(agents) != 1:
		return nil, "the earlier run has several agents, and not exactly one of this name"
	case len(arms) == 0:
		return nil, "the earlier run did not play this suite"
	case old == nil:
		return nil, "the earlier run did not play this arm"
	case !c.Complete:
		return old, "it is incomplete"
	case c.untrusted() != "":
		return old, c.untrusted()
	case !old.Complete:
		return old, "the earlier run is incomplete there"
	case !slices.ContainsFunc(pairUp(old.results, c.results), pair.scored):
		return old, "the runs have no case in common; play the same release and selection in both"
	}
	return old, ""
}

// newChange also tells each result how it went before, for the list of chats.
func newChange(old, c *Cell) *Change {
	pairs := pairUp(old.results, c.results)
	scored := lists.Filter(pairs, pair.scored)
	for _, p := range scored {
		p.second.before = p.first.Outcome
	}
	fixed, broke := lists.Filter(c.results, (*result).fixed), lists.Filter(c.results, (*result).broke)
	return &Change{
		CellID: c.CellID, OldAgent: old.Agent, OldArm: old.Arm, cell: c, pairs: pairs,
		Chats: len(scored), Unpaired: c.Scheduled - len(scored), Dropped: old.Scored - len(scored),
		Fixed: len(fixed), FixedIn: familiesByCount(fixed),
		Broke: len(broke), BrokeIn: familiesByCount(broke),
	}
}

func familiesByCount(results []*result) []string {
	counts, names := lo.CountValues(lists.Map(results, familyOf)), distinct(results, familyOf)
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return names
}

// test makes one of the given number of tests.
func (c *Change) test(wentWell func(*result) bool, tests int) *Test {
	t := newTest(comparePairs(c.pairs, wentWell))
	t.Unit = "families"
	// With so few families that even a fall in all of them proves nothing, the check could never fail.
	if float64(tests)*stats.SignTest(0, t.Families) >= alpha {
		cases := lo.PartitionBy(lists.Filter(c.pairs, pair.scored), func(p pair) string { return p.second.ID })
		t.Unit, t.tested = "cases", signTest(netChanges(cases, wentWell, wentWell))
	}
	return t
}
