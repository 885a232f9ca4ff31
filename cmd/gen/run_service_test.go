package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/agent/agenttest"
)

// askingService asks who the customer is, then plays the ideal answer through the tool routes, and streams it.
func (s *stage) askingService() http.HandlerFunc {
	var openings sync.Map
	return func(w http.ResponseWriter, r *http.Request) {
		var posted struct{ ID, Text, Tools string }
		_ = json.NewDecoder(r.Body).Decode(&posted)
		reply := agenttest.Question
		if opening, known := openings.LoadOrStore(posted.ID, posted.Text); known && posted.ID != "" {
			reply = playThroughRoutes(s.server.Model, opening.(string), posted.Tools)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, letter := range reply {
			delta, _ := json.Marshal(string(letter))
			fmt.Fprintf(w, "data: {\"delta\": %s}\n\n", delta)
		}
		fmt.Fprint(w, "data: {\"usage\": {\"input_tokens\": 7, \"output_tokens\": 3}}\n\n")
	}
}

func playThroughRoutes(model agenttest.Model, opening, toolsURL string) string {
	messages := []chat.Message{{Role: chat.System}, {Role: chat.User, Content: opening}}
	for {
		next, err := model(messages, "")
		if err != nil || len(next.ToolCalls) == 0 {
			return next.Content
		}
		call := next.ToolCalls[0].Function
		resp, err := http.Post(toolsURL+"/"+call.Name, "application/json", strings.NewReader(call.Arguments))
		if err != nil {
			return err.Error()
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
	s.contains(stderr, "has used 112 input and 48 output tokens")
	briefings := map[string]string{}
	for _, c := range s.cases {
		briefings[c.ID] = c.Briefing
	}
	for _, played := range s.log("id") {
		if played.Messages[0].Content != briefings[played.ID] {
			t.Errorf("the service was sent only the briefing, and the chat has %q", played.Messages[0].Content)
		}
	}

	s.gen(0, strings.Fields("run release --sample 2 --agent bare.toml --out bare")...)
	for _, played := range s.log("bare") {
		if len(played.Messages) != 2 || played.Messages[0].Role != chat.User {
			t.Errorf("want no system message and no follow-up, got %+v", played.Messages)
		}
	}
	if s.run("id").Agents[0].OneTurn || !s.run("bare").Agents[0].OneTurn {
		t.Error("run.json does not say which service got no follow-ups")
	}
}
