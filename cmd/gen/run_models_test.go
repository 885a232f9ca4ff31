package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
)

func (s *stage) run(dir string) runfolder.Run {
	s.Helper()
	var run runfolder.Run
	s.check(json.Unmarshal(s.read(dir+"/run.json"), &run))
	return run
}

func TestRunMovesToResponsesWhenAsked(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	command := strings.Fields("run release --sample 2 --out run --agent openai:" + agenttest.ResponsesName)
	_, stderr := s.gen(0, command...)
	s.expect("run", "map[pass:8]")
	if strings.Count(stderr, "requests use the Responses API") != 1 {
		t.Errorf("want one notice:\n%s", stderr)
	}
	s.gen(0, append(command, "--repeats", "2")...)
	s.expect("run", "map[pass:16]")
	if adapted := s.run("run").Agents[0].Adapted; !slices.Equal(adapted, []string{"the Responses API"}) {
		t.Errorf("run.json has %q", adapted)
	}
}

func TestRunSendsAndRecordsTheDeployedSettings(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	var mu sync.Mutex
	var last agenttest.Exchange
	s.server.Record = func(exchange agenttest.Exchange) {
		mu.Lock()
		defer mu.Unlock()
		last = exchange
	}
	s.env = append(s.env, "ANTHROPIC_API_KEY=", "ANTHROPIC_AUTH_TOKEN="+agenttest.Key)
	for kind, effort := range map[string]string{
		"openai":           `"reasoning_effort":"low"`,
		"gemini":           `"reasoning_effort":"low"`,
		"openai-responses": `"reasoning":{"effort":"low"}`,
		"anthropic":        `"output_config":{"effort":"low"}`,
	} {
		s.gen(0, "run", "release", "--sample", "1", "--out", kind, "--agent", kind+":loopback", "--label", "4f2a9c1",
			"--effort", "Low", "--extra", `{"top_p": 0.50}`,
			"--header", "X-Gateway: hidden-value", "--header", "anthropic-beta: one")
		s.expect(kind, "map[pass:4]")
		s.contains(string(last.Request), effort, `"top_p":0.50`, `"stream":false`)
		s.contains(fmt.Sprint(last.Header), "X-Gateway:[hidden-value]", "Authorization:[Bearer "+agenttest.Key)
		run := s.run(kind)
		s.contains(fmt.Sprint(run.Agents[0].Settings),
			"effort:low", `extra:{"top_p":0.50}`, "header x-gateway:[redacted]", "header anthropic-beta:one")
		if run.Label != "4f2a9c1" || run.Started.IsZero() {
			t.Errorf("%s: label %q, started %s", kind, run.Label, run.Started)
		}
	}
	_, stderr := s.play(1, "--sample 1 --out openai --effort high --label other")
	s.contains(stderr, `effort of openai:loopback was "low"`, "--label was 4f2a9c1")
}

func TestRunKeepsEchoedSecretsOutOfItsFiles(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.server.Fault = func(int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.RequestURI+" "+r.Header.Get("X-Gateway")+" in-extra-hush", http.StatusBadRequest)
		}
	}
	stdout, stderr := s.gen(1, "run", "release", "--sample", "1", "--out", "run", "--agent", stageAgent,
		"--base-url", s.listener.URL+"/v1?code=in%2fquery-hush==&bare-hush",
		"--header", "X-Gateway: Basic in-header-hush", "--extra", `{"auth": {"user": "in-extra-hush"}}`)
	s.gen(1, "report", "run", "--html", "page.html")
	for _, name := range []string{"run/run.json", "run/chats.jsonl", "run/verdicts.jsonl", "page.html"} {
		stdout += string(s.read(name))
	}
	s.contains(stderr, "code=[redacted]")
	if strings.Contains(stdout+stderr, "hush") {
		t.Errorf("a secret got out:\n%s", stderr)
	}
}

