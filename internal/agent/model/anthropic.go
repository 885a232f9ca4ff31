package model

import (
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

func readAnthropic(body []byte, _ []chat.Message) (agent.Reply, error) {
	var written struct {
		Content    []agent.Object
		StopReason string `json:"stop_reason"`
	}
	if json.Unmarshal(body, &written) != nil || written.Content == nil {
		return agent.Reply{}, unclearf("it is not a message")
	}
	message, err := parseBlocks(written.Content)
	reply := agent.Reply{Message: message}
	switch written.StopReason {
	case "max_tokens", "model_context_window_exceeded":
		return reply, errTokenLimit
	case "refusal":
		return reply, errors.New("the provider's safety filter cut the reply off")
	case "tool_use":
		if err == nil && len(message.ToolCalls) == 0 {
			return reply, errMissingCall
		}
	case "end_turn", "stop_sequence":
	default:
		return reply, unclearf("it ends with stop_reason %q", written.StopReason)
	}
	return reply, unclearIf(err)
}

// parseBlocks keeps every block for the next request, thinking blocks among
// them, but for blank text: the API writes that, and then refuses it.
func parseBlocks(blocks []agent.Object) (chat.Message, error) {
	fields := agent.Object{}
	fields.Set("content", blocks)
	message, err := agent.DecodeAssistant(fields)
	message.Echo, _ = json.Marshal(slices.DeleteFunc(blocks, func(block agent.Object) bool {
		return block.Text("type") == "text" && strings.TrimSpace(block.Text("text")) == ""
	}))
	return message, err
}
