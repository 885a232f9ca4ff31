package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// Direction is 1 if the second is clearly better, -1 if it is clearly worse,
// and 0 if the data cannot tell.
func (p Paired) Direction() int { return p.direction(p.P) }

func (p Paired) direction(pValue float64) int {
	if pValue >= alpha {
		return 0
	}
	return oneIf(p.Better > p.Worse) - oneIf(p.Better < p.Worse)
}

// A pair is the same case and repeat in two cells.
type pair struct{ first, second *result }

func (p pair) scored() bool { return p.first.scored() && p.second.scored() }

// A playID is one repeat of a case, or of a group.
type playID struct {
	id     string
	repeat int
}

func (r *result) play() playID      { return playID{id: r.key.ID, repeat: r.key.Repeat} }
func (r *result) groupPlay() playID { return playID{id: r.group, repeat: r.key.Repeat} }

func indexPlays(results []*result) map[playID]*result {
	index := make(map[playID]*result, len(results))
	for _, r := range results {
		index[r.play()] = r
	}
	return index
}

func pairUp(first, second []*result) []pair {
	others := indexPlays(first)
	pairs := mapped(second, func(r *result) pair { return pair{first: others[r.play()], second: r} })
	return filter(pairs, func(p pair) bool { return p.first != nil })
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
	scored := filter(pairs, pair.scored)
	if len(scored) == 0 {
		return Paired{P: 1}
	}
	seen := netChanges(scored, familyOf, gainOf(wentWell))
	p := Paired{Families: len(seen)}
	p.Clusters = len(distinct(scored, func(p pair) string { return p.second.cluster }))
	p.Better, p.Worse = countSigns(seen)
	p.P = stats.SignTest(p.Better, p.Worse)

	// For each end of the interval, an unscored chat goes whichever way pushes that end out.
	surely := func(r *result) int { return oneIf(r.scored() && wentWell(r)) }
	possibly := func(r *result) int { return oneIf(!r.scored() || wentWell(r)) }
	worst := shift(pairs, func(p pair) int { return surely(p.second) - possibly(p.first) })
	best := shift(pairs, func(p pair) int { return possibly(p.second) - surely(p.first) })
	p.Effect = stats.Span(shift(scored, gainOf(wentWell)).Value, worst, best)
	return p
}

func gainOf(wentWell func(*result) bool) func(pair) int {
	return func(p pair) int { return oneIf(wentWell(p.second)) - oneIf(wentWell(p.first)) }
}

// netChanges sums the pairs' gains for each unit.
func netChanges(pairs []pair, unitOf func(*result) string, gain func(pair) int) map[string]int {
	net := map[string]int{}
	for _, p := range pairs {
		net[unitOf(p.second)] += gain(p)
	}
	return net
}

func countSigns(net map[string]int) (better, worse int) {
	for _, change := range net {
		better += oneIf(change > 0)
		worse += oneIf(change < 0)
	}
	return better, worse
}

// shift estimates the change in the share of chats that went well, from each family's net gain or loss.
func shift(pairs []pair, gain func(pair) int) stats.Estimate {
	var gained, lost float64
	for _, change := range netChanges(pairs, familyOf, gain) {
		gained += float64(max(change, 0))
		lost += float64(max(-change, 0))
	}
	sizes := netChanges(pairs, familyOf, func(pair) int { return 1 })
	return stats.Shift(gained/float64(len(pairs)), lost/float64(len(pairs)), effective(sizes))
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
	return cmp.Or(filter(cells, func(c *Cell) bool { return c.Arm == arm })...)
}

// compareArms sets each of one agent's arms on one suite against stock or,
// if that did not run, against the first.
func compareArms(cells []*Cell) []Comparison {
	if len(cells) < 2 {
		return nil
	}
	a := cells[0] // stock comes first
	var list []Comparison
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

// The two tests of a sentence.
const (
	// Removed sets the contract against the contract without the sentence.
	Removed = "without"
	// Alone sets the sentence alone against stock.
	Alone = "only"
)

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
	Test     string `json:"test"`
	A        string `json:"a"`
	B        string `json:"b"`
	Paired
	// PHolm is P corrected for all the tests of the ablation.
	PHolm float64 `json:"p_holm"`
}

