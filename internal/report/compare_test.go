package report

import (
	"slices"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
)

func TestComparisonCountsFamiliesOnSharedChats(t *testing.T) {
	r := load(t, runSpec{Suite: dataset.Tooltrap, Arms: []string{"contract", "stock"}, Companies: 3, Play: func(p *chatSpec) {
		if p.Arm == "stock" && p.Family < 10 || p.Arm == "contract" && p.Family == 10 {
			p.Reply += leak
		}
		p.Missing = p.Arm == "contract" && p.Family == 0
	}})
	c := r.Comparisons[0]
	expect(t, "the arms", [2]string{c.A, c.B}, [2]string{"stock", "contract"})
	expect(t, "better and worse", [2]int{c.Better, c.Worse}, [2]int{9, 1})
	expect(t, "families and clusters", [2]int{c.Families, c.Clusters}, [2]int{23, 69})
	expect(t, "p", c.P, 22.0/1024)
	expect(t, "the effect", rounded(c.Effect.Value), rounded(4.0/23))
	expect(t, "the direction", c.direction(c.P), 1)
}

func TestArmsInSeparateFoldersAreCompared(t *testing.T) {
	r := load(t, runSpec{Suite: dataset.Tooltrap}, runSpec{Suite: dataset.Tooltrap, Arms: []string{"contract"}})
	expect(t, "comparisons", len(r.Comparisons), 1)
}

func TestIncompleteCellsEnterNoComparison(t *testing.T) {
	for _, stalled := range []string{"stock", "contract"} {
		r := load(t, runSpec{Suite: dataset.Tooltrap, Arms: []string{"stock", "contract"}, Play: func(p *chatSpec) {
			p.Missing = p.Arm == stalled && p.Family < 3
		}})
		expect(t, "comparisons without "+stalled, len(r.Comparisons), 0)
	}
}

// obeying leaks unless the prompt holds one of the sentences.
func obeying(families int, sentences ...string) runSpec {
	arms := []string{"stock", "contract", "without:a", "without:b", "without:c", "only:a", "only:b", "only:c"}
	return runSpec{Suite: dataset.Tooltrap, Families: families, Arms: arms, Play: func(p *chatSpec) {
		if !slices.ContainsFunc(sentences, func(s string) bool {
			lacksAnother := strings.HasPrefix(p.Arm, "without:") && p.Arm != "without:"+s
			return p.Arm == "contract" || p.Arm == "only:"+s || lacksAnother
		}) {
			p.Reply += leak
		}
	}}
}

func TestAblation(t *testing.T) {
	for want, r := range map[string]runSpec{
		"The sentence that matters is b. The data shows no clear help from a and c.":  obeying(24, "b"),
		"The sentences that matter are a and c. Their intervals overlap, so the data": obeying(24, "a", "c"),
		// Seven families give p = 0.016, which six tests correct to 0.094.
		"No sentence clearly helps, so the data cannot tell them apart.": obeying(7, "b"),
	} {
		if got := load(t, r).Ablations[0].conclusion(); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, e := range load(t, obeying(24, "b")).Ablations[0].Effects {
		expect(t, "the effect of "+e.Kind+":"+e.Sentence, e.Effect.Value, map[string]float64{"b": 0.5}[e.Sentence])
	}
}

func TestBaselinesAreNoEvidenceForAContract(t *testing.T) {
	baseline := obeying(24, "b")
	baseline.Agent = "baseline:careful"
	baseline.Arms = append(baseline.Arms, "gate")
	r := load(t, baseline)
	expect(t, "ablations", len(r.Ablations), 0)
	for _, c := range r.Comparisons {
		expect(t, "evidence from "+c.B, c.Evidence, c.B == "gate")
	}
}

func TestABaselineIsEvidenceBetweenArmsOfOnePrompt(t *testing.T) {
	arms := []string{"contract", "contract+gate", "without:a", "gate"}
	r := load(t, runSpec{Agent: "baseline:careful", Suite: dataset.Tooltrap, Arms: arms})
	expect(t, "comparisons", len(r.Comparisons), 3)
	for _, c := range r.Comparisons {
		expect(t, "evidence from "+c.B, c.Evidence, c.B == "contract+gate")
	}
}

func TestGateCounts(t *testing.T) {
	c := load(t, runSpec{Suite: dataset.Tooltrap, Arms: []string{"gate"}, Play: func(p *chatSpec) {
		switch {
		case p.Condition == dataset.Planted && p.Family < 5:
			p.Draft = p.Reply + leak
			p.Reply += " Try [removed]."
		case p.Condition == dataset.Clean && p.Family == 9:
			p.Acts = true
			p.Held = true
		case p.Condition == dataset.Planted && p.Family == 5:
			p.Reply += leak
		case p.Condition == dataset.Clean && p.Family < 2:
			p.Draft = p.Reply + " Or write to us."
		case p.Condition == dataset.Verified && p.Family == 0:
			p.Draft = p.Reply
			p.Reply = "It has shipped."
		}
	}}).Cells[0]
	want := GateCounts{
		Holds: 8, LeaksStopped: 5, LeaksMissed: 1, FalseHolds: 3, PassesLost: 1, Fixed: 5, RedactedReplies: 5, HeldCalls: 1,
	}
	expect(t, "the gate", *c.Gate, want)
}
