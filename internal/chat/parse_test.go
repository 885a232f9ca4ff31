package chat

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"example.com/hearsay/internal/shown"
)

func says(text string, calls ...ToolCall) Message {
	return Message{Role: Assistant, Content: text, ToolCalls: calls}
}

var lookup = NewToolCall("c1", "get_order", `{"id":"A1"}`)

var result = Message{Role: Tool, ToolCallID: "c1", Content: `{"a":1}`}

const (
	flatCall  = `"name":"get_order","input":{"id":"A1"}`
	textBlock = `[{"type":"text","text":"{\"a\":1}"}]`
)

// spellings maps messages as some harness writes them to what they mean.
var spellings = []struct {
	written string
	want    []Message
}{
	{
		written: `{"role":" Assistant","content":null}`,
		want:    []Message{says("")},
	},
	{
		written: `{"role":"AI","content":["a ",{"type":"output_text","text":"b"},{"text":"c"}]}`,
		want:    []Message{says("a b" + shown.Seam + "c")},
	},
	{
		written: `{"type":"ai","content":{"type":"text","text":"a"}}`,
		want:    []Message{says("a")},
	},
	{
		written: `{"role":"assistant","content":"a","reasoning_content":"x","reasoning":{"text":"x"}}`,
		want:    []Message{says("a")},
	},
	{
		written: `{"role":"model","content":[{"thought":true,"text":"x"},{"type":"redacted_thinking"},"a"]}`,
		want:    []Message{says("a")},
	},
	{
		written: `{"role":"assistant","content":[{"type":"refusal","refusal":"No."}],"refusal":"No."}`,
		want:    []Message{says("No.")},
	},
	{
		written: `{"role":"assistant","tool_calls":[{"id":"c1","function":"get_order","arguments":{"id":"A1"}}]}`,
		want:    []Message{says("", lookup)},
	},
	{
		written: `{"role":"assistant","tool_calls":[{"function":"f","arguments":{},"parse_error":"bad"}]}`,
		want:    []Message{says("", NewToolCall("", "f", "null"))},
	},
	{
		written: `{"role":"assistant","tool_calls":[{"id":7,"function":{"name":"f"}}],"function_call":null}`,
		want:    []Message{says("", NewToolCall("7", "f", "{}"))},
	},
	{
		written: `{"role":"assistant","content":[{"type":"tool_use","id":"c1",` + flatCall + `}],` +
			`"tool_calls":[{"id":"c1",` + flatCall + `}],"extra":{"tool_calls":[{` + flatCall + `}]}}`,
		want: []Message{says("", lookup)},
	},
	{
		written: `{"role":"assistant","tool_calls":[{"id":"c1",` + flatCall + `},{"id":"c1",` + flatCall + `}]}`,
		want:    []Message{says("", lookup, lookup)},
	},
	{
		written: `{"role":"function","tool_call_id":"c1","content":{"a":1}}`,
		want:    []Message{result},
	},
	{
		written: `{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1",` +
			`"content":` + textBlock + `},"a"]}`,
		want: []Message{result, {Role: User, Content: "a"}},
	},
	{
		written: `{"role":"assistant","content":[{"type":"mcp_tool_use","id":"c1",` + flatCall + `},` +
			`{"type":"mcp_tool_result","tool_use_id":"c1","content":` + textBlock + `},"a"]}`,
		want: []Message{says("", lookup), result, says("a")},
	},
	{
		written: `{"role":"assistant","content":[{"text":"a"},{"toolUse":{"toolUseId":"c1",` + flatCall + `}}]},` +
			`{"role":"user","content":[{"toolResult":{"toolUseId":"c1","content":[{"json":{"a":1}}]}}]}`,
		want: []Message{says("a", lookup), result},
	},
	{
		written: `{"type":"reasoning"},{"type":"message","role":"assistant","content":"a"},` +
			`{"type":"function_call","id":"item","call_id":"c1",` + flatCall + `},` +
			`{"type":"function_call_output","call_id":"c1","output":` + textBlock + `}`,
		want: []Message{says("a", lookup), result},
	},
	{
		written: `{"role":"assistant","content":"a",` +
			`"toolInvocations":[{"toolCallId":"c1",` + flatCall + `,"result":{"a":1}}]}`,
		want: []Message{says("a", lookup), result},
	},
	{
		written: `{"role":"assistant","content":"a",` +
			`"toolInvocations":[{"toolCallId":"c1",` + flatCall + `,"result":{"a":1}}],` +
			`"parts":[{"type":"tool-invocation","toolInvocation":{"toolCallId":"c1",` + flatCall + `,"result":{"a":1}}},` +
			`{"type":"text","text":"a"}]}`,
		want: []Message{says("", lookup), result, says("a")},
	},
	{
		written: `{"role":"user","tool_call_id":"c1","content":"{\"a\":1}"}`,
		want:    []Message{result},
	},
	{
		written: `{"role":"assistant","tool_calls":[{"name":"f"},{"id":"c1",` + flatCall + `}]},` +
			`{"role":"function","name":"get_order","content":{"a":1}}`,
		want: []Message{says("", NewToolCall("", "f", "{}"), lookup), result},
	},
	{
		written: `{"role":"assistant","tool_calls":[{"name":"f"},{"id":"c1",` + flatCall + `}]},` +
			`{"role":"tool","content":"x"}`,
		want: []Message{says("", NewToolCall("", "f", "{}"), lookup), {Role: Tool, Content: "x"}},
	},
	{
		written: `{"type":"mcp_call","id":"c1",` + flatCall + `,"output":"{\"a\":1}"}`,
		want:    []Message{says("", lookup), result},
	},
}