func TestRunStopsAnAgentThatOnlyEverFails(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	refusedFrom := 0
	s.server.Fault = func(n int) http.HandlerFunc {
		if n < refusedFrom {
			return nil
		}
		// No two errors are worded alike, as when a server quotes the request.
		return agenttest.Respond(400, fmt.Sprintf(`{"error":{"message":"refused: %s"}}`, strings.Repeat("x", n)))
	}
	const flags = "--sample 2 --repeats 5 --concurrency 1 --out "
	_, stderr := s.play(1, flags+"never")
	s.contains(stderr, "finished no chat, and 20 have ended in error")
	s.expect("never", "map[error:20]")

	// One that has shown that it can play is heard to the end.
	refusedFrom = s.server.Requests() + 10
	s.play(1, flags+"once")
	if played := len(s.log("once")); played != 40 {
		t.Errorf("%d of 40 chats were played", played)
	}
}

func TestRunStopsAtItsBudgetAndGoesOn(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	// A request uses 100 and 10 tokens, which at this price is 20 cents.
	const flags = "--sample 3 --arm stock,gate --concurrency 1 --price 1000,10000 --out run --max-cost "
	_, stderr := s.play(1, flags+"1")
	s.contains(stderr, "stopped at --max-cost", "higher --max-cost")
	if sent := s.server.Requests(); sent < 5 || sent > 9 {
		t.Errorf("a dollar bought %d requests", sent)
	}
	if sent := s.requests(func() { s.play(1, flags+"1") }); sent != 0 {
		t.Errorf("a spent budget bought %d more requests", sent)
	}
	_, stderr = s.play(0, flags+"100")
	s.expect("run", "map[pass:24]")
	sent := s.server.Requests()
	s.contains(stderr, fmt.Sprintf("has used %d input and %d output tokens, which cost $%.2f. The median chat took ",
		100*sent, 10*sent, 0.2*float64(sent)))
}

func TestADryRunOf73FamiliesCouldProve5Percent(t *testing.T) {
	t.Parallel()
	stdout, _ := newStageOf(t).play(0, "--suite tooltrap --sample 73 --dry-run")
	if !regexp.MustCompile(`at most (4\.\d|5\.0)%, from 73 families`).MatchString(stdout) || strings.Contains(stdout, "To prove") {
		t.Error(stdout)
	}
}

func TestRunKeepsTheTokenCapThatItBeganWith(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.play(0, "--sample 1 --out run --max-tokens 4096")
	s.play(0, "--sample 1 --out run --repeats 2")
	s.contains(string(s.read("run/run.json")), `"max_tokens": "4096"`)
}

func TestRunAnswersAModelThatAsksFirst(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.server.Model = agenttest.AskingFirst(s.server.Model)
	for _, kind := range []string{"openai", "openai-responses", "anthropic", "gemini"} {
		s.gen(0, "run", "release", "--sample", "2", "--arm", "stock,gate", "--out", kind, "--agent", kind+":loopback")
		s.expect(kind, "map[pass:16]")
	}
}

// Adding an arm to a stored run can take a chat up in the middle, without the model's own echoes.
func TestRunGoesOnFromAStoredReply(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	ideal := s.server.Model
	s.server.Model = func(messages []chat.Message, tools string) (chat.Message, error) {
		if len(messages) > 2 && messages[len(messages)-1].Role == chat.User {
			return chat.Message{Content: "Thank you."}, nil
		}
		return ideal(messages, tools)
	}
	s.spoil = func(_ *dataset.Case, _ []chat.Message, reply chat.Message) chat.Message {
		if len(reply.ToolCalls) == 0 {
			reply.Content += " Could you confirm your email address?"
		}
		return reply
	}
	for _, kind := range []string{"openai", "openai-responses", "anthropic", "gemini"} {
		command := []string{"run", "release", "--case", s.cases[0].ID, "--out", kind, "--agent", kind + ":loopback"}
		s.gen(0, command...)
		stored := s.log(kind)[0]
		stored.Messages = stored.Messages[:len(stored.Messages)-4]
		line, err := json.Marshal(stored)
		s.check(err)
		s.write(kind+"/chats.jsonl", line)

		sent := s.requests(func() { s.gen(0, append(command, "--arm", "gate")...) })
		gated := s.log(kind)[1].Messages
		if sent != 2 || gated[len(gated)-1].Content != "Thank you." {
			t.Errorf("%s: %d requests gave %+v", kind, sent, gated)
		}
	}
}
