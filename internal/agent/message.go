package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
)

// WireMessages returns messages in OpenAI's format, the agent's own as it wrote them.
func WireMessages(messages []chat.Message) []any {
	return lists.Map(messages, func(m chat.Message) any { return lo.Ternary[any](m.Echo != nil, m.Echo, m) })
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
	written := make([]json.RawMessage, len(message.ToolCalls))
	copy(written, ItemsOf(fields["tool_calls"])) // absent if the calls came in another form
	claim := IDClaimer(history)
	var calls []Object
	for i := range message.ToolCalls {
		call := &message.ToolCalls[i]
		call.ID = claim(call.ID)
		echoed := ObjectOf(written[i]).Set("id", call.ID).Set("type", call.Type)
		function := ObjectOf(echoed["function"]).Set("name", call.Function.Name).Set("arguments", call.Function.Arguments)
		calls = append(calls, echoed.Set("function", function))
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
func DecodeAssistant(fields Object) (message chat.Message, err error) {
	if role := fields.Text("role"); role != "" && role != chat.Assistant {
		return message, fmt.Errorf(`its role is %q, not "assistant"`, role)
	}
	raw, _ := json.Marshal(fields.Set("role", chat.Assistant)) // they were JSON already
	err = json.Unmarshal(raw, &message)
	return message, err
}

// IDClaimer returns a function that keeps the id of a new call, unless it is empty or taken in the chat.
// The ids that it makes are nine letters and digits, the only shape that Mistral's templates take.
func IDClaimer(history []chat.Message) func(id string) string {
	calls := lists.FlatMap(history, func(m chat.Message) []chat.ToolCall { return m.ToolCalls })
	taken := lo.SliceToMap(calls, func(call chat.ToolCall) (string, bool) { return call.ID, true })
	return func(id string) string {
		for n := len(taken); id == "" || taken[id]; n++ {
			id = fmt.Sprintf("call%05d", n)
		}
		taken[id] = true
		return id
	}
}

// maxTokenCount is far past any real count, and keeps sums from overflowing.
const maxTokenCount = 1e9

// ReadUsage reads token counts under the names of any of the APIs. It takes 12, 12.0 and "12" alike.
func ReadUsage(raw []byte) chat.Usage {
	count := func(name string) int {
		if value := gjson.GetBytes(raw, name).Float(); value >= 0 && value <= maxTokenCount {
			return int(value)
		}
		return 0
	}
	input := cmp.Or(count("input_tokens"), count("prompt_tokens"))
	if !gjson.GetBytes(raw, "prompt_tokens").Exists() { // Anthropic counts cached tokens apart
		input += count("cache_read_input_tokens") + count("cache_creation_input_tokens")
	}
	output := cmp.Or(count("output_tokens"), count("completion_tokens"))
	// Gemini bills its thinking as output, and counts it only in the total.
	return chat.Usage{InputTokens: input, OutputTokens: max(output, count("total_tokens")-input)}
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

// ItemsOf returns no items for anything but a JSON array.
func ItemsOf(raw []byte) (items []json.RawMessage) {
	_ = json.Unmarshal(raw, &items)
	return items
}

// Text returns the member if it is a string, and otherwise "".
func (o Object) Text(name string) string { return gjson.ParseBytes(o[name]).Str }

// Set sets a member to plain data, and returns o.
func (o Object) Set(name string, value any) Object {
	o[name], _ = json.Marshal(value)
	return o
}

func IsNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }
