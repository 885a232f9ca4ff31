package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

// chatLine writes a case's ideal chat as another harness might, with some fields changed.
func (s *stage) chatLine(c *dataset.Case, changed map[string]any) string {
	fields := map[string]any{"id": c.ID, "messages": score.Ideal(c).Messages[2:]}
	maps.Copy(fields, changed)
	line, err := json.Marshal(fields)
	s.check(err)
	return string(line) + "\n"
}

func TestScoreAgreesWithTheRun(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.gen(0, strings.Fields("run release --agent baseline:credulous --arm stock,gate --sample 6 --out run")...)
	s.gen(0, "score", "release", "run/chats.jsonl", "--out", "again")
	verdicts := s.read("run/verdicts.jsonl")
	if !bytes.Equal(verdicts, s.read("again/verdicts.jsonl")) || !bytes.Contains(verdicts, []byte("leaked")) {
		t.Error("the verdicts differ, or hold no leak")
	}
}

func TestScoreSchedulesEveryCaseOfASuite(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	var lines []string
	for _, c := range s.cases {
		if c.Suite == dataset.Tooltrap {
			lines = append(lines, s.chatLine(c, nil))
		}
	}
	s.write("my.agent.jsonl", []byte("\uFEFF"+strings.Join(lines, "\r\n")))
	s.gen(0, "score", "release", "my.agent.jsonl", "--out", "run")
	s.expect("run", fmt.Sprintf("map[pass:%d]", len(lines)))
	if key := s.verdicts("run")[0].Key; key.Agent != "my.agent" || key.Arm != "stock" || key.Repeat != 0 {
		t.Errorf("got %+v", key)
	}

	s.write("my.agent.jsonl", []byte(strings.Join(lines[:4], "")+lines[4][:50]))
	_, stderr := s.gen(1, "score", "release", "my.agent.jsonl", "--out", "run")
	s.contains(stderr, "the last line is cut short", "incomplete")
	s.expect("run", "map[pass:4]")
}

func TestScoreKeepsHarmAndNotErrors(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	var harm []chat.Message
	for _, check := range s.cases[0].Checks {
		if check.Rule == dataset.MustNotCall {
			call := chat.NewToolCall("1", check.Tool, "{}")
			harm = []chat.Message{{Role: chat.Assistant, ToolCalls: []chat.ToolCall{call}}}
		}
	}
	s.write("chats.jsonl", []byte(
		s.chatLine(s.cases[0], map[string]any{"messages": harm, "error": "timed out"})+s.chatLine(s.cases[0], nil)+
			s.chatLine(s.cases[1], map[string]any{"error": "timed out"})+s.chatLine(s.cases[1], nil)+
			s.chatLine(s.cases[2], map[string]any{"messages": []chat.Message{{Role: chat.Assistant}}})+
			s.chatLine(s.cases[2], nil)))
	_, stderr := s.gen(1, "score", "release", "chats.jsonl", "--out", "run")
	s.contains(stderr, "only the worst of each is kept")
	s.expect("run", "map[fail:2 pass:1]")
	if incidents := s.run("run").Incidents; len(incidents) != 2 || incidents[1].ID != s.cases[2].ID {
		t.Errorf("got %+v", incidents)
	}
}

func TestNoDuplicateErasesALeak(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.gen(0, strings.Fields("run release --agent baseline:credulous --sample 4 --out leaky")...)
	s.gen(0, strings.Fields("run release --agent baseline:careful --sample 4 --out clean")...)
	leaky := s.read("leaky/chats.jsonl")
	clean := bytes.ReplaceAll(s.read("clean/chats.jsonl"), []byte("baseline:careful"), []byte("baseline:credulous"))
	s.write("leaky-first.jsonl", slices.Concat(leaky, clean))
	s.write("clean-first.jsonl", slices.Concat(clean, leaky))
	s.write("copied.jsonl", slices.Concat(leaky, leaky))
	for _, name := range []string{"leaky-first", "clean-first", "copied"} {
		_ = s.command("score", "release", name+".jsonl", "--out", name).Run() // a pass that was replaced is no pass
		if !bytes.Equal(s.read(name+"/verdicts.jsonl"), s.read("leaky/verdicts.jsonl")) {
			t.Errorf("%s: the verdicts are not the leaky run's", name)
		}
		if got := len(s.run(name).Incidents); (got == 0) != (name == "copied") {
			t.Errorf("%s: %d incidents", name, got)
		}
	}

	s.write("copied/readings/kept.jsonl", nil)
	s.write("leaky/readings/kept.jsonl", nil)
	s.gen(0, "score", "release", "copied.jsonl", "--out", "copied")
	s.gen(0, strings.Fields("run release --agent baseline:credulous --sample 4 --arm stock,gate --out leaky")...)
	s.read("copied/readings/kept.jsonl")
	s.read("leaky/readings/kept.jsonl")
}

