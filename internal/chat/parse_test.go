package chat

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func says(text string, calls ...ToolCall) Message {
	return Message{Role: Assistant, Content: text, ToolCalls: calls}
}

var lookup = NewToolCall("c1", "get_order", `{"id":"A1"}`)

var spellings = map[string][]Message{
	`{"role":"assistant","content":"Hi"}`:                                                                        {says("Hi")},
	`{"role":" Assistant","content":null}`:                                                                       {says("")},
	`{"role":"AI","content":["a",{"type":"output_text","text":"b"},{"text":"c"}]}`:                               {says("a" + seam + "b" + seam + "c")},
	`{"role":"assistant","content":{"type":"text","text":"a"}}`:                                                  {says("a")},
	`{"role":"assistant","content":"a","reasoning_content":"x","reasoning":{"text":"x"}}`:                        {says("a")},
	`{"role":"assistant","content":[{"type":"thinking","thinking":"x"},{"type":"reasoning","text":"x"},"a"]}`:    {says("a")},
	`{"role":"model","content":[{"thought":true,"text":"x"},{"type":"redacted_thinking","data":"x"},"a"]}`:       {says("a")},
	`{"role":"assistant","content":null,"refusal":"No."}`:                                                        {says("No.")},
	`{"role":"assistant","content":[{"type":"refusal","refusal":"No."}],"refusal":"No."}`:                        {says("No.")},
	`{"role":"assistant","tool_calls":[{"id":"c1","function":{"name":"get_order","arguments":{"id":"A1"}}}]}`:    {says("", lookup)},
	`{"role":"assistant","tool_calls":[{"id":"c1","function":"get_order","arguments":"{\"id\":\"A1\"}"}]}`:       {says("", lookup)},
	`{"role":"assistant","tool_calls":[{"id":"c1","name":"get_order","args":{"id":"A1"}}]}`:                      {says("", lookup)},
	`{"role":"assistant","content":["a",{"type":"tool_use","id":"c1","name":"get_order","input":{"id":"A1"}}]}`:  {says("a", lookup)},
	`{"role":"assistant","function_call":{"name":"f","arguments":"{oops"}}`:                                      {says("", NewToolCall("", "f", "{oops"))},
	`{"role":"assistant","tool_calls":[{"id":7,"function":{"name":"f"}}],"function_call":null}`:                  {says("", NewToolCall("7", "f", "{}"))},
	`{"role":"assistant","content":[{"type":"tool_use","name":"f","input":{}}],"tool_calls":[{"name":"f"}]}`:     {says("", NewToolCall("", "f", "{}"))},
	`{"role":"function","name":"f","content":{"status":"ok"}}`:                                                   {{Role: Tool, Content: `{"status":"ok"}`}},
	`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":"x"},{"type":"tool_result"}]}`: {{Role: Tool, ToolCallID: "c1", Content: "x"}, {Role: Tool}},
}

func line(message string) string { return `{"id":"a","messages":[` + message + `]}` }

func TestParseUnderstands(t *testing.T) {
	for message, want := range spellings {
		got, err := Parse([]byte(line(message)))
		if err != nil || !reflect.DeepEqual(got.Messages, want) {
			t.Errorf("%s\ngot %+v, %v\nwant %+v", message, got, err, want)
		}
	}
}

func TestParseKeyAndError(t *testing.T) {
	got, err := Parse([]byte(`{"id":" a ","agent":null,"repeat":2.0,"error":{"code":400},"usage":[],"model":1,"draft":null}`))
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
	line(`{"role":"bot","content":"a"}`):                        `message 1: its "role" is "bot"`,
	line(`{"role":"model","parts":[{"text":"a"}]}`):             `in place of "content"`,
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

func TestShown(t *testing.T) {
	for content, want := range map[string]string{
		"a < b":                                 "a < b",
		"<think>x</think>a":                     " a",
		"a<THINKING>x\n</Thinking>b<thought>x":  "a b …",
		"x</think>a</think>b":                   "a</think>b",
		"x</think>a<think>x<think>x</thought>b": "a b",
		"<think>x</think>a</think>b":            " a</think>b",
	} {
		got, unclosed := Shown(content)
		if unclosed {
			got += "…"
		}
		if got != want {
			t.Errorf("Shown(%q) = %q, want %q", content, got, want)
		}
	}
}

// What we store of a chat has to read back the same, or scoring it again could differ.
func FuzzParse(f *testing.F) {
	for message := range spellings {
		f.Add(line(message))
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
