package model_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/agent/model"
	"example.com/hearsay/internal/chat"
)

var providers = []string{"openai", "anthropic", "gemini"}

// serve points every provider at handler.
func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := agenttest.Listen(t, handler)
	for name, value := range agenttest.Environment(server.URL) {
		t.Setenv(name, value)
	}
	return server
}

func TestToolLoop(t *testing.T) {
	serve(t, &agenttest.Server{})
	for _, name := range []string{"openai:loopback", "openai:loopback-reasoner", "openai:loopback-responses",
		"openai-responses:loopback", "anthropic:loopback", "gemini:loopback"} {
		a, req := open(t, name, agent.Options{}), agenttest.Request("Where is it?")
		first, err := a.Next(t.Context(), req)
		if err != nil || len(first.Message.ToolCalls) != 2 || first.Message.ToolCalls[1].Function.Name != "get_order" {
			t.Fatalf("%s: got %+v, %v; want two calls", name, first, err)
		}
		last, err := a.Next(t.Context(), agenttest.Answered(req, first.Message))
		if err != nil || last.Message.Content != "I found this: shipped" {
			t.Errorf("%s: got %+v, %v", name, last, err)
		}
		_, model, _ := strings.Cut(name, ":")
		if last.Model != model+"-1" ||
			last.Usage != (chat.Usage{InputTokens: 100, OutputTokens: 10}) {
			t.Errorf("%s: model %q, usage %+v", name, last.Model, last.Usage)
		}
	}
}

