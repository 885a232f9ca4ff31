package agent

import (
	"encoding/json"
	"errors"
	"strings"

	"example.com/hearsay/internal/chat"
)

const completionsPath = "chat/completions"

// completionsFormat is OpenAI's Chat Completions, which most other servers speak too.
var completionsFormat = wireFormat{
	path:      completionsPath,
	capField:  "max_tokens",
	authorize: bearer,
	effort:    func(level string) map[string]any { return map[string]any{"reasoning_effort": level} },
	write:     writeCompletions,
	read:      readCompletions,
}

// errMalformedCall is Gemini's own failure to parse what its model wrote, which seldom happens twice.
var errMalformedCall = &Transient{Err: errors.New("the model wrote a tool call that its server could not read")}

func writeCompletions(messages []chat.Message, tools string) (map[string]any, error) {
	definitions, err := chat.ParseTools(tools)
	if err != nil {
		return nil, err
	}
	members := map[string]any{"messages": wireMessages(messages)}
	if len(definitions) > 0 {
		members["tools"] = json.RawMessage(tools)
	}
	return members, nil
}

func readCompletions(body []byte, history []chat.Message) (Reply, error) {
	var completion struct{ Choices []json.RawMessage }
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) != 1 {
		return Reply{}, unclearf("it is not a chat completion with one choice")
	}
	if f := parseFault(completion.Choices[0]); f.reported {
		return Reply{}, f
	}
	var choice struct {
		Message      json.RawMessage
		FinishReason string `json:"finish_reason"`
	}
	if err := json.Unmarshal(completion.Choices[0], &choice); err != nil {
		return Reply{}, unclearIf(err)
	}
	message, err := parseAssistant(choice.Message, history)
	reply := Reply{Message: message}
	reason := strings.ToLower(choice.FinishReason)
	if strings.Contains(reason, "malformed_function_call") {
		return reply, errMalformedCall
	}
	switch reason {
	case "length", "max_tokens", "model_length":
		return reply, errTokenLimit
	case "content_filter":
		return reply, errContentFilter
	case "tool_calls", "function_call", "tool_use":
		if err == nil && len(message.ToolCalls) == 0 {
			return reply, errMissingCall
		}
	case "stop", "", "eos", "eos_token", "end_turn", "stop_sequence":
	default:
		return reply, unclearf("it ends with finish_reason %q", reason)
	}
	return reply, unclearIf(err)
}
