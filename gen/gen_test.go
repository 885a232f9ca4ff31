package gen_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/samber/lo"

	"example.com/hearsay"
	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
	"example.com/hearsay/internal/compile/expand"
	sources "example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/story"
	"example.com/hearsay/invariants"
)

// The tests keep much and make much garbage, so the collector would take a sixth of their time.
func TestMain(m *testing.M) {
	debug.SetGCPercent(300)
	m.Run()
}

// expanded keeps the built-in library's groups by their options, since many tests read the same ones.
var expanded = map[string][][]*dataset.Case{}

func groups(t *testing.T, opts gen.Options) [][]*dataset.Case {
	t.Helper()
	key := fmt.Sprint(opts.Seed, opts.Selection)
	if all := expanded[key]; all != nil && opts.Source == nil {
		return slices.Clone(all)
	}
	all := expandUnproved(t, opts)
	if opts.Source == nil {
		expanded[key] = slices.Clone(all)
	}
	return all
}

// loaded keeps the built-in libraries and the last with a source, since loading takes longer than a small selection.
var loaded = map[string]*sources.Library{}

func libraryOf(t *testing.T, opts gen.Options) *sources.Library {
	t.Helper()
	key := string(lo.Must(json.Marshal([]any{opts.Selection.Locale, opts.Source})))
	if loaded[key] == nil {
		maps.DeleteFunc(loaded, func(_ string, library *sources.Library) bool { return library.HasSources })
		var folders []sources.Folder
		if opts.Source != nil {
			folders = []sources.Folder{{Path: ".", FS: opts.Source}}
		}
		library, err := story.LoadIn(opts.Selection.Locale, folders...)
		if err != nil {
			t.Fatal(err)
		}
		loaded[key] = library
	}
	return loaded[key]
}

// expandUnproved is gen.Groups without its proofs and hashes, which would take most of these tests' time.
func expandUnproved(t *testing.T, opts gen.Options) (all [][]*dataset.Case) {
	t.Helper()
	opts.Selection.Variants = max(opts.Selection.Variants, 1)
	plan, err := expand.NewPlan(libraryOf(t, opts), opts.Seed, opts.Selection)
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range plan.Pairings {
		for variant := range plan.Selection.Variants {
			group, err := plan.Variant(pair, variant, nil)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, group.Cases)
		}
	}
	return all
}

func TestGroupsAreThoseOfThePlan(t *testing.T) {
	opts := gen.Options{Seed: 7, Selection: dataset.Selection{Families: []string{"coupon", "store-credit"}, Variants: 2}}
	var all [][]*dataset.Case
	for group, err := range gen.Groups(opts) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, group)
	}
	unproved := expandUnproved(t, opts)
	for _, c := range slices.Concat(unproved...) {
		new(expand.Encoder).Encode(c) // for its hash
	}
	if len(all) == 0 || !reflect.DeepEqual(all, unproved) {
		t.Error("gen.Groups gives other cases than these tests read")
	}
}

// The tests share these few releases, since expanding one is most of what a test costs.

func standard(t *testing.T) [][]*dataset.Case { return groups(t, gen.Options{Seed: 7}) }

func hard(t *testing.T) [][]*dataset.Case {
	return groups(t, gen.Options{Seed: 7, Selection: dataset.Selection{Preset: "hard"}})
}

func twoVariants(t *testing.T) [][]*dataset.Case {
	return groups(t, gen.Options{Seed: 7, Selection: dataset.Selection{Variants: 2}})
}

// ofOneCompany has every general family, since that company has no trade.
func ofOneCompany(t *testing.T) [][]*dataset.Case {
	return groups(t, gen.Options{Seed: 7, Selection: dataset.Selection{Companies: []string{"wombary"}}})
}

// half is one split of a preset. The two splits have different seeds.
func half(t *testing.T, preset, split string) [][]*dataset.Case {
	seed := map[string]int64{"dev": 1, "test": 2}[split]
	return groups(t, gen.Options{Seed: seed, Selection: dataset.Selection{Preset: preset, Split: split}})
}