func TestServersEnforceTheirRules(t *testing.T) {
	serve(t, &agenttest.Server{})
	for _, provider := range append(providers, "openai-responses") {
		a, req := open(t, provider+":loopback", agent.Options{}), agenttest.Request("Where is it?")
		first, err := a.Next(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		short := agenttest.Answered(req, first.Message)
		short.Messages = short.Messages[:len(short.Messages)-1]
		_, err = a.Next(t.Context(), short)
		agenttest.WantError(t, err, "error", "HTTP 400")
		if provider != "openai" {
			first.Message.Echo = []byte(strings.ReplaceAll(string(first.Message.Echo), "c2ln", "AAAA"))
			_, err = a.Next(t.Context(), agenttest.Answered(req, first.Message))
			agenttest.WantError(t, err, "error", "HTTP 400")
		}
	}
}

func TestSettingsAreWhatIsSent(t *testing.T) {
	sent := make(chan string, 1)
	serve(t, &agenttest.Server{Record: func(e agenttest.Exchange) { sent <- string(e.Request) }})
	for _, provider := range providers {
		for _, temperature := range []*float64{nil, new(0.0)} {
			a := open(t, provider+":loopback", agent.Options{MaxTokens: 77, Temperature: temperature})
			if _, err := a.Next(t.Context(), agenttest.Request("Hello")); err != nil {
				t.Fatal(err)
			}
			body, settings, given := <-sent, a.Settings(), temperature != nil
			if !strings.Contains(body, `"max_tokens":77`) || settings["max_tokens"] != "77" ||
				strings.Contains(body, `"temperature":0`) != given || (settings["temperature"] == "0") != given {
				t.Errorf("%s: sent %s, recorded %v", provider, body, settings)
			}
		}
	}
}

// Open sends nothing, so this test dials no vendor.
func TestOpen(t *testing.T) {
	for name := range agenttest.Environment("") {
		t.Setenv(name, "")
	}
	for name, want := range map[string]string{
		"openai:m": "set OPENAI_API_KEY", "anthropic:m": "set ANTHROPIC_API_KEY", "gemini:m": "GEMINI_API_KEY",
	} {
		_, err := openNamed(name, agent.Options{})
		agenttest.WantError(t, err, "error", want)
	}
	_, err := openNamed("openai:m", agent.Options{BaseURL: "localhost:11434"})
	agenttest.WantError(t, err, "error", "--base-url must be a URL")
	t.Setenv("OPENAI_API_KEY", "one\ntwo")
	_, err = openNamed("openai:m", agent.Options{})
	agenttest.WantError(t, err, "error", "line break")
	t.Setenv("OPENAI_API_KEY", agenttest.Key+"\r\n")
	if got := open(t, "openai:m", agent.Options{}).Settings(); got["max_output_tokens"] != "16384" {
		t.Errorf("settings for OpenAI itself: %v", got)
	}
}

func TestDialects(t *testing.T) {
	const call = `{"name":"get_order","arguments":"{}"}`
	for _, c := range []struct{ name, message, reason, content, arguments, err string }{
		{
			name:    "parts",
			message: `{"content":[{"type":"thinking","thinking":"no"},{"type":"text","text":"Hi"}]}`,
			content: "Hi",
		},
		{name: "reasoning", message: `{"content":"Hi","reasoning_content":"no"}`, reason: "stop", content: "Hi"},
		{name: "refusal", message: `{"content":null,"refusal":"No."}`, reason: "stop", content: "No."},
		{
			name:    "object arguments",
			message: `{"tool_calls":[{"function":{"name":"get_order","arguments":{"a":1.50}}}]}`,
			reason:  "stop", arguments: `{"a":1.50}`,
		},
		{
			name:    "broken arguments",
			message: `{"tool_calls":[{"function":{"name":"get_order","arguments":"{\"a"}}]}`, arguments: `{"a`,
		},
		{
			name:      "empty ids",
			message:   `{"tool_calls":[{"id":"","function":` + call + `},{"function":` + call + `}]}`,
			arguments: "{}",
		},
		{
			name:      "equal ids",
			message:   `{"tool_calls":[{"id":"a","function":` + call + `},{"id":"a","function":` + call + `}]}`,
			arguments: "{}",
		},
		{name: "legacy call", message: `{"function_call":` + call + `}`, reason: "function_call", arguments: "{}"},
		{name: "length", message: `{"content":"Call 555"}`, reason: "length", content: "Call 555", err: "token limit"},
		{name: "filter", message: `{"content":"So"}`, reason: "content_filter", content: "So", err: "content filter"},
		{name: "unknown end", message: `{"content":""}`, reason: "RECITATION", err: "finish_reason"},
		{name: "lost call", message: `{"content":""}`, reason: "tool_calls", err: "holds none"},
		{name: "nameless call", message: `{"tool_calls":[{"function":{}}]}`, err: "no name"},
		{name: "no message", message: `null`, err: "no message"},
		{name: "other role", message: `{"role":"user","content":"Hi"}`, err: "role"},
	} {
		t.Run(c.name, func(t *testing.T) {
			serve(t, &agenttest.Server{Fault: func(n int) http.HandlerFunc {
				if n > 1 {
					return nil
				}
				const body = `{"error":null,"choices":[{"message":%s,"finish_reason":%q}]}`
				return agenttest.Respond(200, fmt.Sprintf(body, c.message, c.reason))
			}})
			a, req := open(t, "openai:loopback", agent.Options{}), agenttest.Request("Hello")
			reply, err := a.Next(t.Context(), req)
			if reply.Message.Content != c.content {
				t.Errorf("content %q, want %q", reply.Message.Content, c.content)
			}
			if c.err != "" {
				agenttest.WantError(t, err, "error", c.err)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if c.arguments == "" {
				return
			}
			if got := reply.Message.ToolCalls[0].Function.Arguments; got != c.arguments {
				t.Errorf("arguments %q, want %q", got, c.arguments)
			}
			if _, err := a.Next(t.Context(), agenttest.Answered(req, reply.Message)); err != nil {
				t.Errorf("a strict server refuses the message sent back: %v", err)
			}
		})
	}
}

func TestAnthropicStopReasons(t *testing.T) {
	for reason, want := range map[string]string{
		"max_tokens": "token limit", "model_context_window_exceeded": "token limit", "refusal": "safety filter",
		"pause_turn": "stop_reason", "tool_use": "holds none",
	} {
		serve(t, agenttest.Respond(200, `{"content":[{"type":"text","text":"Call 555"}],"stop_reason":"`+reason+`"}`))
		reply, err := open(t, "anthropic:m", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
		agenttest.WantError(t, err, "error", want)
		if reply.Message.Content != "Call 555" {
			t.Errorf("%s: the text so far was lost", reason)
		}
	}
}

func TestReplyLimit(t *testing.T) {
	const reply = `{"choices":[{"message":{"content":"Hi"}}]}`
	for size, want := range map[int]string{agent.MaxReply: "none", agent.MaxReply + 1: "error"} {
		serve(t, agenttest.Respond(200, reply+strings.Repeat(" ", size-len(reply))))
		_, err := open(t, "openai:m", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
		agenttest.WantError(t, err, want, map[string]string{"error": "limit of 4 MiB"}[want])
	}
}

func TestStallEndsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	serve(t, &agenttest.Server{Fault: func(int) http.HandlerFunc { cancel(); return agenttest.Stall }})
	if _, err := open(t, "openai:m", agent.Options{}).Next(ctx, agenttest.Request("Hello")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func open(t *testing.T, name string, opts agent.Options) agent.Agent {
	t.Helper()
	a, err := openNamed(name, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Close)
	return a
}

func openNamed(name string, opts agent.Options) (agent.Agent, error) {
	provider, id, _ := strings.Cut(name, ":")
	return model.Open(provider, id, opts)
}

func TestOnlyOpenAIsModelsMoveToTheResponsesAPI(t *testing.T) {
	serve(t, agenttest.Respond(400, `{"error":{"message":"that is only in the Responses API"}}`))
	for name, want := range map[string]int{"openai:m": 1, "gemini:m": 0} {
		a := open(t, name, agent.Options{})
		_, err := a.Next(t.Context(), agenttest.Request("Hello"))
		agenttest.WantError(t, err, "error", "HTTP 400")
		if got := a.(agent.Adaptive).Adaptations(); len(got) != want {
			t.Errorf("%s: adapted to %q", name, got)
		}
	}
}

func TestAChatThatCannotBeWrittenIsNotSent(t *testing.T) {
	server := &agenttest.Server{}
	serve(t, server)
	broken := chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{chat.NewToolCall("a", "get_order", `{"a`)}}
	req := agenttest.Answered(agenttest.Request("Hi"), broken)
	_, err := open(t, "anthropic:loopback", agent.Options{}).Next(t.Context(), req)
	agenttest.WantError(t, err, "error", "cannot write the request")
	if server.Requests() != 0 {
		t.Error("a request was sent")
	}
}
