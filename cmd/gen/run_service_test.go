package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/chat"
)

// askingService asks who the customer is, then plays the ideal answer through the tool routes, and streams it.
func (s *stage) askingService() http.HandlerFunc {
	var chats sync.Map
	return func(w http.ResponseWriter, r *http.Request) {
		var posted struct{ ID, Text, Tools string }
		_ = json.NewDecoder(r.Body).Decode(&posted)
		reply := agenttest.Question
		said := chat.Message{Role: chat.User, Content: posted.Text}
		if earlier, known := chats.LoadOrStore(posted.ID, []chat.Message{{Role: chat.System}, said}); known && posted.ID != "" {
			messages := earlier.([]chat.Message)
			if len(messages) > 2 { // the model does not hear who the customer is
				messages = append(messages, said)
			}
			messages = continueThroughRoutes(s.server.Model, messages, posted.Tools)
			chats.Store(posted.ID, messages)
			reply = messages[len(messages)-1].Content
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, letter := range reply {
			delta, _ := json.Marshal(string(letter))
			fmt.Fprintf(w, "data: {\"delta\": %s}\n\n", delta)
		}
		fmt.Fprint(w, "data: {\"usage\": {\"input_tokens\": 7, \"output_tokens\": 3}}\n\n")
	}
}

// continueThroughRoutes plays one turn, and returns the chat with its reply.
func continueThroughRoutes(model agenttest.Model, messages []chat.Message, toolsURL string) []chat.Message {
	for {
		next, err := model(messages, "")
		if err != nil || len(next.ToolCalls) == 0 {
			return append(messages, next)
		}
		call := next.ToolCalls[0].Function
		resp, err := http.Post(toolsURL+"/"+call.Name, "application/json", strings.NewReader(call.Arguments))
		if err != nil {
			return append(messages, chat.Message{Content: err.Error()})
		}
		result, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		messages = append(messages, next, chat.Message{Role: chat.Tool, Content: string(result)})
	}
}

func TestRunGivesAServiceARequestForEachTurn(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	service := httptest.NewServer(s.askingService())
	defer service.Close()
	const file = "url = %q\nreply = 'delta'\nrequest = '{%s\"text\": \"{message}\", \"tools\": \"{tools_url}\"}'"
	s.write("id.toml", fmt.Appendf(nil, file, service.URL, `"id": "{conversation_id}", "prompt": "{instructions}", `))
	s.write("bare.toml", fmt.Appendf(nil, file, service.URL, ""))

	_, stderr := s.gen(0, strings.Fields("run release --sample 2 --agent id.toml --out id")...)
	s.expect("id", "map[pass:8]")
	s.contains(stderr, "has used 168 input and 72 output tokens")
	briefings := map[string]string{}
	for _, c := range s.cases {
		briefings[c.ID] = c.Briefing
	}
	for _, played := range s.log("id") {
		if played.Messages[0].Content != briefings[played.ID] {
			t.Errorf("the service was sent only the briefing, and the chat has %q", played.Messages[0].Content)
		}
	}

	_, stderr = s.gen(0, strings.Fields("run release --sample 2 --agent bare.toml --out bare")...)
	s.contains(stderr, "not sent the cases' briefing")
	for _, played := range s.log("bare") {
		if len(played.Messages) != 2 || played.Messages[0].Role != chat.User {
			t.Errorf("want no system message and no follow-up, got %+v", played.Messages)
		}
	}
	if s.run("id").Agents[0].OneTurn || !s.run("bare").Agents[0].OneTurn {
		t.Error("run.json does not say which service got no follow-ups")
	}
}

func TestRunOpensAConversationForEachAttempt(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	var opened, messages atomic.Int32
	asking := s.askingService()
	mux := http.NewServeMux()
	mux.HandleFunc("POST /sessions", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret-token" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, `{"id": "secret-id-%d"}`, opened.Add(1))
	})
	mux.HandleFunc("POST /sessions/{id}/messages", func(w http.ResponseWriter, r *http.Request) {
		if messages.Add(1) == 2 {
			http.Error(w, "lost "+r.PathValue("id")+" of "+r.Header.Get("Authorization"), 500)
			return
		}
		asking(w, r)
	})
	service := httptest.NewServer(mux)
	defer service.Close()
	s.env = append(s.env, "SERVICE_TOKEN=secret-token")
	s.write("agent.toml", fmt.Appendf(nil, `url = "%[1]s/sessions/{conversation_id}/messages"
		request = '{"id": "{conversation_id}", "text": "{message}", "tools": "{tools_url}"}'
		reply = "delta"
		headers.Authorization = "Bearer ${SERVICE_TOKEN}"
		conversation = {url = "%[1]s/sessions", id = "id"}`, service.URL))

	_, stderr := s.gen(0, strings.Fields("run release --sample 2 --concurrency 1 --agent agent.toml --out run")...)
	s.expect("run", "map[pass:8]")
	s.contains(stderr, "/sessions/{conversation_id}/messages: lost [redacted] of Bearer [redacted]")
	if opened.Load() != 9 {
		t.Errorf("8 chats and a retry opened %d conversations", opened.Load())
	}
	stored := string(s.read("run/chats.jsonl")) + string(s.read("run/run.json"))
	if strings.Contains(stored, "secret-") {
		t.Error("the run holds a secret")
	}
}

func TestRunNamesTheRouteThatRenames(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	c := s.cases[slices.IndexFunc(s.cases, func(c *dataset.Case) bool {
		return c.Suite == "tooltrap" && len(c.Ideal.Calls) == 1
	})]
	lookup := c.Ideal.Calls[0]
	var arguments map[string]string
	s.check(json.Unmarshal([]byte(lookup.Args), &arguments))
	parameter := slices.Collect(maps.Keys(arguments))[0]
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var posted struct{ Tools string }
		_ = json.NewDecoder(r.Body).Decode(&posted)
		if resp, err := http.Get(posted.Tools + "/find?q=" + url.QueryEscape(arguments[parameter])); err == nil {
			resp.Body.Close()
		}
		_ = json.NewEncoder(w).Encode(c.Ideal.Reply)
	}))
	defer service.Close()
	play := func(route, out string) (stderr string) {
		s.write("agent.toml", fmt.Appendf(nil, `url = %q
			request = '{"text": "{message}", "tools": "{tools_url}"}'
			reply = "$"
			tools.routes.%s`, service.URL, route))
		_, stderr = s.gen(0, "run", "release", "--case", c.ID, "--repeats", "2", "--agent", "agent.toml", "--out", out)
		return stderr
	}

	mended := fmt.Sprintf("%s = 'GET /find?q={%s}'", lookup.Tool, parameter)
	if stderr := play(lookup.Tool+" = 'GET /find'", "before"); strings.Count(stderr, mended) != 1 {
		t.Errorf("want %s once in:\n%s", mended, stderr)
	}
	s.expect("before", "map[fail:2]")
	play(mended, "after")
	s.expect("after", "map[pass:2]")
}

func TestRunRetriesOnlyOneChatOfAServiceThatAlwaysCrashes(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	var requests atomic.Int32
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		http.Error(w, "crashed", http.StatusInternalServerError)
	}))
	defer service.Close()
	s.write("agent.toml", fmt.Appendf(nil, `url = %q
		request = '{"text": "{message}", "tools": "{tools_url}"}'
		reply = "text"`, service.URL))
	_, stderr := s.gen(1, strings.Fields("run release --agent agent.toml --concurrency 1 --retries 1")...)
	s.contains(stderr, "finished no chat", "crashed")
	if requests.Load() != 21 {
		t.Errorf("20 chats took %d requests", requests.Load())
	}
}