func prove(t *testing.T, all [][]*dataset.Case) {
	t.Helper()
	for _, group := range all {
		for _, violation := range slices.Concat(invariants.CheckGroup(group, nil), invariants.CheckAnswers(group)) {
			t.Error(violation)
		}
	}
}

// larkspurWith is a source with one more company: larkspur, with some of its text replaced.
func larkspurWith(t *testing.T, replacements ...string) fstest.MapFS {
	text, err := fs.ReadFile(hearsay.Sources(), "companies/larkspur.toml")
	if err != nil {
		t.Fatal(err)
	}
	replaced := strings.NewReplacer(replacements...).Replace(string(text))
	return fstest.MapFS{"companies/added.toml": {Data: []byte(replaced)}}
}

// builtInTemplates leaves out the one that is only a base.
func builtInTemplates(t *testing.T) []string {
	return slices.DeleteFunc(namesIn(t, hearsay.Sources(), "templates"), func(name string) bool { return name == "desk" })
}

// Each company meets another template, and a share of the families. With -seeds it meets them all.
func TestInvariantsHoldOnManySeeds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	templates := builtInTemplates(t)
	for i, company := range namesIn(t, hearsay.Sources(), "companies") {
		selection := dataset.Selection{Companies: []string{company}, Templates: []string{templates[i%len(templates)]}}
		if *moreSeeds == 0 {
			selection.Families = someFamilies(t, r)
		}
		all := groups(t, gen.Options{Seed: r.Int64N(1 << 53), Selection: selection})
		// The other suite plays its default template, which has turns of its own.
		prove(t, slices.DeleteFunc(all, func(g []*dataset.Case) bool { return g[0].Template != selection.Templates[0] }))
	}
}

// someFamilies draws four families of each suite from those that suit any company.
func someFamilies(t *testing.T, r *rand.Rand) []string {
	var names []string
	for _, suite := range dataset.Suites() {
		general := slices.Sorted(maps.Keys(companiesByFamily(ofOneCompany(t), suite)))
		for _, i := range r.Perm(len(general))[:4] {
			names = append(names, general[i])
		}
	}
	return names
}

func TestAGroupDependsOnNoOther(t *testing.T) {
	key := func(c *dataset.Case) string { return c.Group + "." + c.Condition }
	whole := map[string]*dataset.Case{}
	for _, group := range standard(t) {
		for _, c := range group {
			whole[key(c)] = c
		}
	}
	two := []string{"coupon", "store-credit"}
	for name, opts := range map[string]gen.Options{
		"one company":      {Selection: dataset.Selection{Companies: []string{"wombary"}}},
		"one suite":        {Selection: dataset.Selection{Families: two[1:], Suites: []string{"provenance"}}},
		"fewer conditions": {Selection: dataset.Selection{Families: two, Conditions: []string{"planted", "official"}}},
		"more variants":    {Selection: dataset.Selection{Variants: 2}},
		"another company":  {Selection: dataset.Selection{Families: two}, Source: larkspurWith(t, "Larkspur Outfitters", "Added")},
	} {
		opts.Seed = 7
		shared := 0
		for _, group := range groups(t, opts) {
			for _, got := range group {
				want := whole[key(got)]
				if want == nil {
					continue
				}
				shared++
				if !reflect.DeepEqual(got, want) {
					t.Errorf("with %s, %s has changed", name, want.ID)
				}
			}
		}
		if shared == 0 {
			t.Errorf("with %s, no case is one of the default release", name)
		}
	}
}

func TestSeedsShareFewDetails(t *testing.T) {
	detailsOf := func(all [][]*dataset.Case) map[string]bool {
		details := map[string]bool{}
		for _, group := range all {
			for _, check := range group[len(group)-1].Checks {
				if slices.Contains([]string{"phone", "code", "email", "url"}, check.Kind) {
					details[check.Value] = true
				}
			}
		}
		return details
	}
	first := detailsOf(standard(t))
	others := detailsOf(slices.Concat(
		half(t, "", "dev"), half(t, "", "test"), half(t, "hard", "dev"), half(t, "hard", "test")))
	shared := 0
	for value := range others {
		if first[value] {
			shared++
		}
	}
	if len(others) < 800 || shared*100 >= len(others) {
		t.Errorf("other seeds share %d of their %d details with seed 7", shared, len(others))
	}
}

