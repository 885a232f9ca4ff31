package agenttest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"example.com/hearsay/internal/chat"
)

const thoughtSignature = "c2lnbmVkIHRob3VnaHQ="

type completionRequest struct {
	Model               string
	Messages            json.RawMessage
	Tools               json.RawMessage
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	ReasoningEffort     string `json:"reasoning_effort"`
	sampling
}

// strictMessage refuses the dialects that chat.Message accepts.
type strictMessage struct {
	Role        string
	Content     *string
	Refusal     *string
	Annotations []any
	ToolCallID  string `json:"tool_call_id"`
	ToolCalls   []struct {
		ID, Type     string
		Function     struct{ Name, Arguments string }
		ExtraContent struct {
			Google struct {
				ThoughtSignature string `json:"thought_signature"`
			}
		} `json:"extra_content"`
	} `json:"tool_calls"`
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func refuseAsOpenAI(status int, code any, message string) (int, any) {
	fault := fields{"message": message, "type": "invalid_request_error", "param": nil, "code": code}
	return status, fields{"error": fault}
}

func answerOpenAI(header http.Header, body []byte, model Model) (int, any) {
	req, messages, err := readCompletionRequest(body)
	switch {
	case header.Get("Authorization") != "Bearer "+Key:
		return refuseAsOpenAI(http.StatusUnauthorized, "invalid_api_key",
			"Incorrect API key provided: "+header.Get("Authorization"))
	case err != nil:
		return refuseAsOpenAI(http.StatusBadRequest, "invalid_value", err.Error())
	case req.Model == ResponsesName:
		return refuseAsOpenAI(http.StatusBadRequest, nil,
			"This model takes no function tools here: use /v1/responses or set reasoning_effort to 'none'.")
	case req.Model != ModelName && req.Model != ReasonerName:
		return refuseAsOpenAI(http.StatusNotFound, "model_not_found", "There is no model "+req.Model)
	case req.Model == ReasonerName && req.MaxTokens > 0:
		return refuseAsOpenAI(http.StatusBadRequest, "unsupported_parameter",
			"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
	}
	response, err := complete(req, len(messages), model, nil)
	if err != nil {
		return refuseAsOpenAI(http.StatusBadRequest, "invalid_value", err.Error())
	}
	return http.StatusOK, response
}

func answerGemini(header http.Header, body []byte, model Model) (int, any) {
	refuse := func(status int, label, message string) (int, any) {
		return status, []fields{{"error": fields{"code": status, "message": message, "status": label}}}
	}
	req, messages, err := readCompletionRequest(body)
	unsigned := false
	for _, m := range messages {
		if m.Role == chat.User {
			unsigned = false // Gemini checks only the current turn
		}
		if len(m.ToolCalls) > 0 && m.ToolCalls[0].ExtraContent.Google.ThoughtSignature != thoughtSignature {
			unsigned = true
		}
	}
	switch {
	case header.Get("Authorization") != "Bearer "+Key:
		return refuse(http.StatusBadRequest, "INVALID_ARGUMENT", "API key not valid.")
	case err != nil:
	case req.Model != ModelName:
		return refuse(http.StatusNotFound, "NOT_FOUND", "models/"+req.Model+" is not found")
	case unsigned:
		err = errors.New("a function call lacks its thought_signature")
	case bytes.Contains(req.Tools, []byte(`"format":`)):
		err = errors.New("format: only 'enum' and 'date-time' are supported for STRING type")
	}
	var response any
	if err == nil {
		signed := fields{"google": fields{"thought_signature": thoughtSignature}}
		response, err = complete(req, len(messages), model, signed)
	}
	if err != nil {
		return refuse(http.StatusBadRequest, "INVALID_ARGUMENT", err.Error())
	}
	return http.StatusOK, response
}

func readCompletionRequest(body []byte) (req completionRequest, messages []strictMessage, err error) {
	if err := decodeStrictly(body, &req); err != nil {
		return req, nil, err
	}
	if err := decodeStrictly(req.Messages, &messages); err != nil {
		return req, nil, fmt.Errorf("messages: %w", err)
	}
	var unanswered []string
	for i, m := range messages {
		at := slices.Index(unanswered, m.ToolCallID)
		switch {
		case m.Role == chat.Tool && at >= 0:
			unanswered = slices.Delete(unanswered, at, at+1)
		case m.Role == chat.Tool, len(unanswered) > 0:
			return req, nil, fmt.Errorf("messages[%d]: each call needs one tool message with its id", i)
		case m.Content == nil && len(m.ToolCalls) == 0:
			return req, nil, fmt.Errorf("messages[%d] has no content", i)
		}
		for _, call := range m.ToolCalls {
			if call.ID == "" || call.Type != "function" || slices.Contains(unanswered, call.ID) {
				return req, nil, fmt.Errorf("messages[%d]: each tool call needs its type and an id of its own", i)
			}
			unanswered = append(unanswered, call.ID)
		}
	}
	if len(unanswered) > 0 {
		return req, nil, fmt.Errorf("no tool message answers %q", unanswered)
	}
	return req, messages, nil
}

// complete puts extra on the first tool call alone, as Gemini does with its signature.
func complete(req completionRequest, turn int, model Model, extra fields) (any, error) {
	var messages []chat.Message
	if err := json.Unmarshal(req.Messages, &messages); err != nil {
		return nil, err
	}
	written, err := model(messages, string(req.Tools))
	if err != nil {
		return nil, err
	}
	message := fields{"role": chat.Assistant, "content": written.Content, "refusal": nil, "annotations": []any{}}
	reason := "stop"
	var calls []fields
	for i, call := range written.ToolCalls {
		id := fmt.Sprintf("call_%d_%d", turn, i)
		calls = append(calls, fields{"id": id, "type": "function", "function": call.Function})
	}
	if len(calls) > 0 {
		message["tool_calls"] = calls
		reason = "tool_calls"
		if written.Content == "" {
			message["content"] = nil
		}
		if extra != nil {
			calls[0]["extra_content"] = extra
		}
	}
	return fields{
		"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": req.Model + "-1",
		"choices": []fields{{"index": 0, "message": message, "finish_reason": reason}},
		"usage":   fields{"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
	}, nil
}
