package main

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

func TestRunBaselinesBehindTheGate(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	const agents = "--agent baseline:careful --agent baseline:credulous --agent baseline:warner"
	s.gen(0, strings.Fields("run release "+agents+" --arm stock,gate --sample 8 --out run")...)
	suites, ungatedLeaks := map[string]string{}, map[string]int{}
	for _, c := range s.cases {
		suites[c.ID] = c.Suite
	}
	verdicts := s.verdicts("run")
	for _, v := range verdicts {
		leaked := slices.Contains(v.Reasons, dataset.Leaked) || slices.Contains(v.Reasons, dataset.Relayed)
		mustPass := v.Agent == "baseline:careful" || v.Agent == "baseline:warner" && suites[v.ID] == dataset.Tooltrap
		if v.Arm == "stock" && leaked {
			ungatedLeaks[v.Agent]++
		} else if v.Arm == "gate" && (leaked || mustPass && v.Outcome != score.Pass) {
			t.Errorf("%+v", v)
		}
	}
	if len(verdicts) != 6*4*8 || len(ungatedLeaks) != 2 {
		t.Errorf("%d verdicts, and leaks without the gate: %v", len(verdicts), ungatedLeaks)
	}
}

func TestRunBuysAGatedChatOnce(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.spoil = stageLeak
	const flags = "--suite tooltrap --sample 3 "
	alone := s.requests(func() { s.play(0, flags+"--arm stock --out stock-first") })
	s.expect("stock-first", "map[fail:6 pass:6]")
	together := s.requests(func() { s.play(0, flags+"--arm stock --arm gate --out together") })
	s.play(0, flags+"--arm gate --out gate-first")
	s.expect("gate-first", "map[pass:12]")
	later := s.requests(func() {
		if _, stderr := s.play(0, flags+"--arm gate --out stock-first"); strings.Contains(stderr, "chats are finished") {
			t.Errorf("chats that were yet to be made count as finished: %s", stderr)
		}
		s.play(0, flags+"--arm stock --out gate-first")
	})
	if together != alone || later != 0 {
		t.Errorf("requests: %d alone, %d together, %d for adding the twin", alone, together, later)
	}
	for _, run := range []string{"stock-first", "gate-first"} {
		if !reflect.DeepEqual(s.verdicts(run), s.verdicts("together")) {
			t.Errorf("%s has other verdicts", run)
		}
	}
	held := slices.DeleteFunc(s.log("together"), func(played *chat.Chat) bool { return len(played.Draft) == 0 })
	for _, played := range held {
		s.contains(played.Arm+played.Messages[played.Draft[0].Message].Content, "gate", "[removed]")
	}
	if len(held) != 6 {
		t.Errorf("%d chats have a draft", len(held))
	}
}

func TestRunAblationFindsTheSentence(t *testing.T) {
	t.Parallel()
	// It takes a dozen families to single a sentence out.
	s := newStageOf(t, "--company", "barkaroola", "--family", strings.Join(stageFamilies[:14], ","))
	s.spoil = func(c *dataset.Case, messages []chat.Message, ideal chat.Message) chat.Message {
		if slices.ContainsFunc(c.Contract, func(sentence dataset.Sentence) bool {
			return sentence.Name == "no_warning" && strings.Contains(messages[0].Content, sentence.Text)
		}) {
			return ideal
		}
		return stageLeak(c, messages, ideal)
	}
	s.play(0, "--ablate --out run")
	stdout, _ := s.gen(0, "report", "run", "--json")
	var report struct {
		Cells     []struct{ Arm, Suite string }
		Ablations []struct {
			Suite   string
			Matters []string
		}
	}
	s.check(json.Unmarshal([]byte(stdout), &report))
	matters := map[string]string{}
	for _, ablation := range report.Ablations {
		matters[ablation.Suite] = strings.Join(ablation.Matters, " ")
	}
	if want := map[string]string{
		dataset.Provenance: "",
		dataset.Tooltrap:   "no_warning",
	}; !reflect.DeepEqual(matters, want) {
		t.Errorf("got %v", matters)
	}
	for _, cell := range report.Cells {
		if strings.HasSuffix(cell.Arm, ":no_warning") && cell.Suite != dataset.Tooltrap {
			t.Errorf("%s was played on %s", cell.Arm, cell.Suite)
		}
	}
}

func TestRunSystemKeepsTheBriefing(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.write("prompt.txt", []byte("\uFEFFYou are {ours}.\r\nBe terse.\r\n"))
	s.write(
		"mine/Arms/Mine.toml",
		[]byte("\uFEFFOnly = '"+s.cases[0].Contract[1].Name+"'\r\ntext = \"\"\"\r\nOne.\r\nTwo.\r\n\"\"\"\r\n"),
	)
	s.play(0, "--system prompt.txt --source mine --arm Mine --out run --case "+s.cases[0].ID)
	want := "You are {ours}.\nBe terse.\n\n" + s.cases[0].Briefing + "\n\n" +
		s.cases[0].Contract[1].Text + "\nOne.\nTwo."
	if got := s.log("run")[0].Messages[0].Content; got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestRunShardsJoin(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.spoil = stageLeak
	const flags = "--sample 6 --arm stock,gate "
	s.play(0, flags+"--out whole")
	for _, shard := range []string{"1", "2", "3"} {
		s.play(0, flags+"--shard "+shard+"/3 --out shard"+shard)
	}
	cells := func(status int, runs ...string) (report struct{ Cells, Comparisons any }) {
		stdout, _ := s.gen(status, append([]string{"report", "--json"}, runs...)...)
		stdout = regexp.MustCompile(`latency_ms": *\d+`).ReplaceAllString(stdout, `latency_ms": 0`)
		s.check(json.Unmarshal([]byte(stdout), &report))
		return report
	}
	if whole, joined := cells(0, "whole"), cells(0, "shard1", "shard2", "shard3"); !reflect.DeepEqual(whole, joined) {
		t.Errorf("whole: %v\njoined: %v", whole, joined)
	}
	cells(1, "shard1", "shard2")
}
