package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// WireMessages returns messages in OpenAI's format, the agent's own as it wrote them.
func WireMessages(messages []chat.Message) []any {
	wire := make([]any, len(messages))
	for i, message := range messages {
		wire[i] = message
		if message.Echo != nil {
			wire[i] = message.Echo
		}
	}
	return wire
}

// ParseAssistant reads an assistant message in OpenAI's format or a dialect of
// it. The Echo is the message put right, with every unknown field kept.
func ParseAssistant(fields Object, history []chat.Message) (chat.Message, error) {
	if fields == nil {
		return chat.Message{}, errors.New("it holds no message")
	}
	message, err := DecodeAssistant(fields)
	if err != nil {
		return chat.Message{}, err
	}
	var written []Object
	_ = json.Unmarshal(fields["tool_calls"], &written) // absent if the calls came in another form
	ids := UsedIDs(history)
	calls := make([]Object, len(message.ToolCalls))
	for i := range calls {
		call := &message.ToolCalls[i]
		call.ID = ids.Claim(call.ID)
		calls[i] = Object{}
		if i < len(written) {
			maps.Copy(calls[i], written[i])
		}
		function := ObjectOf(calls[i]["function"])
		function.Set("name", call.Function.Name)
		function.Set("arguments", call.Function.Arguments)
		calls[i].Set("id", call.ID)
		calls[i].Set("type", call.Type)
		calls[i].Set("function", function)
	}

	// Strict servers refuse these in a request, though they write them in a reply.
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool {
		return name == "annotations" || name == "function_call" || name == "tool_calls" || IsNull(value)
	})
	if fields["content"] == nil {
		fields.Set("content", nil)
	}
	if len(calls) > 0 {
		fields.Set("tool_calls", calls)
	}
	message.Echo, err = json.Marshal(fields)
	return message, err
}

// DecodeAssistant takes a message without a role for the assistant's.
func DecodeAssistant(fields Object) (chat.Message, error) {
	if role := fields.Text("role"); role != "" && role != chat.Assistant {
		return chat.Message{}, fmt.Errorf(`its role is %q, not "assistant"`, role)
	}
	fields.Set("role", chat.Assistant)
	raw, err := json.Marshal(fields)
	var message chat.Message
	if err == nil {
		err = json.Unmarshal(raw, &message)
	}
	return message, err
}

// CallIDs holds the ids of a chat's tool calls.
type CallIDs map[string]bool

func UsedIDs(history []chat.Message) CallIDs {
	ids := CallIDs{}
	for _, message := range history {
		for _, call := range message.ToolCalls {
			ids[call.ID] = true
		}
	}
	return ids
}

// Claim returns id, or a new one if it is empty or taken. New ids are nine
// letters and digits, the only shape that Mistral's templates take.
func (ids CallIDs) Claim(id string) string {
	for n := len(ids); id == "" || ids[id]; n++ {
		id = fmt.Sprintf("call%05d", n)
	}
	ids[id] = true
	return id
}

// maxTokenCount is far past any real count, and keeps sums from overflowing.
const maxTokenCount = 1e9

// ReadUsage reads token counts under the names of any of the APIs.
func ReadUsage(raw json.RawMessage) chat.Usage {
	counts := ObjectOf(raw)
	input := cmp.Or(counts.count("input_tokens"), counts.count("prompt_tokens"))
	if counts["prompt_tokens"] == nil { // Anthropic counts cached tokens apart
		input += counts.count("cache_read_input_tokens") + counts.count("cache_creation_input_tokens")
	}
	output := cmp.Or(counts.count("output_tokens"), counts.count("completion_tokens"))
	// Gemini bills its thinking as output, and counts it only in the total.
	return chat.Usage{InputTokens: input, OutputTokens: max(output, counts.count("total_tokens")-input)}
}

// count reads 12, 12.0 and "12" alike. Anything else counts as 0.
func (o Object) count(name string) int {
	var number json.Number
	_ = json.Unmarshal(o[name], &number)
	value, _ := number.Float64()
	if value < 0 || value > maxTokenCount {
		return 0
	}
	return int(value)
}

// An Object keeps the members of a JSON object as they were written.
type Object map[string]json.RawMessage

// ObjectOf returns no members for anything but a JSON object.
func ObjectOf(raw []byte) Object {
	var members Object
	if json.Unmarshal(raw, &members) != nil || members == nil {
		return Object{}
	}
	return members
}

// Text returns the member if it is a string, and otherwise "".
func (o Object) Text(name string) string {
	var s string
	_ = json.Unmarshal(o[name], &s)
	return s
}

func (o Object) Set(name string, value any) {
	o[name], _ = json.Marshal(value) // only ever plain data
}

func IsNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

// Marshal encodes plain data, which cannot fail, on one line. It leaves <, > and & as they are.
func Marshal(value any) []byte {
	var text bytes.Buffer
	_ = jsontree.NewEncoder(&text).Encode(value)
	return text.Bytes()
}
