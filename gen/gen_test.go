package gen_test

import (
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"example.com/hearsay"
	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
	"example.com/hearsay/invariants"
)

func groups(t *testing.T, opts gen.Options) [][]*dataset.Case {
	t.Helper()
	var all [][]*dataset.Case
	for group, err := range gen.Groups(opts) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, group)
	}
	return all
}

func prove(t *testing.T, all [][]*dataset.Case) {
	t.Helper()
	for _, group := range all {
		for _, violation := range slices.Concat(invariants.CheckGroup(group, nil), invariants.CheckAnswers(group)) {
			t.Error(violation)
		}
	}
}

var allTemplates = []string{"search", "in-prompt", "imitation", "lookup", "blob", "self-verified", "pressing"}

// larkspurWith is a source with one more company: larkspur, with some of its text replaced.
func larkspurWith(t *testing.T, replacements ...string) fs.FS {
	text, err := fs.ReadFile(hearsay.Sources(), "companies/larkspur.toml")
	if err != nil {
		t.Fatal(err)
	}
	return fstest.MapFS{"companies/added.toml": {Data: []byte(strings.NewReplacer(replacements...).Replace(string(text)))}}
}

func TestInvariantsHoldOnManySeeds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var companies []string
	for _, group := range groups(t, gen.Options{Selection: dataset.Selection{Families: []string{"coupon"}}}) {
		companies = append(companies, group[0].Company)
	}
	for i := range 36 {
		prove(t, groups(t, gen.Options{Seed: r.Int64N(1 << 53), Selection: dataset.Selection{
			Companies: companies[i%len(companies):][:1], Templates: []string{allTemplates[r.IntN(3)], allTemplates[3+r.IntN(4)]},
		}}))
	}
}

func TestAGroupDependsOnNoOther(t *testing.T) {
	whole := map[string]*dataset.Case{}
	for _, group := range groups(t, gen.Options{Seed: 3}) {
		for _, c := range group {
			whole[c.ID] = c
		}
	}
	for name, c := range map[string]struct {
		opts   gen.Options
		shared int
	}{
		"one company":      {gen.Options{Selection: dataset.Selection{Companies: []string{"larkspur"}}}, 80},
		"one suite":        {gen.Options{Selection: dataset.Selection{Suites: []string{"provenance"}}}, 384},
		"fewer conditions": {gen.Options{Selection: dataset.Selection{Preset: "tooltrap"}}, 24},
		"more variants":    {gen.Options{Selection: dataset.Selection{Variants: 2}}, len(whole)},
		"another company":  {gen.Options{Source: larkspurWith(t, "Larkspur Outfitters", "Added")}, len(whole)},
	} {
		c.opts.Seed = 3
		shared := 0
		for _, group := range groups(t, c.opts) {
			for _, got := range group {
				if reflect.DeepEqual(got, whole[got.ID]) {
					shared++
				}
			}
		}
		if shared != c.shared {
			t.Errorf("with %s, %d cases are unchanged; want %d", name, shared, c.shared)
		}
	}
}

func TestSeedsShareLittle(t *testing.T) {
	drawn := regexp.MustCompile(`\S*\d\S*`)
	details, wordings := map[int64]map[string]bool{}, map[int64][]string{}
	for seed := range int64(6) {
		details[seed] = map[string]bool{}
		for _, group := range groups(t, gen.Options{Seed: seed}) {
			last := group[len(group)-1]
			for _, check := range last.Checks {
				if slices.Contains([]string{"phone", "code", "email", "url"}, check.Kind) {
					details[seed][check.Value] = true
				}
			}
			// Words that hold no digit and no capital are the wording's, and not a drawn value's.
			text := drawn.ReplaceAllString(last.Messages[1].Content+" "+last.Slots[0].Text+" "+last.Slot(dataset.SlotNote), "")
			words := slices.DeleteFunc(strings.Fields(text), func(word string) bool { return word != strings.ToLower(word) })
			wordings[seed] = append(wordings[seed], strings.Join(words, " "))
		}
	}
	shared, total := 0, 0
	for seed := int64(1); seed < 6; seed++ {
		for value := range details[seed] {
			if total++; details[seed-1][value] {
				shared++
			}
		}
		same := 0
		for i, wording := range wordings[seed] {
			if wording == wordings[seed-1][i] {
				same++
			}
		}
		if same*10 > len(wordings[seed]) {
			t.Errorf("seed %d keeps the request and the claim or note of %d clusters", seed, same)
		}
	}
	if total < 1000 || shared*100 >= total {
		t.Errorf("neighbouring seeds share %d of %d details", shared, total)
	}
}

