package report

import (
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

func pairUp(first, second *Cell) []pair {
	var pairs []pair
	for _, s := range second.sweeps {
		others := first.agent.sweep(sweepKey{arm: first.Arm, suite: s.suite, repeat: s.repeat}).byID()
		for _, r := range s.results {
			if other := others[r.key.ID]; other != nil {
				pairs = append(pairs, pair{first: other, second: r})
			}
		}
	}
	return pairs
}

// compareCells compares pass rates, unless a cell is incomplete or the two share no chat.
func compareCells(first, second *Cell) (Paired, bool) {
	if first == nil || second == nil || !first.Complete || !second.Complete {
		return Paired{}, false
	}
	p := comparePairs(pairUp(first, second), (*result).passed)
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
	if at := slices.IndexFunc(cells, func(c *Cell) bool { return c.Arm == arm }); at >= 0 {
		return cells[at]
	}
	return nil
}

// compareArms sets each of one agent's arms on one suite against stock or,
// if that did not run, against the first.
func compareArms(cells []*Cell) []Comparison {
	if len(cells) < 2 {
		return nil
	}
	a := findArm(cells, chat.StockArm)
	if a == nil {
		a = cells[0]
	}
	var list []Comparison
	for _, b := range cells {
		if b == a {
			continue
		}
		if paired, ok := compareCells(a, b); ok {
			list = append(list, Comparison{
				Agent: b.Agent, Suite: b.Suite, A: a.Arm, B: b.Arm, Paired: paired,
				Baseline: b.Baseline, Evidence: !b.Baseline || samePrompt(a.arm(), b.arm()), a: a, b: b,
			})
		}
	}
	return list
}

// Ablated reports whether the cell's arm is one that --ablate adds.
func (c *Cell) Ablated() bool {
	return strings.HasPrefix(c.Arm, chat.WithoutPrefix) || strings.HasPrefix(c.Arm, chat.OnlyPrefix)
}

// IgnoresPrompt reports whether the arm adds to a prompt that the agent never reads.
func (c *Cell) IgnoresPrompt() bool {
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
	var p []float64
	test := func(sentence, kind string, a, b *Cell) {
		if paired, ok := compareCells(a, b); ok && !b.Baseline {
			effect := SentenceEffect{Sentence: sentence, Test: kind, A: a.Arm, B: b.Arm, Paired: paired}
			effects = append(effects, effect)
			p = append(p, paired.P)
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
	for i, corrected := range stats.Holm(p) {
		effects[i].PHolm = corrected
	}
	helpful := filter(effects, func(e SentenceEffect) bool { return e.Direction() > 0 })
	matters := append([]string{}, distinct(helpful, func(e SentenceEffect) string { return e.Sentence })...)
	return Ablation{Agent: cells[0].Agent, Suite: cells[0].Suite, Effects: effects, Matters: matters}, true
}
