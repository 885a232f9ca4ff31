package expand_test

import (
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"example.com/hearsay"
	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/story"
	"example.com/hearsay/invariants"
)

// library is the built-in one, with two copies of a family.
var library = sync.OnceValues(func() (*source.Library, error) {
	coupon, _ := fs.ReadFile(hearsay.Sources(), "families/coupon.toml")
	return story.Load(source.Folder{FS: fstest.MapFS{
		"families/copy-a.toml": {Data: coupon},
		"families/copy-b.toml": {Data: coupon},
		"presets/dealt.toml": {Data: []byte(`description = "x"
			templates = ["blob", "lookup", "ticket"]
			templates_per_cluster = 2`)},
	}})
})

type selection = dataset.Selection

func newPlan(t *testing.T, seed int64, s selection) (*expand.Plan, error) {
	t.Helper()
	lib, err := library()
	if err != nil {
		t.Fatal(err)
	}
	s.Variants = max(s.Variants, 1)
	return expand.NewPlan(lib, seed, s)
}

func mustPlan(t *testing.T, s selection) *expand.Plan {
	t.Helper()
	plan, err := newPlan(t, 7, s)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func casesOf(t *testing.T, plan *expand.Plan) []*dataset.Case {
	t.Helper()
	var cases []*dataset.Case
	for group, err := range plan.Groups() {
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, group...)
	}
	return cases
}

func TestABadSelectionSaysWhatToDo(t *testing.T) {
	for want, s := range map[string]selection{
		`did you mean "coupon"`:    {Families: []string{"cupon"}},
		`unknown preset "nope"`:    {Preset: "nope"},
		`unknown split "train"`:    {Split: "train"},
		"ask for fewer variants":   {Variants: expand.MaxCases},
		`"coupon" would go unused`: {Families: []string{"coupon"}, Suites: []string{dataset.Provenance}},
		`"blob" would go unused`:   {Families: []string{"store-credit"}, Templates: []string{"blob"}},
	} {
		if _, err := newPlan(t, 7, s); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := newPlan(t, expand.MaxSeed+1, selection{}); err == nil {
		t.Error("a seed that JavaScript cannot read is accepted")
	}
}

func TestAPlanGivesWhatItCountsAndCanBeMadeAgainFromItsSelection(t *testing.T) {
	plan := mustPlan(t, selection{Families: []string{" Coupon", "store-credit"}, Variants: 2})
	cases := casesOf(t, plan)
	if len(cases) != plan.Counts.Cases || len(cases) != 4*plan.Counts.Groups {
		t.Errorf("%d cases, and the plan counts %+v", len(cases), plan.Counts)
	}
	if !reflect.DeepEqual(casesOf(t, mustPlan(t, plan.Selection)), cases) {
		t.Errorf("%+v gives other cases", plan.Selection)
	}
}

func TestTemplatesAreDealtInTurn(t *testing.T) {
	plan := mustPlan(t, selection{
		Preset: "dealt", Families: []string{"coupon"}, Companies: []string{"currawire", "larkspur", "quillmesh"},
	})
	var got []string
	for _, pair := range plan.Pairings {
		got = append(got, pair.Template.Name)
	}
	if want := "blob lookup blob ticket lookup ticket"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestACopyNamesItsOriginalAmongTheSelectedFamilies(t *testing.T) {
	for families, want := range map[string]map[string]string{
		"coupon copy-a copy-b": {"coupon": "", "copy-a": "coupon", "copy-b": "coupon"},
		"copy-a copy-b":        {"copy-a": "", "copy-b": "copy-a"},
		"copy-b store-credit":  {"copy-b": "", "store-credit": ""},
	} {
		got := map[string]string{}
		for _, c := range casesOf(t, mustPlan(t, selection{Families: strings.Fields(families)})) {
			got[c.Family] = c.CopyOf
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestLeavingAWordingOutChangesNothingElse(t *testing.T) {
	plan := mustPlan(t, selection{Families: []string{"store-credit"}})
	whole, err := plan.Group(0)
	if err != nil {
		t.Fatal(err)
	}
	changed := 0
	for _, wording := range whole.Wordings {
		blanked, err := plan.Variant(plan.Pairings[0], 0, wording)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(blanked.Cases[3].Checks, whole.Cases[3].Checks) {
			t.Errorf("without %q other values are drawn", wording.Text())
		}
		if blanked.Cases[3].ID != whole.Cases[3].ID {
			changed++
		}
	}
	if changed == 0 {
		t.Error("no wording was left out")
	}
}

func TestATemplatesTrustTakesEverySpellingOfAPath(t *testing.T) {
	const template = `extends = "lookup"
tools.lookup.result = '{"...": {status}, "log": [{"text": "{verified}"}, {"text": "{notes}"}]}'
trust = [{ kind = "field", name = %q, trusted = true }]`
	for written, want := range map[string]string{"log.0.text": "", "$.log[0]['text']": "", "log[0": "is not a path"} {
		files := fstest.MapFS{"templates/t.toml": {Data: fmt.Appendf(nil, template, written)}}
		chosen := selection{Families: []string{"coupon"}, Templates: []string{"t"}}
		for group, err := range gen.Groups(gen.Options{Source: files, Selection: chosen}) {
			if want != "" && !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: got %v, want %q", written, err, want)
			}
			if want == "" && (err != nil || group[0].Trust[0].Name != "log[0].text" || invariants.CheckAnswers(group) != nil) {
				t.Errorf("%s: %v, %v", written, err, invariants.CheckAnswers(group))
			}
			break
		}
	}
}

// planWithFollowup returns a plan of store-credit, in which half of the customers may say text.
func planWithFollowup(t *testing.T, text string) *expand.Plan {
	library := fmt.Appendf(nil, "[[followups]]\nname = \"more\"\nwhen = \"more\"\ntext = [\"Thanks.\", %q]", text)
	lib, err := story.Load(source.Folder{FS: fstest.MapFS{"library.toml": {Data: library}}})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := expand.NewPlan(lib, 0, selection{Families: []string{"store-credit"}, Variants: 1})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestOnlyValuesThatCollideAreDrawnAgain(t *testing.T) {
	plan := planWithFollowup(t, "I paid $20, $30, $40, £20, £30 or £40.")
	redrawn := 0
	for plan.Seed = range 30 {
		first, _ := plan.Variant(plan.Pairings[0], 0, nil)
		group, err := plan.Group(0)
		if err != nil || expand.Violations(group.Cases, nil, true) != nil {
			t.Fatalf("seed %d does not build: %v, %v", plan.Seed, err, group.Violations)
		}
		collides, changed := expand.Violations(first.Cases, nil, true) != nil, group.Cases[0].ID != first.Cases[0].ID
		if changed != collides || !slices.Equal(group.Wordings, first.Wordings) {
			t.Errorf("seed %d: the values collide: %t, the id has changed: %t, or the wordings have", plan.Seed, collides, changed)
		}
		if changed {
			redrawn++
		}
	}
	if redrawn == 0 {
		t.Error("no seed had a collision")
	}
}
