package report

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
)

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
	sameSentences := a.Contract == b.Contract && slices.Equal(a.Only, b.Only) && slices.Equal(a.Without, b.Without)
	return sameSentences && a.Text == b.Text
}
