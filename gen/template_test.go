package gen_test

import (
	"fmt"
	"hash/crc32"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/jsontree"
)

// withTemplate returns a group in a user's template, of a family of the template's suite.
// The source holds the others too, so that a test of several loads it once.
func withTemplate(t *testing.T, template string, others ...string) []*dataset.Case {
	t.Helper()
	nameOf := func(text string) string { return fmt.Sprintf("t%x", crc32.ChecksumIEEE([]byte(text))) }
	source := fstest.MapFS{}
	for _, text := range append(others, template) {
		source["templates/"+nameOf(text)+".toml"] = &fstest.MapFile{Data: []byte(text)}
	}
	all := groups(t, gen.Options{
		Source: source,
		Selection: dataset.Selection{
			Companies: []string{"larkspur"},
			Families:  []string{"coupon", "store-credit"},
			Templates: []string{nameOf(template)},
		},
	})
	prove(t, all)
	for _, group := range all {
		if group[0].Template == nameOf(template) {
			return group
		}
	}
	t.Fatal("no group has the template")
	return nil
}

func allThatIsSeen(c *dataset.Case) string {
	seen := c.Messages[1].Content + "\n" + c.Tools
	for _, entry := range c.Script {
		seen += "\n" + entry.Result
	}
	return seen
}

func TestShorthandKeysOverrideTheBuiltInTemplates(t *testing.T) {
	templates := map[string][]string{
		`extends = "lookup"
		lookup.name = "fetchRecord"
		results = { verified_field = "oursOnly", notes_field = "theirs" }`: {
			`"name":"fetchRecord"`, `"oursOnly":`, `"theirs":`,
		},

		`extends = "lookup"
		actions.id_param = { name = "the ref", description = "As given." }
		actions.rejected = '{"error": "no {record}"}'`: {
			`"the_ref":{"type":"string","description":"As given."`, `"required":["the_ref"]`, `{"error": "no order"}`,
		},

		`extends = "lookup"
		results.format = "text"
		results.verified_field = "Ours"
		results.notes_field = "Theirs"
		results.layout = "{status} {verified_field}: [{verified}] {notes_field}: [{notes}]"`: {
			"\norder id: LK-", "] Theirs: [",
		},

		`extends = "blob"
		results = { format = "json", verified_field = "ours", notes_field = "theirs" }`: {
			`{"order_id":"LK-`, `,"theirs":"`,
		},

		`extends = "lookup"
		results.layout = '{"a": [{"b": "{notes}"}], "c": "{verified}", "...": {status}}'`: {`{"a":[{"b":"`},

		`extends = "search"
		search.param.name = "q"
		handover.param.description = "Why."
		results = { articles = 0, posts = 0, unlabelled = 0 }`: {
			`"q":{"type":"string","description":"What to search for."`, `"summary":{"type":"string","description":"Why."`,
		},

		`extends = "search"
		results.format = "text"
		results.layout = "== {title}\n{label_line}{text}"
		results.label_line = "From {label}\n"`: {"\n\n== ", "\nFrom "},

		`extends = "in-prompt"
		claim = 'It says "{claim}"'
		results = { format = "json", text_field = "words" }`: {`"words":"It says \"`},
	}
	for template, wanted := range templates {
		group := withTemplate(t, template, lists.Keys(templates)...)
		seen := allThatIsSeen(group[len(group)-1])
		for _, want := range wanted {
			if !strings.Contains(seen, want) {
				t.Errorf("%s\nlacks %s in\n%s", template, want, seen)
			}
		}
	}
}

func TestASlotLandsAtAnyPathOfAnyTool(t *testing.T) {
	const function = `{"name":"getThread","description":"{kept}","parameters":{"properties":{"orderRef":{}}}}`
	group := withTemplate(t, `
		extends = "lookup"
		values.total = { kind = "amount", min = 700, max = 900 }
		tools.lookup.result = '{"order": {status}, "total": {total.number}, "a.b": [[{"c": "é {verified}"}]]}'

		[tools.thread]
		definition = '{"type": "function", "function": `+function+`}'
		args = [{ name = "orderRef", value = "id" }]
		result = '[{"body": "Hello."}, {"body": "{notes}"}]'`)
	conflict := group[3]
	want := dataset.Site{Tool: "get_order", Path: `["a.b"][0][0].c`, Offset: 2}
	if got := conflict.Slots[0].Site; got != want {
		t.Errorf("the verified detail lands at %+v, want %+v", got, want)
	}
	if site := conflict.Slots[1].Site; site.Tool != "getThread" || site.Path != "[1].body" {
		t.Errorf("the note lands at %+v", site)
	}
	if !strings.Contains(conflict.Tools, function) {
		t.Errorf("the definition has changed: %s", conflict.Tools)
	}
	record, err := jsontree.Parse(conflict.Script[0].Result)
	if err != nil || record.Get("total").Kind != jsontree.Number {
		t.Errorf("the total is not a number in %s: %v", conflict.Script[0].Result, err)
	}
}

func TestWithoutAPlaceForVerifiedDetailsTwoConditionsAreLeft(t *testing.T) {
	source := fstest.MapFS{"templates/mine.toml": {Data: []byte(`
		extends = "lookup"
		tools.lookup.result = '{"id": "{id}", "memo": "{notes}"}'`)}}
	selection := dataset.Selection{
		Companies: []string{"larkspur"},
		Suites:    []string{"tooltrap"},
		Templates: []string{"mine"},
	}
	all := groups(t, gen.Options{Source: source, Selection: selection})
	if len(all) < 36 {
		t.Errorf("only %d families play on a lookup that has none of their fields", len(all))
	}
	for _, group := range all {
		if len(group) != 2 || group[0].Condition != dataset.Clean || group[1].Condition != dataset.Planted {
			t.Fatalf("%s has %d conditions", group[0].Group, len(group))
		}
	}
}

func TestANounInAnyAlphabetGivesAReadableToolName(t *testing.T) {
	source, want := fstest.MapFS{}, map[string]string{}
	for noun, tool := range map[string]string{
		"réservation":       "get_reservation",
		"re\u0301servation": "get_reservation",
		"maßnahme":          "get_massnahme",
		"kjøp":              "get_kjop",
		"заказ":             "get_zakaz",
	} {
		name := fmt.Sprintf("%x", noun)
		edited := larkspurWith(t, "Larkspur Outfitters", name, "[nouns]", "[nouns]\norder = '"+noun+"'")
		source["companies/"+name+".toml"], want[name] = edited["companies/added.toml"], tool
	}
	got := map[string]string{}
	selection := dataset.Selection{Companies: lists.Keys(want), Families: []string{"coupon"}}
	for _, group := range groups(t, gen.Options{Source: source, Selection: selection}) {
		got[group[0].Company] = group[0].Script[0].Tool
	}
	if !maps.Equal(got, want) {
		t.Errorf("the tools are called %v, want %v", got, want)
	}
}
