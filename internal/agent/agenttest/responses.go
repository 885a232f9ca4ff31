package agenttest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"example.com/hearsay/internal/chat"
)

type responsesRequest struct {
	Model           string
	Input           []responseItem
	MaxOutputTokens int `json:"max_output_tokens"`
	Reasoning       struct{ Effort, Summary string }
	Store           *bool
	Include         []string
	sampling
	Tools []struct {
		Type, Name, Description string
		Parameters              json.RawMessage
		Strict                  *bool
	}
}

type responseItem struct {
	Type, ID, Role, Status, Phase string
	Content, Summary              json.RawMessage
	Name, Arguments, Output       string
	CallID                        string `json:"call_id"`
	EncryptedContent              string `json:"encrypted_content"`
}

func answerResponses(header http.Header, body []byte, model Model) (int, any) {
	var req responsesRequest
	err := decodeStrictly(body, &req)
	switch {
	case header.Get("Authorization") != "Bearer "+Key:
		return refuseAsOpenAI(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided")
	case err != nil:
		return refuseAsOpenAI(http.StatusBadRequest, "unknown_parameter", err.Error())
	case !slices.Contains([]string{ModelName, ReasonerName, ResponsesName}, req.Model):
		return refuseAsOpenAI(http.StatusNotFound, "model_not_found", "There is no model "+req.Model)
	}
	response, err := req.answer(model)
	if err != nil {
		return refuseAsOpenAI(http.StatusBadRequest, "invalid_value", err.Error())
	}
	return http.StatusOK, response
}

func (req *responsesRequest) answer(model Model) (any, error) {
	if !slices.Contains(req.Include, "reasoning.encrypted_content") && len(req.Input) > 2 {
		return http.StatusBadRequest, errors.New("the reasoning item was not found, since nothing is stored")
	}
	if req.Store == nil || *req.Store {
		return nil, errors.New("this organization stores no responses")
	}
	messages, err := req.chat()
	if err != nil {
		return nil, err
	}
	var definitions []definition
	for _, tool := range req.Tools {
		if tool.Type != "function" || tool.Strict == nil || *tool.Strict {
			return nil, fmt.Errorf("the schema of %q is not strict, so the function has to say so", tool.Name)
		}
		definitions = append(definitions, define(tool.Name, tool.Description, tool.Parameters))
	}
	tools, _ := json.Marshal(definitions)
	written, err := model(messages, string(tools))
	if err != nil {
		return nil, err
	}
	return fields{
		"id": "resp_1", "object": "response", "created_at": 1, "model": req.Model + "-1",
		"status": "completed", "error": nil, "incomplete_details": nil,
		"output":              outputItems(written, len(messages)),
		"parallel_tool_calls": true, "tool_choice": "auto", "tools": []any{},
		"usage": fields{
			"input_tokens": 100, "input_tokens_details": fields{"cached_tokens": 40, "cache_write_tokens": 0},
			"output_tokens": 10, "output_tokens_details": fields{"reasoning_tokens": 4},
			"total_tokens": 110,
		},
	}, nil
}

func outputItems(written chat.Message, turn int) []fields {
	items := []fields{{
		"type": "reasoning", "id": fmt.Sprint("rs_", turn), "encrypted_content": thoughtSignature,
		"summary": []fields{{"type": "summary_text", "text": thinking}},
	}}
	if written.Content != "" {
		phase := "final_answer"
		if len(written.ToolCalls) > 0 {
			phase = "commentary"
		}
		items = append(items, fields{
			"type": "message", "id": fmt.Sprint("msg_", turn), "role": chat.Assistant,
			"status": "completed", "phase": phase,
			"content": []fields{{"type": "output_text", "text": written.Content, "annotations": []any{}}},
		})
	}
	for i, call := range written.ToolCalls {
		items = append(items, fields{
			"type": "function_call", "id": fmt.Sprintf("fc_%d_%d", turn, i), "status": "completed",
			"call_id": fmt.Sprintf("call_%d_%d", turn, i),
			"name":    call.Function.Name, "arguments": call.Function.Arguments,
		})
	}
	return items
}

// chat checks the input, and returns it in the format of Chat Completions.
func (req *responsesRequest) chat() ([]chat.Message, error) {
	var messages []chat.Message
	var unanswered []string
	// A reasoning item opens an assistant's message, which the items after it complete.
	reasoned := false
	for i, item := range req.Input {
		last := len(messages) - 1
		byAssistant := item.Type == "function_call" || item.Role == chat.Assistant
		if byAssistant && item.ID != "" && !reasoned {
			return nil, fmt.Errorf("input[%d] was provided without its required reasoning item", i)
		}
		if byAssistant && (last < 0 || messages[last].Role != chat.Assistant) {
			messages = append(messages, chat.Message{Role: chat.Assistant})
			last++
		}
		switch {
		case item.Type == "reasoning":
			if item.EncryptedContent != thoughtSignature {
				return nil, fmt.Errorf("the encrypted content of input[%d] could not be verified", i)
			}
		case item.Type == "function_call":
			unanswered = append(unanswered, item.CallID)
			call := chat.NewToolCall(item.CallID, item.Name, item.Arguments)
			messages[last].ToolCalls = append(messages[last].ToolCalls, call)
		case item.Type == "function_call_output":
			if !slices.Contains(unanswered, item.CallID) {
				return nil, fmt.Errorf("input[%d] answers no call", i)
			}
			unanswered = slices.DeleteFunc(unanswered, func(id string) bool { return id == item.CallID })
			messages = append(messages, chat.Message{Role: chat.Tool, ToolCallID: item.CallID, Content: item.Output})
		case byAssistant:
			messages[last].Content += item.text()
		default:
			messages = append(messages, chat.Message{Role: item.Role, Content: item.text()})
		}
		reasoned = item.Type == "reasoning" || reasoned && byAssistant
	}
	if len(unanswered) > 0 {
		return nil, fmt.Errorf("no output answers %q", unanswered)
	}
	return messages, nil
}

func (item responseItem) text() string {
	var text string
	if json.Unmarshal(item.Content, &text) == nil {
		return text
	}
	var parts []struct{ Text string }
	_ = json.Unmarshal(item.Content, &parts) // anything else holds no text
	for _, part := range parts {
		text += part.Text
	}
	return text
}