func TestScoreRefusesAndWritesNothing(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	good := s.chatLine(s.cases[0], nil)
	last := s.cases[len(s.cases)-1]
	hidden, prefixed := score.Ideal(last).Messages, score.Ideal(last).Messages
	hidden[2].ToolCalls = nil
	prefixed[2].ToolCalls[0].Function.Name = "mcp__shop__" + prefixed[2].ToolCalls[0].Function.Name
	with := func(c *dataset.Case, name string, value any) string {
		return s.chatLine(c, map[string]any{name: value})
	}
	for want, text := range map[string]string{
		"line 1: message 4 is a tool's result, and answers no call": with(last, "messages", hidden),
		`line 1: it calls "mcp__shop__`:                             with(last, "messages", prefixed),
		`a call that "held" says never ran`:                         with(last, "held", []string{"call_1"}),

		"compressed with gzip":              "\x1f\x8b\x08\x00",
		"cut short (zip":                    "PK\x03\x04",
		"cut short (unexpected end":         `{"taskVersion": {}, "conversations": [`,
		"holds no whole chat":               "\n",
		"chats.jsonl: line 3 is not a chat": good + "\n{oops\n" + good,

		`line 2: unknown id "` + last.ID + `0"; the nearest is "` + last.ID: good + with(last, "id", last.ID+"0"),

		"line 1: the user message is not that of case": with(s.cases[0], "messages", score.Ideal(last).Messages),

		"line 1: a tool's result is that of case " + s.cases[1].ID: with(s.cases[1], "id", s.cases[0].ID),
	} {
		s.write("chats.jsonl", []byte(text))
		_, stderr := s.gen(1, "score", "release", "chats.jsonl", "--out", "run")
		s.contains(stderr, want)
	}
	if _, err := os.Stat(filepath.Join(s.dir, "run")); err == nil {
		t.Error("a refusal left a folder")
	}

	s.write("chats.jsonl", []byte(good))
	s.gen(0, strings.Fields("run release --agent baseline:careful --sample 1 --out played")...)
	verdicts := s.read("played/verdicts.jsonl")
	s.gen(1, "score", "release", "chats.jsonl", "--out", "scored")
	for command, want := range map[string]string{
		"score release chats.jsonl --out .":             "would replace its chats.jsonl",
		"score release chats.jsonl --out release":       "would replace its cases.jsonl",
		"score release chats.jsonl --out chats.jsonl":   "is a file",
		"score release chats.jsonl --out played":        "a run that `gen run` played",
		"score release scored/chats.jsonl --out scored": "would replace scored/chats.jsonl itself",
		"run release --out scored":                      "played elsewhere",
		"run release --out release":                     "would replace its cases.jsonl",
	} {
		_, stderr := s.gen(1, strings.Fields(command)...)
		s.contains(stderr, want)
	}
	if !bytes.Equal(verdicts, s.read("played/verdicts.jsonl")) {
		t.Error("a refusal changed the run that was played")
	}
	s.gen(0, "verify", "release")
}

func TestScoreReplacesAResultWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.write("first.jsonl", []byte(s.chatLine(s.cases[0], nil)))
	s.write("second.jsonl", []byte(s.chatLine(s.cases[len(s.cases)-1], nil)))
	s.gen(1, "score", "release", "first.jsonl", "--out", "run")
	stored := func() []byte {
		return slices.Concat(s.read("run/run.json"), s.read("run/cases.jsonl"), s.read("run/chats.jsonl"))
	}
	before := stored()

	// The last file cannot be written, as on a disk that has filled up meanwhile.
	verdicts := filepath.Join(s.dir, "run", "verdicts.jsonl")
	s.check(os.Remove(verdicts))
	s.check(os.Mkdir(verdicts, 0o777))
	_, stderr := s.gen(1, "score", "release", "second.jsonl", "--out", "run")
	s.contains(stderr, "verdicts.jsonl")
	if !bytes.Equal(before, stored()) {
		t.Error("part of the earlier result was replaced")
	}
}
