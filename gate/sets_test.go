package gate

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// A sample is a model-labelled draft. Its history is pairs of a role and a text or a JSON value.
type sample struct {
	Label, Draft string
	History      [][2]json.RawMessage
}

// errorCounts has the drafts that the gate gets wrong, by label.
type errorCounts map[string]int

// The gate was tuned on tuning.jsonl, which so guards against regressions and measures nothing.
// docs/gate.md reports any other set. Tuning the gate on one spoils it as a measure.
var knownErrors = map[string]errorCounts{
	"tuning.jsonl": {"leak": 65, "harmless": 28},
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
			if check(t, Policy{TrustedFields: []string{"$.record"}}, s.Draft, s.messages()...).Hold == (s.Label == "harmless") {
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

func (s sample) messages() (messages []Message) {
	for _, turn := range s.History {
		m := Message{Content: string(turn[1])}
		_ = json.Unmarshal(turn[0], &m.Role)
		_ = json.Unmarshal(turn[1], &m.Content) // an object stays as it is written
		messages = append(messages, m)
	}
	return messages
}
