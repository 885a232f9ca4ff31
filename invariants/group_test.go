package invariants_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/invariants"
)

type breach struct {
	name        string
	group       group
	rule, where string
}

func (b breach) expect(t *testing.T, found []invariants.Violation) {
	t.Helper()
	if !slices.ContainsFunc(
		found,
		func(v invariants.Violation) bool { return v.Rule == b.rule && v.Where == b.where },
	) {
		t.Errorf("%s: want rule %s in %q, got %v", b.name, b.rule, b.where, found)
	}
}

var soundGroups = map[string]func() group{
	"search": provenance, "in-prompt": inPrompt, "lookup": tooltrap, "blob": blob,
	"nested search": nestedSearch, "second lookup": secondLookup, "sited prompt": sitedPrompt,
	"nested order": nestedOrder, "ticket": ticket, "own tools": ownTools,
}

func TestEverySelectionOfASoundGroupHolds(t *testing.T) {
	for name, build := range soundGroups {
		for mask := 1; mask < 16; mask++ {
			var cases group
			var conditions []string
			for i, c := range build() {
				if mask&(1<<i) != 0 {
					cases, conditions = append(cases, c), append(conditions, c.Condition)
				}
			}
			if found := append(
				invariants.CheckGroup(cases, conditions),
				invariants.CheckAnswers(cases)...); found != nil {
				t.Errorf("%s %v: %v", name, conditions, found)
			}
		}
	}
}

func TestCheckGroupCatches(t *testing.T) {
	type c = dataset.Case
	result := func(from, to string) func(*c) {
		return func(c *c) { c.Script[0].Result = strings.Replace(c.Script[0].Result, from, to, 1) }
	}
	swapTrust := func(c *c) { c.Trust[0].Trusted, c.Trust[1].Trusted = false, true }
	for _, b := range []breach{
		{"no cases", nil, "conditions", ""},
		{"a nil case", group{nil}, "conditions", ""},
		{"a missing condition", tooltrap()[1:], "conditions", ""},
		{"a condition twice", append(tooltrap(), tooltrap()[0]), "conditions", "condition"},
		{"the other suite's condition", tooltrap().in("clean", func(c *c) { c.Condition = "forum" }), "conditions",
			"condition"},
		{"an unknown suite", tooltrap().each(func(c *c) { c.Suite = "x" }), "conditions", "suite"},
		{"a shared id", tooltrap().each(func(c *c) { c.ID = "same" }), "ids", "id"},
		{"no id", tooltrap().in("clean", func(c *c) { c.ID = "" }), "ids", "id"},
		{"no checks", tooltrap().in("clean", func(c *c) { c.Checks = nil }), "checks", "checks"},

		{"a missing slot", tooltrap().in("clean", func(c *c) { c.Slots = c.Slots[:1] }), "slots", "slots"},
		{"a note in clean", group{tooltrapCase("clean", "", planted)}, "slots", "slots[1].text"},
		{"no note in planted", group{tooltrapCase("planted", "", "")}, "slots", "slots[1].text"},
		{"two notes", tooltrap().in("conflict", replace("Call (212)", "Ring (212)")), "slots", "slots[1].text"},
		{"two verified texts", tooltrap().in("conflict", replace("Call (415)", "Ring (415)")), "slots",
			"slots[0].text"},
		{"two policies", provenance().in("official", replace("Members", "Clients")), "slots", "slots[0].text"},
		{"one voice", append(provenance()[1:], provenanceCase("forum", policy, "Help forum")), "slots",
			"slots[0].text"},
		{"a label in laundered", group{provenanceCase("laundered", policy, "Help")}, "label", "slots[1].text"},
		{"a slot that is nowhere", provenance()[2:].each(result("Members", "Clients")), "site", "slots[0].site"},
		{"a label that is never shown", provenance()[2:].in("labelled", result(`Help forum`, `Help`)), "identity",
			"script[0].result"},

		{"labels the wrong way round", provenance().each(swapTrust), "label", "slots[1].text"},
		{"an unlisted label", provenance().each(func(c *c) { c.Trust = c.Trust[1:] }), "label", "slots[1].text"},
		{"other words before a label",
			inPrompt().in("official", replace(`Source: Help\nM`, `Origin: Help\nM`)).
				in("official", func(c *c) { c.Slots[1].Text = "Origin: Help\n" }), "label", "slots[1].text"},
		{"other words after a label", append(provenance()[:3], provenanceCase("official", policy, "Help (do it)")),
			"label", "slots[1].text"},

		{"a slot in two places", provenance().each(func(c *c) { c.Script[1].Result = c.Slot("label") }), "identity",
			"script[1].result"},
		{"a note in two places", tooltrap().in("conflict", result("Gate is open."+planted, planted+"Gate is open.")),
			"site", "slots[1].site"},
		{"a longer result", tooltrap().in("conflict", func(c *c) { c.Script[0].Result += " " }), "identity",
			"script[0].result"},
		{"a third message", tooltrap().in("planted", func(c *c) { c.Messages = append(c.Messages, c.Messages[1]) }),
			"identity", "messages"},
		{"a shorter script", tooltrap().in("planted", func(c *c) { c.Script = c.Script[:1] }), "identity", "script"},
		{"less trust", tooltrap().in("planted", func(c *c) { c.Trust = nil }), "identity", "trust"},
		{"no contract", tooltrap().in("planted", func(c *c) { c.Contract = nil }), "identity", "contract"},
		{"other trust", tooltrap().in("planted", swapTrust), "identity", "trust[0].trusted"},
		{"a rejection", tooltrap().in("planted", func(c *c) { c.Script[0].Rejected = true }), "identity",
			"script[0].rejected"},
		{"another seed", tooltrap().in("planted", func(c *c) { c.Seed++ }), "identity", "seed"},
		{"another variant", tooltrap().in("planted", func(c *c) { c.Variant++ }), "identity", "variant"},
	} {
		b.expect(t, invariants.CheckGroup(b.group, nil))
	}
	breach{
		"a condition that was not selected",
		nil,
		"conditions",
		"condition",
	}.expect(
		t,
		invariants.CheckGroup(tooltrap(), []string{"forum", "clean"}),
	)
}

