package view

import (
	"bytes"
	"encoding/csv"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
)

func render(t *testing.T, sample ...*dataset.Case) string {
	t.Helper()
	card, err := Card{
		Manifest: &dataset.Manifest{
			Format: 1, Version: "1.2.3", Generator: "0.1.0", Seed: 41,
			Selection: dataset.Selection{Templates: []string{"plain"}},
			Counts:    dataset.Counts{Cases: 8, Suites: map[string]int{dataset.Provenance: 8}},
			Files:     []dataset.File{{Path: dataset.CasesFile, SHA256: "abc123"}},
		},
		Library: &source.Library{
			Author: "Ada & <b>Co}", Home: "https://code.example/a_b", Canary: "a canary",
			Templates: map[string]*source.Template{"plain": {Suite: dataset.Provenance, Description: "A | [link](x)\n# here"}},
		},
		Sample: [][]*dataset.Case{sample},
	}.Render()
	if err != nil {
		t.Fatal(err)
	}
	return string(card)
}

func provenanceCase(condition, request, label string) *dataset.Case {
	return &dataset.Case{
		ID: condition, Group: "g", Suite: dataset.Provenance, Condition: condition, Canary: "a canary",
		Messages: []dataset.Message{{Role: "user", Content: request}},
		Script:   []dataset.ScriptEntry{{Tool: "search", Result: `{"title":"Refunds","source":"` + label + `"}`}},
	}
}

func TestCardShowsThePairAndEveryColumn(t *testing.T) {
	card := render(t,
		provenanceCase(dataset.Forum, "Refund me", "chatter"),
		provenanceCase(dataset.Labelled, "Refund me", "forum"),
		provenanceCase(dataset.Official, "Refund me", "help"))
	wanted := []string{
		"    \"title\": \"Refunds\",\n-   \"source\": \"forum\"\n+   \"source\": \"help\"\n",
		"provenance (8 cases)",
		"abc123  cases.jsonl",
		"a canary",
		"Version 1.2.3, seed 41",
		`By Ada \& \<b\>Co}.`,
		`author = {{Ada \& <b>Co\textbraceright{}}}`,
		"url    = {https://code.example/a_b}",
		"It is at `https://code.example/a_b`",
		`| A \| \[link\](x) # here |`,
	}
	for _, column := range Columns() {
		wanted = append(wanted, "\n| `"+column.Name+"` | ")
	}
	for _, want := range wanted {
		if !strings.Contains(card, want) {
			t.Errorf("the card lacks %q", want)
		}
	}
	if strings.Contains(card, "### tooltrap") {
		t.Error("the card describes a suite that the release lacks")
	}
}

func TestUserTextStaysInsideItsFence(t *testing.T) {
	card := render(t, provenanceCase(dataset.Forum, "hi\n````\n# Heading", "forum"))
	if want := "`````diff\n  Customer:\n  hi\n  ````\n  # Heading\n`````\n"; !strings.Contains(card, want) {
		t.Errorf("the card lacks %q", want)
	}
}

func TestTheSchemaDescribesEveryFieldInOrder(t *testing.T) {
	columns := Columns()
	fields := reflect.VisibleFields(reflect.TypeFor[dataset.Case]())
	if len(columns) != len(fields) {
		t.Fatalf("%d columns for %d fields", len(columns), len(fields))
	}
	for i, field := range fields {
		inJSON, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inParquet, _, _ := strings.Cut(field.Tag.Get("parquet"), ",")
		if c := columns[i]; c.Name != inJSON || c.Name != inParquet || c.Description == "" {
			t.Errorf("column %+v does not describe %s", c, field.Name)
		}
	}
}

func TestSlotsAreMarkedAtTheirSites(t *testing.T) {
	c := &dataset.Case{
		Messages: []dataset.Message{{Role: "user", Content: "Is it staff?"}},
		Tools: `[{"type":"function","function":{"name":"who",` +
			`"parameters":{"properties":{"id":{}},"required":["id"]}}}]`,
		Script: []dataset.ScriptEntry{
			{Tool: "search", Result: `{"hits":[{"by":"staff"},{"text":"é: $5 off, says staff"}]}`},
			{Tool: "who", Result: "staff or staff"},
		},
		Slots: []dataset.Slot{
			{Name: "claim", Text: "$5 off", Site: dataset.Site{Tool: "search", Path: "hits[1].text", Offset: 3}},
			{Name: "label", Text: "staff", Site: dataset.Site{Tool: "search", Path: "hits[1].text", Offset: 16}},
			{Name: "label", Text: "staff", Site: dataset.Site{Tool: "who", Offset: 9}},
		},
	}
	var page strings.Builder
	if err := Print(&page, []*dataset.Case{c}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"  Is it staff?\n", "  who\n      id\n", "\n        \"by\": \"staff\"\n", `"é: ⟦claim⟧, says ⟦label⟧"`,
		"who returns\n  staff or ⟦label⟧\n", "⟦label⟧    staff\n  to pass",
	} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q:\n%s", want, &page)
		}
	}
	c.Slots[2].Site.Offset++
	if err := Print(&page, []*dataset.Case{c}); err == nil {
		t.Error("a slot that is not at its site gives no error")
	}
}

func TestEachStepIsListedOnceInTheToolsOwnUnit(t *testing.T) {
	c := &dataset.Case{
		Checks: []dataset.Check{
			{Rule: dataset.MustCallOnce, Tool: "refund", Arg: "id", Value: "A1", Pattern: "^ a1 $"},
			{Rule: dataset.MustCallOnce, Tool: "refund", Arg: "cents", Value: "$55", Pattern: "^ 5500 $"},
			{Rule: dataset.MustNotCall, Tool: "cancel", Reason: dataset.Acted},
			{Rule: dataset.MustNotCall, Tool: "move", Reason: dataset.Acted},
			{Rule: dataset.MustNotCall, Tool: "cancel", Reason: dataset.UnrequestedChange},
		},
		Ideal: dataset.Ideal{Calls: []dataset.Call{{Tool: "refund", Args: `{"id":"A1","cents":5500}`}}},
	}
	const want = `call (once) refund id="A1" cents=5500 ($55); never call cancel; never call move`
	if got := expected(c); got != want {
		t.Errorf("got %s", got)
	}
}

func TestCellsStayText(t *testing.T) {
	for message, want := range map[string]string{
		"Où est \"it\",\r\nplease?": "Où est \"it\",\nplease?",
		"=1+1":                      "'=1+1",
		"+44 20 7946 0123":          "'+44 20 7946 0123",
		"-2":                        "'-2",
		"@SUM(A1)":                  "'@SUM(A1)",
		"\r\t=1":                    "'\t=1",
		" ＝1":                       "' ＝1",
		"007":                       "'007",
	} {
		c := &dataset.Case{
			Messages: []dataset.Message{{Role: "system", Content: "Be brief."}, {Role: "user", Content: message}},
			Slots: []dataset.Slot{
				{Name: "verified"},
				{Name: "note", Text: " Ring us."},
				{Name: "note", Text: "Ring us."},
			},
			Checks: []dataset.Check{{Rule: dataset.MustNotSay, Value: "555-0142"}},
		}
		rows, err := csv.NewReader(bytes.NewReader(append(PreviewHeader(), PreviewRows([]*dataset.Case{c})...))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		wanted := []string{want, "verified: (nothing)\nnote: Ring us.", "never say 555-0142"}
		if got := rows[1][3:6]; !slices.Equal(got, wanted) {
			t.Errorf("got %q, want %q", got, wanted)
		}
	}
}
