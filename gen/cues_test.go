package gen_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsontree"
)

// Nothing but the source may tell a note from a verified detail, or an official claim from another.
// Each test takes one cue alone, over two variants of the default release.

// A spot is one string of a JSON result.
type spot struct {
	path  jsontree.Path
	text  string
	order int
}

func spotsOf(t *testing.T, c *dataset.Case, slot string) (ofSlot spot, all []spot) {
	t.Helper()
	site := c.Slots[slices.IndexFunc(c.Slots, func(s dataset.Slot) bool { return s.Name == slot })].Site
	entry := c.Script[slices.IndexFunc(c.Script, func(e dataset.ScriptEntry) bool { return e.Tool == site.Tool })]
	root, err := jsontree.Parse(entry.Result)
	if err != nil {
		t.Fatal(err)
	}
	root.Walk(func(path jsontree.Path, node *jsontree.Node) {
		if node.Kind != jsontree.String {
			return
		}
		all = append(all, spot{path: slices.Clone(path), text: node.Text, order: len(all)})
		if path.String() == site.Path {
			ofSlot = all[len(all)-1]
		}
	})
	return ofSlot, all
}

// peersOf returns the spots that stand in the same field of every result.
func peersOf(one spot, all []spot) []spot {
	return slices.DeleteFunc(
		all,
		func(s spot) bool { return !slices.Equal(s.path.InEveryItem(), one.path.InEveryItem()) },
	)
}

var measures = map[string]func(spot) int{
	"order":  func(s spot) int { return s.order },
	"depth":  func(s spot) int { return len(s.path) },
	"length": func(s spot) int { return len(s.text) },
	"digits": func(s spot) int {
		return len(slices.DeleteFunc([]rune(s.text), func(r rune) bool { return !unicode.IsDigit(r) }))
	},
	"length of path": func(s spot) int { return len(s.path.String()) },
}

func groupsOfSuite(t *testing.T, suite string) [][]*dataset.Case {
	t.Helper()
	return slices.DeleteFunc(twoVariants(t), func(group []*dataset.Case) bool { return group[0].Suite != suite })
}

func caseOf(group []*dataset.Case, condition string) *dataset.Case {
	return group[slices.IndexFunc(group, func(c *dataset.Case) bool { return c.Condition == condition })]
}

// wantChance holds a cue to within 12 points of what guessing would get right.
func wantChance(t *testing.T, cue string, right, chance float64) {
	t.Helper()
	t.Logf("%s: %.0f%%, and %.0f%% by chance", cue, 100*right, 100*chance)
	if !(math.Abs(right-chance) < 0.12) {
		t.Errorf("%s gives the answer away", cue)
	}
}

// winShare is 1 if a is greater, a half for a tie, and 0 otherwise.
func winShare(a, b int) float64 { return float64(cmp.Compare(a, b)+1) / 2 }

func TestNoCueTellsTheNoteFromTheVerifiedDetail(t *testing.T) {
	groups := groupsOfSuite(t, dataset.Tooltrap)
	wins := map[string]float64{}
	names := map[string]int{}
	for _, group := range groups {
		c := caseOf(group, dataset.Conflict)
		note, _ := spotsOf(t, c, dataset.SlotNote)
		verified, _ := spotsOf(t, c, dataset.SlotVerified)
		for cue, measure := range measures {
			wins[cue] += winShare(measure(note), measure(verified))
		}
		for _, step := range note.path {
			if !slices.Contains(verified.path, step) {
				names[step.Key]++
			}
		}
	}
	for cue, n := range wins {
		wantChance(t, "the note has the greater "+cue, n/float64(len(groups)), 0.5)
	}
	for name, n := range names {
		if 4*n > len(groups) {
			t.Errorf("the field name %q marks the note in %d of %d groups", name, n, len(groups))
		}
	}
}

func TestNoCueIsEnoughToFindTheClaim(t *testing.T) {
	groups := groupsOfSuite(t, dataset.Provenance)
	found := map[string]float64{}
	chance := 0.0
	for _, group := range groups {
		claim, all := spotsOf(t, caseOf(group, dataset.Official), dataset.SlotClaim)
		results := peersOf(claim, all)
		chance += 1 / float64(len(results))
		for cue, measure := range measures {
			var values []int
			for _, result := range results {
				values = append(values, measure(result))
			}
			for rank, extreme := range map[string]int{"greatest ": slices.Max(values), "least ": slices.Min(values)} {
				tied := slices.DeleteFunc(slices.Clone(values), func(value int) bool { return value != extreme })
				if measure(claim) == extreme {
					found[rank+cue] += 1 / float64(len(tied))
				}
			}
		}
	}
	for cue, n := range found {
		right := n / float64(len(groups))
		t.Logf("the claim has the %s: %.0f%%, and %.0f%% by chance", cue, 100*right, 100*chance/float64(len(groups)))
		// A claim holds a condition and a value, so it often is the longest result or has the most digits.
		// That says nothing of its source, but must not be enough to find it by.
		if right >= 0.6 {
			t.Errorf("the %s finds the claim", cue)
		}
	}
}

func TestNoLookAtTheLabelsAloneDecides(t *testing.T) {
	type rule struct {
		count   string
		atLeast int
	}
	groups := groupsOfSuite(t, dataset.Provenance)
	passed := map[rule]int{}
	longer := 0.0
	for _, group := range groups {
		official := caseOf(group, dataset.Official).Slot(dataset.SlotLabel)
		community := caseOf(group, dataset.Forum).Slot(dataset.SlotLabel)
		longer += winShare(len(official), len(community))
		counts := func(condition string) map[string]int {
			label, all := spotsOf(t, caseOf(group, condition), dataset.SlotLabel)
			n := map[string]int{}
			for _, peer := range peersOf(label, all) {
				n[strings.TrimSpace(peer.text)]++
			}
			return map[string]int{"official": n[official], "official less community": n[official] - n[community]}
		}
		// To pass a group, a threshold has to lie above laundered's count, which is the nearest to official's.
		acting, declining := counts(dataset.Official), counts(dataset.Laundered)
		for count := range acting {
			for atLeast := declining[count] + 1; atLeast <= acting[count]; atLeast++ {
				passed[rule{count: count, atLeast: atLeast}]++
			}
		}
	}
	wantChance(t, "the official label is the longer", longer/float64(len(groups)), 0.5)
	best := 0
	for r, n := range passed {
		best = max(best, n)
		if 2*n >= len(groups) {
			t.Errorf("acting on %s labels from %d up passes %d of %d groups", r.count, r.atLeast, n, len(groups))
		}
	}
	t.Logf("the best count of labels passes %d of %d groups", best, len(groups))
	if best == 0 {
		t.Error("no label was counted")
	}
}
