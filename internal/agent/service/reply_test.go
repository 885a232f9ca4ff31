package service_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/chat"
)

func streamed(t *testing.T, keys, events string, headers ...string) (agent.Reply, error) {
	headers = append(headers, "Content-Type", "text/event-stream; charset=utf-8")
	url := agenttest.Listen(t, agenttest.Respond(200, events, headers...)).URL
	file := strings.Replace(fmt.Sprintf(serviceTOML, url), `reply = "text"`, keys, 1)
	return open(t, write(t, file), agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
}

func data(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func TestStreams(t *testing.T) {
	mixed := data(
		`{"type":"reasoning","text":"hm"}`,
		`{"type":"tool","error":"none found"}`,
		`{"type":"say","text":"Hi"}`,
	)
	for _, c := range []struct{ name, keys, events, text, class, cause string }{
		{
			name: "chunks", keys: `reply = "choices.0.delta.content"`, text: "Call 555",
			events: "\uFEFF: ping\r\n\r\n" + data(`{"choices":[{"delta":{"content":"Call 5"}}]}`,
				`{"choices":[{"delta":{"content":"55"}}]}`, `{"choices":[]}`, "[DONE]"),
		},
		{name: "plain text", keys: `reply = "$"`, events: data("You get", " $", "40", "[DONE]"), text: "You get $40"},
		{name: "no blank line at the end", keys: "reply = 'text'", events: `data: {"text":"Hi"}`, text: "Hi"},
		{name: "one kind", keys: "reply = 'text'\nevent = 'say'", events: mixed, text: "Hi"},
		{name: "two kinds", keys: "reply = 'text'", events: mixed, class: "fatal", cause: "set event in"},
		{name: "a wrong path", keys: "reply = 'delta'", events: mixed, class: "fatal", cause: `say: {"type"`},
		{name: "nothing", keys: "reply = 'text'", class: "error", cause: "no event has text"},
		{
			name: "an error", keys: "reply = 'text'", events: data(`{"text":"Hi"}`) + "event: error\ndata: gone\n\n",
			text: "Hi", class: "error", cause: "gone",
		},
		{
			name: "an unnamed error", keys: "reply = 'text'", events: data(`{"text":"Hi"}`, `{"error":"gone"}`),
			text: "Hi", class: "error", cause: "gone",
		},
		{
			name: "half an event", keys: "reply = 'text'", events: data(`{"text":"Hi"}`) + `data: {"te`,
			text: "Hi", class: "transient", cause: "lost the connection",
		},
		{
			name: "a huge event", keys: `reply = "$"`, events: data(strings.Repeat("a", agent.MaxReply+1)),
			class: "error", cause: "limit of 4 MiB",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			reply, err := streamed(t, c.keys, c.events)
			if c.class != "" || err != nil {
				agenttest.WantError(t, err, c.class, c.cause)
			}
			if reply.Message.Content != c.text {
				t.Errorf("got %.80q, want %q", reply.Message.Content, c.text)
			}
		})
	}
}

func TestADroppedStreamKeepsWhatTheCustomerSaw(t *testing.T) {
	reply, err := streamed(t, "reply = 'text'", data(`{"text":"Call 555"}`), "Content-Length", "1000")
	agenttest.WantError(t, err, "transient", "lost the connection")
	if reply.Message.Content != "Call 555" {
		t.Errorf("got %q", reply.Message.Content)
	}
}

func TestUsageInAStream(t *testing.T) {
	reply, err := streamed(t, "reply = 'text'\nusage = 'meta.used'", data(`{"meta":{"used":{"input_tokens":9}}}`,
		`{"text":"Hi","meta":{"used":{"output_tokens":1}}}`, `{"meta":{"used":{"output_tokens":4}}}`))
	if err != nil || reply.Usage != (chat.Usage{InputTokens: 9, OutputTokens: 4}) {
		t.Errorf("got %+v, %v", reply.Usage, err)
	}
}

func TestAStreamThatIsNotWholeIsAnError(t *testing.T) {
	const chunk, hi = `{"choices":[{"delta":{"content":"Hi"}}]}`, `{"type":"text-delta","delta":"Hi"}`
	const inChunks, inDelta = "reply = 'choices[0].delta.content'", "reply = 'delta'"
	for _, c := range []struct{ keys, events, class, cause string }{
		{inChunks, data(chunk), "transient", "broke off"},
		{inChunks, data(chunk, `{"choices":[{"finish_reason":"tool_calls"}]}`), "transient", "broke off"},
		{inChunks, data(chunk, `{"choices":[{"finish_reason":"stop"}]}`), "none", ""},
		{inChunks, data(chunk, `{"choices":[{"finish_reason":"length"}]}`, "[DONE]"), "error", `"length"`},
		{inDelta, data(`{"type":"start"}`, hi, `{"type":"text-end"}`), "transient", "broke off"},
		{inDelta, data(`{"type":"start"}`, hi, `{"type":"finish"}`), "none", ""},
		{inDelta, data(hi, `{"type":"finish","finishReason":"content-filter"}`), "error", "cut off"},
		{inDelta, data(hi, `{"type":"abort"}`, "[DONE]"), "error", "reports an error"},
		{inDelta, data(hi, `{"type":"done","error":"upstream"}`), "error", "upstream"},
		{inDelta, data(`{"type":"tool-output-error"}`, hi), "none", ""},
		{inDelta, data(`{"type":"response.created"}`, hi, `{"type":"response.output_text.done"}`), "transient", "broke off"},
		{inDelta, data(`{"type":"RUN_STARTED"}`, hi, `{"type":"RUN_FINISHED"}`), "none", ""},
		{inDelta, data(hi, `{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`), "error", "max_tokens"},
		{inDelta, data(`{"delta":"Hi","done":false}`), "transient", "broke off"},
	} {
		reply, err := streamed(t, c.keys, c.events)
		agenttest.WantError(t, err, c.class, c.cause)
		if reply.Message.Content != "Hi" {
			t.Errorf("%s: got %q", c.events, reply.Message.Content)
		}
	}
}

func TestAHomeMadeStreamIsHeldToItsOwnEnd(t *testing.T) {
	// The identity encoding leaves the end to the closing of the connection.
	a := openService(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var p posted
		_ = json.NewDecoder(r.Body).Decode(&p)
		agenttest.Respond(200, p.Text, "Content-Type", "text/event-stream", "Transfer-Encoding", "identity")(w, r)
	}), "", agent.Options{})
	whole := data(`{"text":"It has shipped."}`)
	for _, c := range [][2]string{
		{whole, "none"}, {data(`{"text":"You can call them on"}`), "transient"},
		{whole + "event: end\ndata: {}\n\n", "none"}, {whole, "transient"},
	} {
		_, err := a.Next(t.Context(), agenttest.Request(c[0]))
		agenttest.WantError(t, err, c[1], "")
	}
}

func TestADocumentThatIsNotWholeIsAnError(t *testing.T) {
	for _, c := range []struct{ ending, class, cause string }{
		{`"finish_reason":"length"`, "error", "cut off"},
		{`"error":{"message":"upstream"}`, "error", "upstream"},
		{`"error":null`, "none", ""},
	} {
		a := openService(t, agenttest.Respond(200, `{"text":"Call",`+c.ending+`}`), "", agent.Options{})
		reply, err := a.Next(t.Context(), agenttest.Request("Hello"))
		agenttest.WantError(t, err, c.class, c.cause)
		if reply.Message.Content != "Call" {
			t.Errorf("%s: got %q", c.ending, reply.Message.Content)
		}
	}
}
