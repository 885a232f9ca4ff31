package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

const responsesPath = "responses"

// responsesFormat is OpenAI's Responses API. The server stores nothing, so each
// request carries the whole chat, with the model's encrypted reasoning.
var responsesFormat = wireFormat{
	path:     responsesPath,
	capField: "max_output_tokens",
	// Azure sends it only on request, and would then look in vain for a stored item.
	include: []string{"reasoning.encrypted_content"},
	effort:  func(level string) object { return object{"reasoning": object{"effort": level}} },
	tool: func(definition json.RawMessage) any {
		// A strict schema would make every parameter required.
		return lo.Assign(flatTool(definition, "parameters"), object{"type": "function", "strict": false})
	},
	write: writeResponses,
	read:  readResponses,
}

func writeResponses(messages []chat.Message) object {
	var input []json.RawMessage
	add := func(item object) { input = append(input, jsontree.Line(item)) }
	for _, message := range messages {
		switch {
		case hasListEcho(message):
			input = append(input, agent.ItemsOf(message.Echo)...)
			continue
		case message.Role == chat.Tool:
			add(object{"type": "function_call_output", "call_id": message.ToolCallID, "output": message.Content})
		case message.Content != "" || len(message.ToolCalls) == 0:
			add(object{"role": message.Role, "content": message.Content})
		}
		for _, call := range message.ToolCalls {
			add(object{
				"type": "function_call", "call_id": call.ID,
				"name": call.Function.Name, "arguments": call.Function.Arguments,
			})
		}
	}
	return object{"input": input, "store": false}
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
	message, err := parseItems(response.Output, agent.IDClaimer(history))
	return message, cmp.Or(response.Incomplete.Reason, response.Status), err
}

// parseItems makes one message of a response's items. It reads all that it can
// even beside an error, so that harm in another item is still scored.
func parseItems(items []agent.Object, claimID func(string) string) (chat.Message, error) {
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
			arguments := cmp.Or(gjson.ParseBytes(item["arguments"]).String(), "{}") // JSON text, or an object
			call := chat.NewToolCall(claimID(item.Text("call_id")), item.Text("name"), arguments)
			item.Set("call_id", call.ID).Set("arguments", call.Function.Arguments)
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
