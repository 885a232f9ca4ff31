package report

import (
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/report/stats"
)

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