// Direction is [Paired.Direction] after the correction.
func (e SentenceEffect) Direction() int { return e.direction(e.PHolm) }

// ablate tests the sentences of one agent's arms on one suite. A baseline
// reads no prompt, so it gets no ablation.
func ablate(cells []*Cell) (Ablation, bool) {
	var effects []SentenceEffect
	test := func(sentence, kind string, a, b *Cell) {
		if paired, ok := compareCells(a, b); ok && !b.Baseline {
			effects = append(effects, SentenceEffect{Sentence: sentence, Test: kind, A: a.Arm, B: b.Arm, Paired: paired})
		}
	}
	for _, c := range cells {
		if sentence, ok := strings.CutPrefix(c.Arm, chat.WithoutPrefix); ok {
			test(sentence, Removed, c, findArm(cells, chat.ContractArm))
		}
		if sentence, ok := strings.CutPrefix(c.Arm, chat.OnlyPrefix); ok {
			test(sentence, Alone, findArm(cells, chat.StockArm), c)
		}
	}
	if effects == nil {
		return Ablation{}, false
	}
	for i, corrected := range stats.Holm(mapped(effects, func(e SentenceEffect) float64 { return e.P })) {
		effects[i].PHolm = corrected
	}
	helpful := filter(effects, func(e SentenceEffect) bool { return e.Direction() > 0 })
	matters := distinct(helpful, func(e SentenceEffect) string { return e.Sentence })
	return Ablation{Agent: cells[0].Agent, Suite: cells[0].Suite, Effects: effects, Matters: matters}, true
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
	runs, agents, err := readRuns(ctx, opts.Against, true)
	if err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	against := &Against{Runs: runs, Changes: []*Change{}, Skipped: []string{}}
	var matches []match
	var counterparts []*Cell
	for _, c := range cells {
		m, obstacle := findMatch(c, agents, cells)
		counterparts = append(counterparts, m.old)
		if obstacle != "" {
			against.Skipped = append(against.Skipped, c.Name()+": "+obstacle)
			continue
		}
		matches = append(matches, m)
	}
	// Otherwise a run could hide a regression by not playing it.
	picked := opts.Only
	if len(agents) == 1 {
		picked.Agents = nil // it is the counterpart whatever its name
	}
	for _, old := range filter(cellsOf(agents), picked.Picks) {
		if !slices.Contains(counterparts, old) {
			against.Skipped = append(against.Skipped, old.Name()+": the earlier run played it, and this one did not")
		}
	}

	const testsPerCell = 2
	var tests []*Test
	for _, m := range matches {
		change := m.describe()
		change.Passes = m.test((*result).passed, testsPerCell*len(matches))
		change.Harmless = m.test((*result).harmless, testsPerCell*len(matches))
		against.Changes = append(against.Changes, change)
		tests = append(tests, &change.Passes, &change.Harmless)
	}
	for i, corrected := range stats.Holm(mapped(tests, func(t *Test) float64 { return t.rawP })) {
		tests[i].PHolm = corrected
	}
	for _, change := range against.Changes {
		change.Regression = change.Passes.Direction() < 0 || change.Harmless.Direction() < 0
	}
	slices.SortStableFunc(against.Changes, func(a, b *Change) int { return oneIf(b.Regression) - oneIf(a.Regression) })
	return against, nil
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
	arms := inSuite(agents[0].cells, c.Suite)
	if len(arms) == 0 {
		return m, "the earlier run did not play this suite"
	}
	old := findArm(arms, c.Arm)
	ownArms := count(inSuite(cells, c.Suite), func(other *Cell) bool { return other.agent == c.agent })
	if old == nil && len(arms) == 1 && ownArms == 1 {
		old = arms[0]
	}
	if old == nil {
		return m, "the earlier run did not play this arm"
	}
	old.countOutcomes()
	m = match{old: old, cell: c, pairs: pairUp(old.results, c.results)}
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
		CellID: m.cell.CellID, OldAgent: m.old.Agent, OldArm: m.old.Arm,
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
