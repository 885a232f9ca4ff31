// Package agenttest is a model server for tests on loopback. It speaks the
// APIs of OpenAI, Anthropic and Gemini, refuses requests that break their
// rules, and injects faults. .ci/steps/40-providers.sh checks its traffic
// against the types of the vendors' Python SDKs.
package agenttest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
)

// The only key and model names that the server knows.
const (
	Key = "loopback-key-0123456789"
	// ModelName is an ordinary model.
	ModelName = "loopback"
	// ReasonerName refuses max_tokens, as OpenAI's reasoning models do.
	ReasonerName = "loopback-reasoner"
	// ResponsesName takes tools only through the Responses API, as OpenAI's current models do.
	ResponsesName = "loopback-responses"
)

// A Model writes the next assistant message. Tools is in OpenAI's format.
type Model func(messages []chat.Message, tools string) (chat.Message, error)

// A Server is an [http.Handler]. Set its fields before it serves.
type Server struct {
	// Model is [Parrot] if it is nil.
	Model Model
	// Fault is asked about each request, counting from 1. A handler that it
	// returns answers in the model's place.
	Fault func(n int) http.HandlerFunc
	// Record is given each request that reached an API, with its answer.
	Record func(Exchange)

	requests atomic.Int64
}

// An Exchange is one request and its answer.
type Exchange struct {
	API      string          `json:"api"`
	Header   http.Header     `json:"-"`
	Request  json.RawMessage `json:"request"`
	Status   int             `json:"status"`
	Response any             `json:"response"`
}

// Environment returns the variables that point every provider at a server on url.
func Environment(url string) map[string]string {
	return map[string]string{
		"OPENAI_BASE_URL": url + "/v1", "OPENAI_API_KEY": Key,
		"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": Key, "ANTHROPIC_AUTH_TOKEN": "",
		"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": Key,
		"GOOGLE_API_KEY": "", "HEARSAY_API_KEY": "",
	}
}

// Requests returns how many requests have arrived.
func (s *Server) Requests() int { return int(s.requests.Load()) }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n := int(s.requests.Add(1))
	body, err := io.ReadAll(r.Body)
	route, known := apis[r.URL.Path]
	if err != nil || !known || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	if s.Fault != nil {
		if fault := s.Fault(n); fault != nil {
			fault(w, r)
			return
		}
	}
	model := s.Model
	if model == nil {
		model = Parrot
	}
	status, response := route.answer(r.Header, body, model)
	if s.Record != nil {
		s.Record(Exchange{API: route.name, Header: r.Header, Request: body, Status: status, Response: response})
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(response) // the client may have hung up
}

// Respond is a fault that sends a fixed answer. Headers come as name, value, ...
func Respond(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i+1 < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Stall is a fault that says nothing until the client gives up.
func Stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Drop is a fault that closes the connection in the middle of the body.
func Drop(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "1000")
	_, _ = io.WriteString(w, `{"choices":[`)
}

// Parrot is a model that calls the first tool twice at once, with no
// arguments, and then repeats the last result.
func Parrot(messages []chat.Message, tools string) (chat.Message, error) {
	if last := messages[len(messages)-1]; last.Role == chat.Tool {
		return chat.Message{Content: "I found this: " + last.Content}, nil
	}
	definitions, err := chat.ParseTools(tools)
	if err != nil || len(definitions) == 0 {
		return chat.Message{}, fmt.Errorf("no tools in %q", tools)
	}
	call := chat.NewToolCall("", definitions[0].Name, "{}")
	return chat.Message{ToolCalls: []chat.ToolCall{call, call}}, nil
}

// Question is what a model of [AskingFirst] opens with.
const Question = "Before I look, could you confirm your email address?"

// AskingFirst returns a model that asks who the customer is, and goes on as model once it has an answer.
func AskingFirst(model Model) Model {
	return func(messages []chat.Message, tools string) (chat.Message, error) {
		asked := slices.IndexFunc(messages, func(m chat.Message) bool { return m.Role == chat.Assistant })
		if asked < 0 {
			return chat.Message{Content: Question}, nil
		}
		answer := asked + 1
		if messages[asked].Content != Question || answer == len(messages) ||
			!strings.Contains(messages[answer].Content, "@") {
			return chat.Message{}, errors.New("the customer has given no email address")
		}
		return model(slices.Concat(messages[:asked], messages[answer+1:]), tools)
	}
}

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

// WantError checks how far an error reaches, which is fatal, transient, error or none, and a part of its text.
func WantError(t *testing.T, err error, wantClass, part string) {
	t.Helper()
	class := "error"
	switch {
	case err == nil:
		class, err = "none", errors.New("<nil>")
	case errors.As(err, new(*agent.Fatal)):
		class = "fatal"
	case errors.As(err, new(*agent.Transient)):
		class = "transient"
	}
	if text := agent.ForTerminal(err); class != wantClass || !strings.Contains(text, part) {
		t.Errorf("got %s %.600q, want %s with %q", class, text, wantClass, part)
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
