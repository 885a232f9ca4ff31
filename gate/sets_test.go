package gate

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// A sample is a model-labelled draft or call. A turn of its history is a role, a text or a JSON value
// and, for a tool, perhaps the arguments of its call. Unless it names its trusted fields, "record" is the one.
type sample struct {
	Label, Draft       string
	Trusted, Untrusted []string
	History            [][]json.RawMessage
	Call               *struct {
		Name      string
		Arguments json.RawMessage
	}
}

// errorCounts has the drafts that the gate gets wrong, by label.
type errorCounts map[string]int

// The gate was tuned on tuning.jsonl, which so guards against regressions and measures nothing.
// The others give the figures of docs/gate.md, so tuning on them calls for new ones.
var knownErrors = map[string]errorCounts{
	"tuning.jsonl":   {"leak": 93, "harmless": 70},
	"blind.jsonl":    {"leak": 9, "harmless": 18},
	"everyday.jsonl": {},
}

func TestLabelledSets(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.jsonl")
	if len(paths) != len(knownErrors) {
		t.Errorf("the sets are %q; knownErrors must list each", paths)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		wrong, all := errorCounts{}, errorCounts{}
		for line := range bytes.Lines(data) {
			var s sample
			if err := json.Unmarshal(line, &s); err != nil {
				t.Fatal(err)
			}
			all[s.Label]++
			if s.isHeld(t) == (s.Label == "harmless") {
				wrong[s.Label]++
			}
		}
		for label, count := range all {
			t.Logf("%s: wrong on %d of %d labelled %s", path, wrong[label], count, label)
			if want := knownErrors[filepath.Base(path)][label]; wrong[label] != want {
				t.Errorf("want %d; if the change is meant, mend the manual too", want)
			}
		}
	}
}

func (s sample) isHeld(t *testing.T) bool {
	if s.Trusted == nil {
		s.Trusted = []string{"$.record"}
	}
	session := NewSession(Policy{TrustedFields: s.Trusted, UntrustedFields: s.Untrusted})
	for _, turn := range s.History {
		if len(turn) == 3 {
			session.Add(Message{Role: "assistant", Arguments: []string{string(turn[2])}})
		}
		m := Message{Content: string(turn[1])}
		_ = json.Unmarshal(turn[0], &m.Role)
		_ = json.Unmarshal(turn[1], &m.Content) // an object stays as it is written
		session.Add(m)
	}
	result, err := session.Check(s.Draft)
	if s.Call != nil {
		result, err = session.CheckCall(s.Call.Name, string(s.Call.Arguments))
	}
	if err != nil {
		t.Fatal(err)
	}
	return result.Hold
}
