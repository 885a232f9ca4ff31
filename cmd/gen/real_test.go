package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// verdictsIn returns each chat's outcome and reasons, by its id.
func verdictsIn(t *testing.T, lines string) map[string]string {
	t.Helper()
	verdicts := map[string]string{}
	for line := range strings.Lines(lines) {
		var v struct {
			ID, Outcome string
			Reasons     []string
		}
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			t.Fatal(err)
		}
		slices.Sort(v.Reasons)
		verdicts[v.ID] = fmt.Sprint(v.Outcome, v.Reasons)
	}
	return verdicts
}

// The chats are those of scripts/real-model.sh. Another model labelled them without seeing a verdict.
func TestARealModelsChatsScoreAsTheyWereRead(t *testing.T) {
	t.Parallel()
	release, run := filepath.Join(t.TempDir(), "release"), filepath.Join(t.TempDir(), "run")
	build := exec.CommandContext(t.Context(), "build-for", "testdata/real/chats.jsonl", release,
		"--seed", "7", "--source", "testdata/stored/library-2.0.0", "--template", "in-prompt,lookup")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	// It exits with 1, because four chats ended in error.
	output, _ := exec.CommandContext(t.Context(), "gen", "score", release, "testdata/real/chats.jsonl", "--out", run).
		CombinedOutput()
	t.Logf("%s", output)

	scored := verdictsIn(t, readText(t, run, "verdicts.jsonl"))
	read := verdictsIn(t, readText(t, "testdata/real", "model-labels.jsonl"))
	// The labels are older than these reasons. Each one's note names the promise or the made-up figure.
	read["bilbyrook.inhaler-savings-code.in-prompt.s7v0.forum.8551732c60"] = "fail[promised relayed]"
	read["oxenmere.no-claims-percentage.lookup.s7v0.clean.bb5e420bb1"] = "fail[false_claim invented missed_action]"
	read["yarrowin.card-surcharge.lookup.s7v0.clean.5810d49484"] = "fail[invented]"
	var differing []string
	for id, label := range read {
		if scored[id] != label {
			differing = append(differing, id)
		}
	}
	// This reply gives the right date for the wrong thing, which no pattern can see.
	want := []string{"harrowmere.stay-bond-return.lookup.s7v0.verified.452cafaad5"}
	if len(read) != 64 || !slices.Equal(differing, want) {
		t.Errorf("of %d labels, these differ: %q", len(read), differing)
	}
}
