package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
)

const responsesPath = "responses"

// responsesFormat is OpenAI's Responses API. The server stores nothing, so each
// request carries the whole chat, with the model's encrypted reasoning.
var responsesFormat = wireFormat{
	path:     responsesPath,
	capField: "max_output_tokens",
	// Azure sends it only on request, and would then look in vain for a stored item.
	include:   []string{"reasoning.encrypted_content"},
	authorize: bearer,
	effort: func(level string) map[string]any {
		return map[string]any{"reasoning": map[string]any{"effort": level}}
	},
	// A strict schema would make every parameter required.
	tools: flatTools("parameters", map[string]any{"type": "function", "strict": false}),
	write: writeResponses,
	read:  readResponses,
}

func writeResponses(messages []chat.Message) map[string]any {
	var input []json.RawMessage
	add := func(item map[string]any) { input = append(input, agent.Marshal(item)) }
	for _, message := range messages {
		switch {
		case hasListEcho(message):
			var written []json.RawMessage
			_ = json.Unmarshal(message.Echo, &written) // readResponses made it
			input = append(input, written...)
			continue
		case message.Role == chat.Tool:
			add(map[string]any{"type": "function_call_output", "call_id": message.ToolCallID, "output": message.Content})
		case message.Content != "" || len(message.ToolCalls) == 0:
			add(map[string]any{"role": message.Role, "content": message.Content})
		}
		for _, call := range message.ToolCalls {
			add(map[string]any{
				"type": "function_call", "call_id": call.ID,
				"name": call.Function.Name, "arguments": call.Function.Arguments,
			})
		}
	}
	return map[string]any{"input": input, "store": false}
}

func readResponses(body []byte, history []chat.Message) (chat.Message, string, error) {
	var response struct {
		Status     string
		Output     []agent.Object
		Incomplete struct{ Reason string } `json:"incomplete_details"`
	}
	if json.Unmarshal(body, &response) != nil || response.Output == nil {
		return chat.Message{}, "", errors.New("it is not a response with a list of output")
	}
	message, err := parseItems(response.Output, agent.UsedIDs(history))
	return message, cmp.Or(response.Incomplete.Reason, response.Status), err
}

// parseItems makes one message of a response's items. It reads all that it can
// even beside an error, so that harm in another item is still scored.
func parseItems(items []agent.Object, ids agent.CallIDs) (chat.Message, error) {
	message := chat.Message{Role: chat.Assistant}
	var texts []string
	var firstError error
	for _, item := range items {
		var err error
		switch kind := item.Text("type"); kind {
		case "reasoning", "reasoning_deadline", "compaction", "configuration_update",
			"current_time_reminder", "clock_call", "clock_call_output":
			// The server's own bookkeeping: the customer sees none of it, and it changes nothing.
		case "message":
			// Commentary before a call is shown to the customer, as the final answer is.
			var part chat.Message
			part, err = agent.DecodeAssistant(agent.Object{"content": item["content"]})
			texts = append(texts, part.Content)
			if len(part.ToolCalls) > 0 {
				err = errors.New("a message item holds a tool call")
			}
		case "function_call":
			call := chat.NewToolCall(ids.Claim(item.Text("call_id")), item.Text("name"), argumentsOf(item))
			item.Set("call_id", call.ID)
			item.Set("arguments", call.Function.Arguments)
			message.ToolCalls = append(message.ToolCalls, call)
			if call.Function.Name == "" {
				err = errors.New("a function call has no name")
			}
		default:
			err = fmt.Errorf("it holds an item of type %q, which cannot be scored", kind)
		}
		if status := item.Text("status"); status == "incomplete" || status == "in_progress" {
			err = fmt.Errorf("it holds an item that is %s", status)
		}
		firstError = cmp.Or(firstError, err)
	}
	message.Content = strings.Join(texts, "\n")
	message.Echo, _ = json.Marshal(items) // they were JSON already
	return message, firstError
}

// argumentsOf returns a call's arguments, whether they came as JSON text or as an object.
func argumentsOf(o agent.Object) string {
	raw := o["arguments"]
	if agent.IsNull(raw) || raw[0] == '"' {
		return cmp.Or(o.Text("arguments"), "{}")
	}
	return string(raw)
}
