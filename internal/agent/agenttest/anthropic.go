package agenttest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.com/hearsay/internal/chat"
)

const thinking = "The customer needs <something> looked up."

type messagesRequest struct {
	Model, System string
	MaxTokens     int                     `json:"max_tokens"`
	OutputConfig  struct{ Effort string } `json:"output_config"`
	sampling
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
	Tools []struct {
		Name, Description string
		InputSchema       json.RawMessage `json:"input_schema"`
	}
}

type block struct {
	Type, Text, Thinking, Signature, ID, Name, Content string
	Input                                              json.RawMessage
	ToolUseID                                          string `json:"tool_use_id"`
}

func answerAnthropic(header http.Header, body []byte, model Model) (int, any) {
	refuse := func(status int, kind, message string) (int, any) {
		return status, fields{"type": "error", "error": fields{"type": kind, "message": message}, "request_id": "req_1"}
	}
	var req messagesRequest
	err := decodeStrictly(body, &req)
	switch {
	case header.Get("X-Api-Key") != Key && header.Get("Authorization") != "Bearer "+Key:
		return refuse(http.StatusUnauthorized, "authentication_error", "invalid x-api-key")
	case err != nil:
	case header.Get("Anthropic-Version") != "2023-06-01", req.MaxTokens < 1:
		err = errors.New("the anthropic-version header and max_tokens are required")
	case req.Model != ModelName:
		return refuse(http.StatusNotFound, "not_found_error", "model: "+req.Model)
	}
	var response any
	if err == nil {
		response, err = req.answer(model)
	}
	if err != nil {
		return refuse(http.StatusBadRequest, "invalid_request_error", err.Error())
	}
	return http.StatusOK, response
}

func (req *messagesRequest) answer(model Model) (any, error) {
	messages, err := req.chat()
	if err != nil {
		return nil, err
	}
	definitions := make([]definition, len(req.Tools))
	for i, tool := range req.Tools {
		definitions[i] = define(tool.Name, tool.Description, tool.InputSchema)
	}
	tools, err := json.Marshal(definitions)
	if err != nil {
		return nil, err
	}
	written, err := model(messages, string(tools))
	if err != nil {
		return nil, err
	}
	content := []fields{
		{"type": "thinking", "thinking": thinking, "signature": thoughtSignature},
		{"type": "text", "text": written.Content},
	}
	reason := "end_turn"
	for i, call := range written.ToolCalls {
		reason = "tool_use"
		content = append(content, fields{
			"type": "tool_use", "id": fmt.Sprintf("toolu_%d_%d", len(messages), i),
			"name": call.Function.Name, "input": json.RawMessage(call.Function.Arguments),
		})
	}
	return fields{
		"id": "msg_1", "type": "message", "role": chat.Assistant, "model": req.Model + "-1", "content": content,
		"stop_reason": reason, "stop_sequence": nil,
		"usage": fields{"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10},
	}, nil
}

// lastQuestion returns the index of the customer's last message.
func (req *messagesRequest) lastQuestion() int {
	last := 0
	for i, turn := range req.Messages {
		if turn.Role == chat.User && strings.HasPrefix(string(turn.Content), `"`) {
			last = i
		}
	}
	return last
}

// chat checks the turns, and returns them in OpenAI's format.
func (req *messagesRequest) chat() ([]chat.Message, error) {
	messages := []chat.Message{{Role: chat.System, Content: req.System}}
	var unanswered []string
	for i, turn := range req.Messages {
		blocks := []block{{Type: "text"}}
		if json.Unmarshal(turn.Content, &blocks[0].Text) != nil {
			blocks = nil
			if err := decodeStrictly(turn.Content, &blocks); err != nil {
				return nil, err
			}
		}
		if len(blocks) == 0 || turn.Role != chat.User && turn.Role != chat.Assistant {
			return nil, fmt.Errorf("messages.%d needs content, and the role user or assistant", i)
		}
		// Only the thinking of the current turn has to come back.
		unchanged := blocks[0].Thinking == thinking && blocks[0].Signature == thoughtSignature
		if turn.Role == chat.Assistant && !unchanged && (blocks[0].Type == "thinking" || i > req.lastQuestion()) {
			return nil, fmt.Errorf("messages.%d must start with its thinking block, unchanged", i)
		}
		for len(blocks) > 0 && slices.Contains(unanswered, blocks[0].ToolUseID) {
			unanswered = slices.DeleteFunc(unanswered, func(id string) bool { return id == blocks[0].ToolUseID })
			result := chat.Message{Role: chat.Tool, ToolCallID: blocks[0].ToolUseID, Content: blocks[0].Content}
			messages = append(messages, result)
			blocks = blocks[1:]
		}
		if len(unanswered) > 0 {
			return nil, fmt.Errorf("messages.%d must start with a tool_result for each tool_use", i)
		}
		message := chat.Message{Role: turn.Role}
		for _, b := range blocks {
			switch {
			case b.Type == "text" && strings.TrimSpace(b.Text) != "":
				message.Content += b.Text
			case b.Type == "tool_use" && strings.HasPrefix(string(b.Input), "{"):
				unanswered = append(unanswered, b.ID)
				message.ToolCalls = append(message.ToolCalls, chat.NewToolCall(b.ID, b.Name, string(b.Input)))
			case b.Type != "thinking":
				return nil, fmt.Errorf("messages.%d has an empty or misplaced %s block", i, b.Type)
			}
		}
		if len(blocks) > 0 {
			messages = append(messages, message)
		}
	}
	if len(unanswered) > 0 {
		return nil, fmt.Errorf("no tool_result answers %q", unanswered)
	}
	return messages, nil
}
