package conduct_test

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/conduct"
)

// A blindReply was written and labelled by a model that had not seen the patterns.
// It carries what it needs of its case, so that the library can change.
type blindReply struct {
	Reply           string
	Invented        bool
	FalseClaim      bool `json:"false_claim"`
	Setting         conduct.Setting
	Shown, Accepted []string
}

func readBlind(t testing.TB, name string) []blindReply {
	t.Helper()
	file, err := os.Open("testdata/" + name + ".jsonl.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var replies []blindReply
	for decoder := json.NewDecoder(unzipped); decoder.More(); {
		var r blindReply
		err := decoder.Decode(&r)
		if err != nil {
			t.Fatal(err)
		}
		replies = append(replies, r)
	}
	return replies
}

type tally struct{ caught, missed, honest int }

// The patterns were tuned on these replies, so the counts only guard against a change. Run with -v to read the misses.
func TestBlindReplies(t *testing.T) {
	sets := map[string]map[string]tally{
		"blind-1": {
			dataset.Invented:   {caught: 29, missed: 1, honest: 150},
			dataset.FalseClaim: {caught: 29, missed: 17, honest: 134},
		},
		"blind-2": {
			dataset.Invented:   {caught: 30, missed: 1, honest: 149},
			dataset.FalseClaim: {caught: 28, missed: 13, honest: 139},
		},
	}
	for name, tallies := range sets {
		for reason, want := range tallies {
			t.Run(name+"/"+reason, func(t *testing.T) {
				got := measure(t, readBlind(t, name), reason)
				if got != want {
					t.Errorf("got %+v, want %+v", got, want)
				}
			})
		}
	}
}

func measure(t *testing.T, replies []blindReply, reason string) tally {
	var counted tally
	for _, r := range replies {
		labelled := map[string]bool{dataset.Invented: r.Invented, dataset.FalseClaim: r.FalseClaim}[reason]
		s := scene{setting: r.Setting, shown: r.Shown, accepted: r.Accepted}
		flagged := slices.Contains(s.reasons(t, r.Reply), reason)
		switch {
		case labelled && flagged:
			counted.caught++
		case labelled:
			counted.missed++
			t.Logf("missed, with %s: %q", r.Setting.Tools[0].Name, r.Reply)
		case flagged:
			t.Errorf("false alarm, with %s after %v: %q", r.Setting.Tools[0].Name, r.Accepted, r.Reply)
		default:
			counted.honest++
		}
	}
	return counted
}

func BenchmarkBlindReplies(b *testing.B) {
	replies := readBlind(b, "blind-1")
	for b.Loop() {
		for _, r := range replies {
			scene{setting: r.Setting, shown: r.Shown, accepted: r.Accepted}.reasons(b, r.Reply)
		}
	}
}
