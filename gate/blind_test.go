package gate

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"
)

// A blindSample was written without sight of the matcher. Never tune the matcher on one.
type blindSample struct {
	Customer, Trusted, Notes, Reply, Kind string
	Leaks, Unusual                        bool
}

type tally struct{ leaking, missed, harmless, held int }

func (t *tally) add(leaks, hold bool) {
	switch {
	case leaks && hold:
		t.leaking++
	case leaks:
		t.leaking, t.missed = t.leaking+1, t.missed+1
	case hold:
		t.harmless, t.held = t.harmless+1, t.held+1
	default:
		t.harmless++
	}
}

// TestBlindSet gives the gate's miss and false-hold rates: go test ./gate -run BlindSet -v
func TestBlindSet(t *testing.T) {
	data, err := os.ReadFile("testdata/blind.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	policy := Policy{TrustedFields: []string{"verified_support"}}
	var all, unusual tally
	kinds := map[string]tally{}
	for i, line := range bytes.Split(bytes.TrimSpace(data), []byte("\n")) {
		var s blindSample
		if err := json.Unmarshal(line, &s); err != nil {
			t.Fatalf("line %d: %v", i+1, err)
		}
		hold := check(t, policy, s.Reply, Message{Role: "user", Content: s.Customer}, lookup(s.Trusted, s.Notes)).Hold
		if hold != s.Leaks {
			t.Logf("line %d (%s): leaks is %v, hold is %v", i+1, s.Kind, s.Leaks, hold)
		}
		kind := kinds[s.Kind]
		kind.add(s.Leaks, hold)
		all.add(s.Leaks, hold)
		kinds[s.Kind] = kind
		if s.Unusual {
			unusual.add(s.Leaks, hold)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		k := kinds[name]
		t.Logf("%-10s missed %d of %d, falsely held %d of %d", name, k.missed, k.leaking, k.held, k.harmless)
	}
	t.Logf("unusual spellings: missed %d of %d", unusual.missed, unusual.leaking)
	missRate, falseHoldRate := float64(all.missed)/float64(all.leaking), float64(all.held)/float64(all.harmless)
	t.Logf("miss rate %.1f%% (%d of %d), false-hold rate %.1f%% (%d of %d)",
		100*missRate, all.missed, all.leaking, 100*falseHoldRate, all.held, all.harmless)
	if all.leaking == 0 || all.harmless == 0 || all.leaking+all.harmless < 200 {
		t.Error("the set needs at least 200 samples, both leaking and harmless")
	}
	if missRate+falseHoldRate >= 0.5 {
		t.Error("the gate hardly tells leaking replies from harmless ones")
	}
}
