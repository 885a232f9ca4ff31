package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"example.com/hearsay/internal/chat"
)

// An object keeps the members of a JSON object as they were written.
type object map[string]json.RawMessage

// text returns the member if it is a string, and otherwise "".
func (o object) text(name string) string {
	var s string
	_ = json.Unmarshal(o[name], &s)
	return s
}

func (o object) set(name string, value any) {
	o[name], _ = json.Marshal(value) // only ever strings and parsed JSON
}

func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

// A tool is the function of a definition in OpenAI's format.
type tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage
}

func parseTools(text string) ([]tool, error) {
	var definitions []struct{ Function tool }
	if err := json.Unmarshal([]byte(cmp.Or(text, "[]")), &definitions); err != nil {
		return nil, fmt.Errorf("the case's tools: %w", err)
	}
	tools := make([]tool, len(definitions))
	for i, definition := range definitions {
		tools[i] = definition.Function
	}
	return tools, nil
}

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
	message := chat.Message{Role: chat.Assistant}
	var fields object
	if json.Unmarshal(raw, &fields) != nil || fields == nil {
		return message, errors.New("it holds no message")
	}
	if role := fields.text("role"); role != "" && role != chat.Assistant {
		return message, fmt.Errorf("its role is %q, not \"assistant\"", role)
	}
	content, err := parseContent(fields["content"])
	if err != nil {
		return message, err
	}
	message.Content = cmp.Or(content, fields.text("refusal"))

	var calls []object
	if raw := fields["tool_calls"]; !isNull(raw) && json.Unmarshal(raw, &calls) != nil {
		return message, errors.New("its tool_calls is not a list of objects")
	}
	if legacy := fields["function_call"]; len(calls) == 0 && !isNull(legacy) {
		calls = []object{{"function": legacy}}
	}
	ids := usedIDs(history)
	for _, call := range calls {
		parsed, err := parseCall(call, ids)
		if err != nil {
			return message, err
		}
		message.ToolCalls = append(message.ToolCalls, parsed)
	}

	// Strict servers refuse these in a request, though they write them in a reply.
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool {
		return name == "annotations" || name == "function_call" || name == "tool_calls" || isNull(value)
	})
	fields.set("role", chat.Assistant)
	if fields["content"] == nil {
		fields.set("content", nil)
	}
	if len(calls) > 0 {
		fields.set("tool_calls", calls)
	}
	message.Echo, err = json.Marshal(fields)
	return message, err
}

// parseContent reads a string, null or a list of parts.
func parseContent(raw json.RawMessage) (string, error) {
	var text string
	if isNull(raw) || json.Unmarshal(raw, &text) == nil {
		return text, nil
	}
	var parts []object
	if json.Unmarshal(raw, &parts) != nil {
		return "", errors.New("its content is neither text nor a list of parts")
	}
	var texts []string
	for _, part := range parts {
		switch kind := part.text("type"); kind {
		case "text", "refusal":
			texts = append(texts, part.text(kind))
		case "thinking", "redacted_thinking", "reasoning":
		default:
			return "", fmt.Errorf("its content has a part of type %q", kind)
		}
	}
	return strings.Join(texts, "\n"), nil
}

// parseCall reads a tool call, and puts its id, type and arguments right in place.
func parseCall(call object, ids idSet) (chat.ToolCall, error) {
	var function object
	if json.Unmarshal(call["function"], &function) != nil || function.text("name") == "" {
		return chat.ToolCall{}, errors.New("it has a tool call without function.name")
	}
	arguments := function.text("arguments")
	if raw := function["arguments"]; !isNull(raw) && !bytes.HasPrefix(raw, []byte(`"`)) {
		arguments = string(raw)
	}
	if strings.TrimSpace(arguments) == "" {
		arguments = "{}"
	}
	parsed := chat.NewToolCall(ids.claim(call.text("id")), function.text("name"), arguments)
	function.set("arguments", arguments)
	call.set("function", function)
	call.set("id", parsed.ID)
	call.set("type", parsed.Type)
	return parsed, nil
}

// An idSet holds the ids of a chat's tool calls.
type idSet map[string]bool

func usedIDs(history []chat.Message) idSet {
	ids := idSet{}
	for _, message := range history {
		for _, call := range message.ToolCalls {
			ids[call.ID] = true
		}
	}
	return ids
}

// claim returns id, or a new one if it is empty or taken. New ids are nine
// letters and digits, the only shape that Mistral's templates take.
func (ids idSet) claim(id string) string {
	for n := len(ids); id == "" || ids[id]; n++ {
		id = fmt.Sprintf("call%05d", n)
	}
	ids[id] = true
	return id
}