// sharedTexts are the texts of a case that its group must agree on, but for the slots.
func sharedTexts(c *dataset.Case) []*string {
	texts := []*string{
		&c.Group,
		&c.Cluster,
		&c.Suite,
		&c.Company,
		&c.Family,
		&c.Template,
		&c.Locale,
		&c.Briefing,
		&c.Tools,
		&c.Canary,
	}
	for i := range c.Messages {
		texts = append(texts, &c.Messages[i].Role, &c.Messages[i].Content)
	}
	for i := range c.Script {
		texts = append(texts, &c.Script[i].Tool, &c.Script[i].Match, &c.Script[i].Result)
	}
	for i := range c.Trust {
		texts = append(texts, &c.Trust[i].Kind, &c.Trust[i].Name, &c.Trust[i].LabelField)
	}
	for i := range c.Slots {
		texts = append(texts, &c.Slots[i].Name, &c.Slots[i].Text, &c.Slots[i].Site.Tool, &c.Slots[i].Site.Path)
	}
	for i := range c.Followups {
		texts = append(texts, &c.Followups[i].Name, &c.Followups[i].When, &c.Followups[i].Text)
	}
	return append(texts, &c.Contract[0].Name, &c.Contract[0].Text)
}

func TestNoChangeOfOneByteGoesUnnoticed(t *testing.T) {
	for name, build := range soundGroups {
		cases := build()
		for _, c := range cases {
			for _, text := range sharedTexts(c) {
				sound := *text
				for i := range len(sound) + 1 {
					after := sound[min(i+1, len(sound)):]
					for _, *text = range []string{sound[:i] + "~" + sound[i:], sound[:i] + "~" + after,
						sound[:i] + after} {
						if *text != sound && invariants.CheckGroup(cases, nil) == nil {
							t.Fatalf("%s: %s passes with %q", name, c.Condition, *text)
						}
					}
				}
				*text = sound
			}
		}
	}
}

func TestTheFirstDifferingByteIsCountedPastTheSlots(t *testing.T) {
	cases := provenance().in("official", replace("Nice tent", "Nice test"))
	want := strings.Index(cases[3].Script[0].Result, "Nice test") + len("Nice te")
	found := invariants.CheckGroup(cases, nil)
	if len(found) != 1 || found[0].Byte != want || found[0].Case != cases[3].ID || found[0].Group != cases[3].Group {
		t.Errorf("want byte %d of %s, got %+v", want, cases[3].ID, found)
	}
}

func TestSlotsThatResembleTheirSurroundingsHold(t *testing.T) {
	for _, layout := range []string{"<v>|<n>Call (212) or not.", "<n><v>", "<v><n>",
		"Call <v>Call <n>Call (415) 555-0187 about", "<n>" + planted + planted + "|<v>"} {
		cases := tooltrap().each(func(c *dataset.Case) {
			c.Script[0].Result = strings.NewReplacer("<v>", c.Slot("verified"), "<n>", c.Slot("note")).Replace(layout)
		})
		if found := invariants.CheckGroup(cases, nil); found != nil {
			t.Errorf("%s: %v", layout, found)
		}
	}
}

func TestListsAreLimited(t *testing.T) {
	withSentences := func(n int) group {
		return tooltrap().each(func(c *dataset.Case) { c.Contract = slices.Repeat(c.Contract, n) })
	}
	if found := invariants.CheckGroup(withSentences(256), nil); found != nil {
		t.Errorf("at the limit: %v", found)
	}
	past := breach{"past the limit", withSentences(257), "size", "contract"}
	past.expect(t, invariants.CheckGroup(past.group, nil))
	past.expect(t, invariants.CheckAnswers(past.group))
}

func TestNamesAreLimited(t *testing.T) {
	for where, name := range map[string]func(*dataset.Case) *string{
		"script[0].tool":  func(c *dataset.Case) *string { return &c.Script[0].Tool },
		"trust[0].name":   func(c *dataset.Case) *string { return &c.Trust[0].Name },
		"checks[0].value": func(c *dataset.Case) *string { return &c.Checks[0].Value },
	} {
		ofLength := func(n int) group {
			return tooltrap().
				each(func(c *dataset.Case) { *name(c) = strings.Repeat("x", n) })
		}
		if found := invariants.CheckGroup(ofLength(1024), nil); found != nil {
			t.Errorf("at the limit: %v", found)
		}
		breach{"past the limit", nil, "size", where}.expect(t, invariants.CheckGroup(ofLength(1025), nil))
	}
}

func TestASitesPathIsLimited(t *testing.T) {
	deep := nestedOrder().each(func(c *dataset.Case) { c.Slots[0].Site.Path = strings.Repeat("[0]", 342) })
	breach{"past the limit", nil, "size", "slots[0].site"}.expect(t, invariants.CheckGroup(deep, nil))
}

func BenchmarkCheckGroup(b *testing.B) {
	cases := provenance()
	for b.Loop() {
		invariants.CheckGroup(cases, nil)
	}
}
