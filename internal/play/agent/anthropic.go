package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/chat"
)

var anthropicVendor = vendor{"https://api.anthropic.com", "ANTHROPIC_BASE_URL", []string{"ANTHROPIC_API_KEY"}}

// anthropic speaks the Messages API.
type anthropic struct{ *provider }

func openAnthropic(model string, opts Options) (Agent, error) {
	base, err := anthropicVendor.baseURL()
	if err != nil {
		return nil, err
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/v1")
	p, err := anthropicVendor.open(base, "v1/messages", model, opts)
	if err != nil {
		return nil, err
	}
	p.header.Set("Anthropic-Version", "2023-06-01")
	if p.key != "" {
		p.header.Set("X-Api-Key", p.key)
	}
	return anthropic{p}, nil
}

func (a anthropic) Settings() map[string]string { return a.settings("max_tokens") }

func (a anthropic) Next(ctx context.Context, req Request) (Reply, error) {
	tools, err := chat.ParseTools(req.Tools)
	if err != nil {
		return Reply{}, err
	}
	body, err := a.send(ctx, "max_tokens", anthropicFields(req.Messages, tools))
	if err != nil {
		return Reply{}, err
	}
	reply, err := a.read(body)
	a.secrets.scrubReply(&reply, req)
	return reply, err
}

func anthropicFields(messages []chat.Message, tools []chat.ToolDefinition) map[string]any {
	type turn struct {
		Role    string `json:"role"`
		Content any    `json:"content"`
	}
	fields := map[string]any{}
	var turns []turn
	for _, message := range messages {
		switch message.Role {
		case chat.System:
			fields["system"] = message.Content
		case chat.Assistant:
			turns = append(turns, turn{chat.Assistant, message.Echo})
		case chat.Tool:
			// The results of parallel calls share one turn.
			if turns[len(turns)-1].Role == chat.Assistant {
				turns = append(turns, turn{Role: chat.User})
			}
			last := &turns[len(turns)-1]
			results, _ := last.Content.([]any)
			last.Content = append(results, map[string]string{"type": "tool_result", "tool_use_id": message.ToolCallID, "content": message.Content})
		default:
			turns = append(turns, turn{chat.User, message.Content})
		}
	}
	fields["messages"] = turns
	var definitions []any
	for _, t := range tools {
		definitions = append(definitions, map[string]any{"name": t.Name, "description": t.Description, "input_schema": t.Parameters})
	}
	if definitions != nil {
		fields["tools"] = definitions
	}
	return fields
}

func (a anthropic) read(body []byte) (Reply, error) {
	var m struct {
		Model      string
		Content    []object
		StopReason string `json:"stop_reason"`
		Usage      struct {
			Input      int `json:"input_tokens"`
			CacheRead  int `json:"cache_read_input_tokens"`
			CacheWrite int `json:"cache_creation_input_tokens"`
			Output     int `json:"output_tokens"`
		}
	}
	if err := json.Unmarshal(body, &m); err != nil || m.Content == nil {
		return Reply{}, a.unclear(errors.New("it is not a message"), body)
	}
	message, unclear := parseBlocks(m.Content)
	usage := chat.Usage{InputTokens: m.Usage.Input + m.Usage.CacheRead + m.Usage.CacheWrite, OutputTokens: m.Usage.Output}
	reply := Reply{Message: message, Model: m.Model, Usage: usage}
	switch m.StopReason {
	case "max_tokens", "model_context_window_exceeded":
		return reply, errTokenLimit
	case "refusal":
		return reply, errors.New("the provider's safety filter cut the reply off")
	case "tool_use":
		if unclear == nil && len(message.ToolCalls) == 0 {
			unclear = errMissingCall
		}
	case "end_turn", "stop_sequence":
	default:
		unclear = fmt.Errorf("it ends with stop_reason %q", m.StopReason)
	}
	if unclear != nil {
		return reply, a.unclear(unclear, body)
	}
	return reply, nil
}

// parseBlocks keeps every block for the next request, thinking blocks among
// them, but for empty text: the API writes that, and then refuses it.
func parseBlocks(blocks []object) (chat.Message, error) {
	fields := object{}
	fields.set("content", slices.DeleteFunc(blocks, func(block object) bool {
		return block.text("type") == "text" && strings.TrimSpace(block.text("text")) == ""
	}))
	message, err := decodeAssistant(fields)
	message.Echo = fields["content"]
	return message, err
}