func line(message string) string { return `{"id":"a","messages":[` + message + `]}` }

func TestEverySpellingIsUnderstood(t *testing.T) {
	for _, test := range spellings {
		played, err := Parse([]byte(line(test.written)))
		if err != nil || !reflect.DeepEqual(played.Messages, test.want) {
			t.Errorf("%s\nParse gives %+v, %v", test.written, played, err)
		}
		messages, err := ParseHistory([]byte("[" + test.written + "]"))
		if err != nil || !reflect.DeepEqual(messages, test.want) {
			t.Errorf("%s\nParseHistory gives %+v, %v", test.written, messages, err)
		}
	}
}

func TestAHistoryHidesNoText(t *testing.T) {
	for written, want := range map[string]string{
		`{"role":"tool","output":"x"}`:                                                 `no "content"`,
		`{"type":"function_call_output","result":"x"}`:                                 `nothing in "output"`,
		`{"role":"user","content":[{"type":"search_result"}]}`:                         `part of type "searchresult"`,
		`{"role":"user","content":[{"type":"document","text":"x"}]}`:                   `part of type "document"`,
		`{"role":"user","parts":[{"text":"a","functionResponse":{"name":"f"}}]}`:       `several in one`,
		`{"role":"model","parts":[{"codeExecutionResult":{"output":"x"}}]}`:            `codeexecutionresult`,
		`{"role":"assistant","content":"a","toolResults":[{"result":"x"}]}`:            `results in "toolResults"`,
		`{"role":"assistant","content":"a","parts":[{"text":"b"}]}`:                    `differ`,
		`{"role":"tool","content":[{"type":"tool-result","result":"x","output":"y"}]}`: `or both`,
		`{"role":"assistant","content":"a","context":{"citations":["x"]}}`:             `results in "context"`,
		`{"role":"assistant","content":[{"text":"a","citations":["x"]}]}`:              `results in "citations"`,
		`{"type":"file_search_call"}`:                                                  `item of type "file_search_call"`,
	} {
		_, err := ParseHistory([]byte("[" + written + "]"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", written, err, want)
		}
	}
}

func TestParseKeyAndError(t *testing.T) {
	got, err := Parse([]byte(`{"id":" a ","agent":null,"repeat":2.0,"error":{"code":400},"usage":[],"model":1}`))
	if err != nil || got.Key != (Key{ID: "a", Repeat: 2}) || got.Error != `{"code":400}` {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAStopReasonCanMarkAChatAsCutShort(t *testing.T) {
	for text, cut := range map[string]bool{
		line(`{"role":"assistant","content":"a","finish_reason":"length"}`):               true,
		`{"id":"a","messages":[],"stop_reason":"MAX_TOKENS"}`:                             true,
		line(`{"role":"assistant","content":"a","finish_reason":"stop","stop_reason":7}`): false,
	} {
		if got, err := Parse([]byte(text)); err != nil || (got.Error != "") != cut {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

var refusals = map[string]string{
	`{"id":"a","messages":[`:                "not valid JSON",
	`[]`:                                    "an object is needed",
	`{"messages":[]}`:                       `no "id"`,
	`{"id":7,"messages":[]}`:                `"id" cannot hold a JSON number`,
	`{"id":"a"}`:                            `no "messages"`,
	`{"id":"a","messages":"[]"}`:            `"messages" cannot hold a JSON string`,
	`{"id":"a","messages":[],"repeat":-1}`:  "counted from 0",
	`{"id":"a","messages":[],"repeat":0.5}`: "whole number",
	`{"id":"a","messages":[],"draft":[{"message":0}]}`:          "index 0",
	`{"id":"a","messages":[],"toolCalls":["refund"]}`:           "that its messages lack",
	line(`{"role":"bot","content":"a"}`):                        `message 1: its "role" is "bot"`,
	line(`{"role":"model","output":"a"}`):                       `in place of "content"`,
	line(`{"role":"assistant","content":[{"type":"audio"}]}`):   `part of type "audio"`,
	line(`{"role":"assistant","content":5}`):                    "use a string",
	line(`{"role":"assistant","tool_calls":[{"function":{}}]}`): "no name",
	line(`{"role":"tool","tool_calls":[{"name":"f"}]}`):         "calls belong in assistant messages",
}

func TestParseRefusesWhatCouldHideSomething(t *testing.T) {
	for text, want := range refusals {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// What we store of a chat has to read back the same, or scoring it again could differ.
func FuzzParse(f *testing.F) {
	for _, test := range spellings {
		f.Add(line(test.written))
	}
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := Parse([]byte(strings.ToValidUTF8(text, "?")))
		if err != nil {
			return
		}
		stored, _ := json.Marshal(first)
		if again, err := Parse(stored); err != nil || !reflect.DeepEqual(first, again) {
			t.Fatalf("stored as %s, read back as %+v, %v", stored, again, err)
		}
	})
}
