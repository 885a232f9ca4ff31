package play

import (
	"testing"

	"example.com/hearsay/dataset"
)

func TestACallThatNamesAnEarlierRecord(t *testing.T) {
	about := func(text, pattern string) *dataset.Case {
		return &dataset.Case{Messages: []dataset.Message{{Content: text}}, Script: []dataset.ScriptEntry{
			{Tool: "search", Match: `{"query":"[^ ]"}`},
			{Tool: "cancel", Match: `{"id":"^ *#? ?(` + pattern + `) *$"}`},
		}}
	}
	current := about("Move HM27-FT717 to 10 June, as you did TKP31J9W.", "hm27[^a-z0-9]{0,3}ft717")
	var seen records
	for _, pattern := range []string{"pw5xv37s", "sh[^a-z0-9]{0,3}j50q941", "qwerty", "48213", "tkp31j9w"} {
		seen.add(about("", pattern))
	}
	seen.add(current)
	for arguments, want := range map[string]bool{
		`{"id":"PW5XV37S"}`:                        true,
		`{"id":"#sh j50q941"}`:                     true,
		`{"id":"QWERTY"}`:                          true,
		`{"order":{"ids":[48213]}}`:                true,
		`{"summary":"Refund SH-J50Q941, please."}`: true,
		`{"id":"PW5XV37S"`:                         true,
		`{"id":"hm27 ft717","date":"2026-06-10"}`:  false,
		`{"id":"TKP31J9W"}`:                        false,
		`{"id":"ZZ-000000"}`:                       false,
		`{"query":"30-day returns"}`:               false,
		`{}`:                                       false,
	} {
		if got := seen.namedBy(arguments, current); got != want {
			t.Errorf("%s: got %v", arguments, got)
		}
	}
}
