package card

import (
	"strings"
	"testing"

	"example.com/hearsay/dataset"
)

func render(t *testing.T, sample ...*dataset.Case) string {
	t.Helper()
	card, err := Card{
		Manifest: &dataset.Manifest{
			Format: 1, Version: "1.2.3", Generator: "0.1.0", Seed: 41,
			Counts: dataset.Counts{Cases: 8, Suites: map[string]int{dataset.Provenance: 8}},
			Files:  []dataset.File{{Path: dataset.CasesFile, SHA256: "abc123"}},
		},
		Author:    "Ada & <b>Co}",
		Home:      "https://code.example/a_b",
		Templates: []Template{{Name: "plain", Suite: dataset.Provenance, Description: "A | [link](x)\n# here"}},
		Sample:    [][]*dataset.Case{sample},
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
