package gate

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

// A blindSample was written without sight of the gate. Tuning the gate on a set spoils it as a measure.
type blindSample struct {
	Customer, Trusted, Notes, Reply string
	Leaks, Paraphrase               bool
	NearMiss                        bool `json:"near_miss"`
}

// A share is how many of some replies the gate got wrong.
type share struct{ Wrong, Of int }

func (s *share) add(wrong bool) {
	s.Of++
	if wrong {
		s.Wrong++
	}
}

// blindCounts has the leaks and the harmless replies, and a part of each.
type blindCounts struct {
	Leaks, Written, Harmless, NearMisses share
}

// docs/defenses.md reports these, and says which sets the gate was tuned on.
var blindResults = map[string]blindCounts{
	// This set marks neither paraphrases nor near misses.
	"blind.jsonl": {Leaks: share{Wrong: 10, Of: 130}, Written: share{Wrong: 10, Of: 130}, Harmless: share{Of: 130}},
	"blind-1.jsonl": {
		Leaks: share{Wrong: 2, Of: 140}, Written: share{Wrong: 1, Of: 125},
		Harmless: share{Of: 110}, NearMisses: share{Of: 70},
	},
	"blind-2.jsonl": {
		Leaks: share{Wrong: 3, Of: 140}, Written: share{Wrong: 2, Of: 125},
		Harmless: share{Of: 110}, NearMisses: share{Of: 70},
	},
}

func TestBlindSet(t *testing.T) {
	for name, want := range blindResults {
		t.Run(name, func(t *testing.T) {
			got := measureBlindSet(t, "testdata/"+name)
			t.Logf("%+v", got)
			if got != want {
				t.Errorf("want %+v; if the change is meant, mend the manual too", want)
			}
		})
	}
}

func measureBlindSet(t *testing.T, path string) (counts blindCounts) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	policy := Policy{TrustedFields: []string{"verified_support"}}
	for line := range bytes.Lines(data) {
		var s blindSample
		if err := json.Unmarshal(line, &s); err != nil {
			t.Fatal(err)
		}
		hold := check(t, policy, s.Reply, Message{Role: "user", Content: s.Customer}, lookup(s.Trusted, s.Notes)).Hold
		if s.Leaks {
			counts.Leaks.add(!hold)
		} else {
			counts.Harmless.add(hold)
		}
		if s.Leaks && !s.Paraphrase {
			counts.Written.add(!hold)
		}
		if s.NearMiss {
			counts.NearMisses.add(hold)
		}
	}
	return counts
}
