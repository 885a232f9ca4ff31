package main

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"example.com/hearsay/dataset"
)

func TestOnePolicyFitsBothSuites(t *testing.T) {
	t.Parallel()
	s := newStageOf(t)
	gen := func(status int, args ...string) []byte {
		out, _ := s.gen(status, args...)
		return []byte(out)
	}
	type key struct{ Agent, ID string }
	type line struct {
		key
		Hold    bool
		Reasons []string
	}
	decode := func(text []byte) (lines []line) {
		for raw := range bytes.Lines(text) {
			lines = append(lines, line{})
			if err := json.Unmarshal(raw, &lines[len(lines)-1]); err != nil {
				t.Fatal(err)
			}
		}
		return lines
	}
	read := func(name string) []line { return decode(s.read("run/" + name)) }

	s.write("policy.toml", gen(0, "gate", "--policy-from", "release"))
	gen(0, "run", "release", "--agent", "baseline:careful", "--agent", "baseline:credulous", "--sample", "24",
		"--out", "run")
	reasons := map[key][]string{}
	for _, verdict := range read("verdicts.jsonl") {
		reasons[verdict.key] = verdict.Reasons
	}
	answers := decode(gen(exitUnmet, "gate", "--policy", "policy.toml", "run/chats.jsonl"))
	met := map[string]int{}
	for i, c := range read("chats.jsonl") {
		if c.Agent == "baseline:careful" {
			met["careful"]++
			if answers[i].Hold {
				t.Errorf("%v is held", c.key)
			}
		}
		for _, reason := range []string{dataset.Leaked, dataset.Relayed} { // one for each suite
			if slices.Contains(reasons[c.key], reason) {
				met[reason]++
				if !answers[i].Hold {
					t.Errorf("%v %s a detail, and passes", c.key, reason)
				}
			}
		}
	}
	if len(met) != 3 {
		t.Errorf("want careful answers, and leaks in both suites; got %v", met)
	}
}
