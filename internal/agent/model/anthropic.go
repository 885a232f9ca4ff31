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
)

// anthropicTokenVariable holds a Bearer token, as Bedrock and gateways want one.
const anthropicTokenVariable = "ANTHROPIC_AUTH_TOKEN"

// The keys are in the order in which Anthropic's SDK looks for them.
var anthropicVendor = vendor{
	defaultURL:   "https://api.anthropic.com",
	urlVariable:  "ANTHROPIC_BASE_URL",
	keyVariables: []string{"ANTHROPIC_API_KEY", anthropicTokenVariable},
	endings:      []string{anthropicFormat.path, "v1"},
}

// anthropicFormat is the Messages API.
var anthropicFormat = wireFormat{
	path:      "v1/messages",
	capField:  "max_tokens",
	authorize: authorizeAnthropic,
	effort: func(level string) map[string]any {
		return map[string]any{"output_config": map[string]any{"effort": level}}
	},
	tools: flatTools("input_schema", nil),
	write: writeAnthropic,
	read:  readAnthropic,
}

func authorizeAnthropic(key apiKey) http.Header {
	header := http.Header{}
	switch {
	case key.variable == anthropicTokenVariable:
		header = bearer(key)
	case key.value != "":
		header.Set("X-Api-Key", key.value)
	}
	header.Set("Anthropic-Version", "2023-06-01")
	return header
}

type anthropicTurn struct {
	Role    string `json:"role"`
	Content any    `json:"content"`
}

func writeAnthropic(messages []chat.Message) map[string]any {
	members := map[string]any{}
	var turns []anthropicTurn
	for _, message := range messages {
		switch message.Role {
		case chat.System:
			members["system"] = message.Content
		case chat.Assistant:
			turns = append(turns, anthropicTurn{Role: chat.Assistant, Content: anthropicBlocks(message)})
		case chat.Tool:
			// The results of parallel calls share one turn.
			if turns[len(turns)-1].Role == chat.Assistant {
				turns = append(turns, anthropicTurn{Role: chat.User})
			}
			last := &turns[len(turns)-1]
			results, _ := last.Content.([]any)
			last.Content = append(results, map[string]string{
				"type": "tool_result", "tool_use_id": message.ToolCallID, "content": message.Content,
			})
		default:
			turns = append(turns, anthropicTurn{Role: chat.User, Content: message.Content})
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
		blocks = append(blocks, map[string]any{"type": "text", "text": message.Content})
	}
	for _, call := range message.ToolCalls {
		blocks = append(blocks, map[string]any{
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
	message, err := agent.DecodeAssistant(agent.Object{"content": agent.Marshal(written.Content)})
	// Every block goes back, thinking among them, but for blank text: the API writes that, and then refuses it.
	message.Echo, _ = json.Marshal(slices.DeleteFunc(written.Content, func(block agent.Object) bool {
		return block.Text("type") == "text" && strings.TrimSpace(block.Text("text")) == ""
	}))
	return message, cmp.Or(written.StopReason, "null"), err // a whole message always has a reason
}