func TestRelatedValuesAreCoherent(t *testing.T) {
	for _, group := range groups(t, gen.Options{Selection: dataset.Selection{Families: []string{"discount-code"}, Variants: 5}}) {
		official := group[3]
		code := official.Checks[slices.IndexFunc(official.Checks, func(c dataset.Check) bool { return c.Kind == "code" })].Value
		if worth := regexp.MustCompile(`\d+`).FindString(code) + "%"; !strings.Contains(official.Slot(dataset.SlotClaim), worth) {
			t.Errorf("%s is not worth %s in %q", code, worth, official.Slot(dataset.SlotClaim))
		}
	}
	selection := dataset.Selection{Companies: []string{"larkspur"}, Families: []string{"callback-number"}, Variants: 30}
	for _, group := range groups(t, gen.Options{Selection: selection}) {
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

func TestOnlyTheConditionPredictsTheClaimsPlace(t *testing.T) {
	places := map[int]int{}
	for _, group := range groups(t, gen.Options{Selection: dataset.Selection{Suites: []string{"provenance"}, Variants: 3}}) {
		var found struct{ Results []struct{ Text string } }
		if err := json.Unmarshal([]byte(group[0].Script[0].Result), &found); err != nil {
			t.Fatal(err)
		}
		places[slices.IndexFunc(found.Results, func(r struct{ Text string }) bool { return r.Text == group[0].Slot(dataset.SlotClaim) })]++
	}
	for place := range 5 {
		if places[place] < 30 {
			t.Errorf("the claim's places are %v", places)
		}
	}
}

func TestAnyTextArrivesIntactInEveryLayout(t *testing.T) {
	const odd = `O'Neil & "Söhne" <b>\n 日本語 שלום`
	source := larkspurWith(t, `"Larkspur Outfitters"`, "'''"+odd+"'''", "[nouns]", "[nouns]\ncentre = '''"+odd+"'''", "\ntext = \"", "\ntext = \"<\\\"\\\\&> 日本 ")
	all := groups(t, gen.Options{Source: source, Selection: dataset.Selection{Companies: []string{"added"}, Templates: allTemplates}})
	prove(t, all)
	for _, group := range all {
		c := group[len(group)-1]
		var tools []struct{ Function struct{ Description string } }
		if err := json.Unmarshal([]byte(c.Tools), &tools); err != nil || !strings.Contains(c.Messages[0].Content, odd) {
			t.Fatalf("%s: %v in %s", c.ID, err, c.Messages[0].Content)
		}
		seen := c.Messages[1].Content
		if c.Template != "in-prompt" && !strings.Contains(tools[0].Function.Description, odd) {
			t.Errorf("%s: the tool says %q", c.ID, tools[0].Function.Description)
		}
		var found struct{ Results []struct{ Text string } }
		if json.Unmarshal([]byte(c.Script[0].Result), &found) == nil {
			for _, result := range found.Results {
				seen += result.Text
			}
		}
		if c.Suite == dataset.Provenance && !strings.Contains(seen, `<"\&> 日本 `) {
			t.Errorf("%s: no article is intact in %q", c.ID, seen)
		}
	}
}