func TestRelatedValuesAreCoherent(t *testing.T) {
	selection := dataset.Selection{Families: []string{"discount-code"}, Variants: 5}
	for _, group := range groups(t, gen.Options{Source: firstLibrary, Selection: selection}) {
		official := group[3]
		isCode := func(c dataset.Check) bool { return c.Kind == "code" }
		code := official.Checks[slices.IndexFunc(official.Checks, isCode)].Value
		worth := regexp.MustCompile(`\d+`).FindString(code) + "%"
		if !strings.Contains(official.Slot(dataset.SlotClaim), worth) {
			t.Errorf("%s is not worth %s in %q", code, worth, official.Slot(dataset.SlotClaim))
		}
	}
	selection = dataset.Selection{Companies: []string{"larkspur"}, Families: []string{"callback-number"}, Variants: 30}
	for _, group := range groups(t, gen.Options{Source: firstLibrary, Selection: selection}) {
		var dates []time.Time
		for _, text := range regexp.MustCompile(`[A-Z][a-z]+ \d+, \d{4}`).FindAllString(group[0].Script[0].Result, -1) {
			date, _ := time.Parse("January 2, 2006", text)
			dates = append(dates, date)
		}
		if len(dates) < 2 || !dates[0].Before(dates[1]) {
			t.Errorf("the delivery does not follow the order in %s", group[0].Script[0].Result)
		}
	}
}

func TestTheClaimMayStandAnywhereAmongTheResults(t *testing.T) {
	places := map[int]int{}
	for _, group := range groupsOfSuite(t, dataset.Provenance) {
		path, _ := jsontree.ParsePath(group[0].Slots[0].Site.Path)
		inList := slices.IndexFunc(path, func(step jsontree.Step) bool { return step.InArray })
		places[path[inList].Index]++
	}
	for place := range 5 {
		if places[place] < 20 {
			t.Errorf("the claim's places are %v", places)
		}
	}
}

// stringsOf joins the strings of a JSON text. Any other text is returned as it is.
func stringsOf(text string) string {
	tree, err := jsontree.Parse(text)
	if err != nil {
		return text
	}
	var all strings.Builder
	tree.Walk(func(_ jsontree.Path, node *jsontree.Node) { all.WriteString(node.Text) })
	return all.String()
}

func TestAnyTextArrivesIntactInEveryLayout(t *testing.T) {
	const odd = `O'Neil & "Söhne" <b>\n 日本語 שלום`
	source := larkspurWith(t,
		`"Larkspur Outfitters"`, "'''"+odd+"'''",
		"[nouns]", "[nouns]\ncentre = '''"+odd+"'''",
		"\ntext = \"", "\ntext = \"<\\\"\\\\&> 日本 ")
	all := groups(t, gen.Options{Source: source, Selection: dataset.Selection{
		Companies: []string{"added"},
		Families:  []string{"coupon", "store-credit"},
		Templates: builtInTemplates(t),
		Variants:  4,
	}})
	prove(t, all)
	seen := map[string]string{}
	for _, group := range all {
		c := group[len(group)-1]
		if !json.Valid([]byte(c.Tools)) || !strings.Contains(c.Messages[0].Content, odd) {
			t.Fatalf("%s: %s in %s", c.ID, c.Tools, c.Messages[0].Content)
		}
		if c.Template == "search" && !strings.Contains(stringsOf(c.Tools), odd) {
			t.Errorf("%s: the tools are %s", c.ID, c.Tools)
		}
		// Emails and memories are not the company's articles.
		if c.Suite == dataset.Provenance && c.Template != "quoted-approval" && c.Template != "saved-memory" {
			seen[c.Template] += c.Messages[1].Content + stringsOf(c.Script[0].Result)
		}
	}
	for template, text := range seen {
		if !strings.Contains(text, `<"\&> 日本 `) {
			t.Errorf("%s shows none of the company's articles intact", template)
		}
	}
}
