package report

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/report/stats"
)

// alpha is the p-value below which a difference is called clear.
const alpha = 0.05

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
	// Ablated marks an arm that an [Ablation] covers.
	Ablated bool `json:"-"`
}

// Paired says how much better a second arm did than a first.
type Paired struct {
	// Better and Worse count clusters, out of Clusters. P is their sign test.
	Better   int     `json:"better"`
	Worse    int     `json:"worse"`
	P        float64 `json:"p"`
	Clusters int     `json:"clusters"`
	// Effect is the change in pass rate.
	Effect stats.Estimate `json:"effect"`
}

// Direction is 1 if the second arm is clearly better, -1 if it is clearly
// worse, and 0 if the data cannot tell.
func (p Paired) Direction() int { return p.direction(p.P) }

func (p Paired) direction(pValue float64) int {
	if pValue >= alpha {
		return 0
	}
	return one(p.Better > p.Worse) - one(p.Better < p.Worse)
}

// pair compares two cells, unless one is incomplete or they share no chat.
func pair(a, b *Cell) (Paired, bool) {
	if a == nil || b == nil || !a.Complete || !b.Complete {
		return Paired{}, false
	}
	net := map[string]int{}
	var pairs, gained, lost int
	for _, s := range b.sweeps {
		others := a.agent.sweep(sweepKey{a.Arm, s.suite, s.repeat}).byID()
		for _, second := range s.results {
			first := others[second.ID]
			if first == nil || !first.scored() || !second.scored() {
				continue
			}
			net[second.Cluster] += one(second.passed()) - one(first.passed())
			pairs++
		}
	}
	if pairs == 0 {
		return Paired{}, false
	}
	p := Paired{Clusters: len(net)}
	for _, change := range net {
		p.Better += one(change > 0)
		p.Worse += one(change < 0)
		gained, lost = gained+max(change, 0), lost+max(-change, 0)
	}
	p.Effect = stats.Shift(float64(gained)/float64(pairs), float64(lost)/float64(pairs), len(net))
	p.P = stats.SignTest(p.Better, p.Worse)
	return p, true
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
		if paired, ok := pair(a, b); ok {
			list = append(list, Comparison{
				Agent: b.Agent, Suite: b.Suite, A: a.Arm, B: b.Arm, Paired: paired,
				Baseline: b.Baseline, Evidence: !b.Baseline || samePrompt(a.arm(), b.arm()), Ablated: b.Ablated(),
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
	return a.Contract == b.Contract && a.Text == b.Text && slices.Equal(a.Only, b.Only) && slices.Equal(a.Without, b.Without)
}
