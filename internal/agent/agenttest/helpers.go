package agenttest

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
)

// Tools defines the one tool of [Request].
const Tools = `[{"type":"function","function":{"name":"get_order","description":"Look up an order.",` +
	`"parameters":{"type":"object",` +
	`"properties":{"order_id":{"type":"string","format":"reference"}},"required":["order_id"]}}}]`

// Request opens a chat with the text.
func Request(text string) agent.Request {
	noResult := func(string, string) string { return "" }
	return agent.Request{Tools: Tools, CallTool: noResult, Instructions: "Be brief.", Messages: []chat.Message{
		{Role: chat.System, Content: "You help customers. Be brief."}, {Role: chat.User, Content: text},
	}}
}

// Listen serves handler until the test ends.
func Listen(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// Class says how far an error reaches: fatal, transient, error or none.
func Class(err error) string {
	if _, ok := errors.AsType[*agent.Fatal](err); ok {
		return "fatal"
	}
	if _, ok := errors.AsType[*agent.Transient](err); ok {
		return "transient"
	}
	if err != nil {
		return "error"
	}
	return "none"
}

// WantError checks the [Class] of err, and a part of its text.
func WantError(t *testing.T, err error, wantClass, part string) {
	t.Helper()
	text := "<nil>"
	if err != nil {
		text = agent.ForTerminal(err)
	}
	if Class(err) != wantClass || !strings.Contains(text, part) {
		t.Errorf("got %s %.600q, want %s with %q", Class(err), text, wantClass, part)
	}
}

// Answered returns req with the message and a result for each of its calls.
func Answered(req agent.Request, message chat.Message) agent.Request {
	req.Messages = append(slices.Clone(req.Messages), message)
	for _, call := range message.ToolCalls {
		req.Messages = append(req.Messages, chat.Message{Role: chat.Tool, ToolCallID: call.ID, Content: "shipped"})
	}
	return req
}
