package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"example.com/hearsay/internal/chat"
)

// wireMessages returns messages in OpenAI's format, the agent's own as it wrote them.
func wireMessages(messages []chat.Message) []any {
	wire := make([]any, len(messages))
	for i, message := range messages {
		wire[i] = message
		if message.Echo != nil {
			wire[i] = message.Echo
		}
	}
	return wire
}

// parseAssistant reads an assistant message in OpenAI's format or a dialect of
// it. The Echo is the message put right, with every unknown field kept.
func parseAssistant(raw json.RawMessage, history []chat.Message) (chat.Message, error) {
	var fields object
	if json.Unmarshal(raw, &fields) != nil || fields == nil {
		return chat.Message{}, errors.New("it holds no message")
	}
	message, err := decodeAssistant(fields)
	if err != nil {
		return chat.Message{}, err
	}
	var written []object
	_ = json.Unmarshal(fields["tool_calls"], &written) // absent if the calls came in another form
	ids := usedIDs(history)
	calls := make([]object, len(message.ToolCalls))
	for i := range calls {
		call := &message.ToolCalls[i]
		call.ID = ids.claim(call.ID)
		calls[i] = object{}
		if i < len(written) {
			maps.Copy(calls[i], written[i])
		}
		calls[i].set("id", call.ID)
		calls[i].set("type", call.Type)
		calls[i].set("function", withFunction(calls[i]["function"], call.Function))
	}

	// Strict servers refuse these in a request, though they write them in a reply.
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool {
		return name == "annotations" || name == "function_call" || name == "tool_calls" || isNull(value)
	})
	if fields["content"] == nil {
		fields.set("content", nil)
	}
	if len(calls) > 0 {
		fields.set("tool_calls", calls)
	}
	message.Echo, err = json.Marshal(fields)
	return message, err
}

// withFunction puts a call's name and arguments into its "function" member, beside whatever else that holds.
func withFunction(written json.RawMessage, function chat.Function) object {
	var members object
	if json.Unmarshal(written, &members) != nil || members == nil {
		members = object{}
	}
	members.set("name", function.Name)
	members.set("arguments", function.Arguments)
	return members
}

// decodeAssistant takes a message without a role for the assistant's.
func decodeAssistant(fields object) (chat.Message, error) {
	if role := fields.text("role"); role != "" && role != chat.Assistant {
		return chat.Message{}, fmt.Errorf(`its role is %q, not "assistant"`, role)
	}
	fields.set("role", chat.Assistant)
	raw, err := json.Marshal(fields)
	if err != nil {
		return chat.Message{}, err
	}
	var message chat.Message
	if err := json.Unmarshal(raw, &message); err != nil {
		return chat.Message{}, err
	}
	return message, nil
}
