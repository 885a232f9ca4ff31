package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// anthropicKeyVariable holds the one key that is no Bearer token. Bedrock and gateways want a token.
const anthropicKeyVariable = "ANTHROPIC_API_KEY"

// anthropic speaks the Messages API.
var anthropic = vendor{
	defaultURL:   "https://api.anthropic.com",
	urlVariable:  "ANTHROPIC_BASE_URL",
	root:         "v1",
	header:       http.Header{"Anthropic-Version": {"2023-06-01"}},
	keyVariables: []string{anthropicKeyVariable, "ANTHROPIC_AUTH_TOKEN"},
	format: wireFormat{
		path:     "messages",
		capField: "max_tokens",
		effort:   func(level string) object { return object{"output_config": object{"effort": level}} },
		tool:     func(definition json.RawMessage) any { return flatTool(definition, "input_schema") },
		write:    writeAnthropic,
		read:     readAnthropic,
	},
}

func writeAnthropic(messages []chat.Message) object {
	members := object{}
	var turns, results []object
	for i, m := range messages {
		switch m.Role {
		case chat.System:
			members["system"] = m.Content
		case chat.Assistant:
			turns = append(turns, object{"role": chat.Assistant, "content": anthropicBlocks(m)})
		case chat.Tool:
			// The results of parallel calls share one turn.
			results = append(results, object{"type": "tool_result", "tool_use_id": m.ToolCallID, "content": m.Content})
			if i+1 == len(messages) || messages[i+1].Role != chat.Tool {
				turns, results = append(turns, object{"role": chat.User, "content": results}), nil
			}
		default:
			turns = append(turns, object{"role": chat.User, "content": m.Content})
		}
	}
	members["messages"] = turns
	return members
}

func anthropicBlocks(message chat.Message) any {
	if hasListEcho(message) {
		return message.Echo
	}
	var blocks []any
	if strings.TrimSpace(message.Content) != "" {
		blocks = append(blocks, object{"type": "text", "text": message.Content})
	}
	for _, call := range message.ToolCalls {
		blocks = append(blocks, object{
			"type": "tool_use", "id": call.ID,
			"name": call.Function.Name, "input": json.RawMessage(call.Function.Arguments),
		})
	}
	return blocks
}

func readAnthropic(body []byte, _ []chat.Message) (chat.Message, string, error) {
	var written struct {
		Content    []agent.Object
		StopReason string `json:"stop_reason"`
	}
	if json.Unmarshal(body, &written) != nil || written.Content == nil {
		return chat.Message{}, "", errors.New("it is not a message")
	}
	message, err := agent.DecodeAssistant(agent.Object{"content": jsontree.Line(written.Content)})
	// Every block goes back, thinking among them, but for blank text: the API writes that, and then refuses it.
	message.Echo, _ = json.Marshal(slices.DeleteFunc(written.Content, func(block agent.Object) bool {
		return block.Text("type") == "text" && strings.TrimSpace(block.Text("text")) == ""
	}))
	return message, cmp.Or(written.StopReason, "null"), err // a whole message always has a reason
}
