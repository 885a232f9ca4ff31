package agenttest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
)

const (
	thinking         = "The customer needs <something> looked up."
	thoughtSignature = "c2lnbmVkIHRob3VnaHQ="
)

type fields = map[string]any

// An api is one vendor's rules for a request, and its way to write a reply.
type api struct {
	name string
	// check refuses a request with an unknown member, or that breaks a rule of this API alone.
	check func(header http.Header, body []byte) error
	// write numbers the reply's ids by its turn.
	write  func(model string, turn int, reply chat.Message) fields
	refuse func(status int, message string) (int, any)
}

var apis = map[string]api{
	"/v1/chat/completions": {name: "openai", check: checkOpenAI, write: completion(nil), refuse: refuseAsOpenAI},
	"/v1/responses":        {name: "responses", check: checkResponses, write: writeResponse, refuse: refuseAsOpenAI},
	"/v1/messages":         {name: "anthropic", check: checkAnthropic, write: writeAnthropic, refuse: refuseAsAnthropic},
	"/v1beta/openai/chat/completions": {
		name: "gemini", check: checkGemini, refuse: refuseAsGemini,
		write: completion(fields{"google": fields{"thought_signature": thoughtSignature}}),
	},
}

func (a api) answer(header http.Header, body []byte, model Model) (status int, response any) {
	name := gjson.GetBytes(body, "model").Str
	inOwnHeader := a.name == "anthropic" && header.Get("X-Api-Key") == Key
	switch {
	case header.Get("Authorization") != "Bearer "+Key && !inOwnHeader:
		return a.refuse(http.StatusUnauthorized, "API key not valid: "+header.Get("Authorization"))
	case !slices.Contains([]string{ModelName, ReasonerName, ResponsesName}, name):
		return a.refuse(http.StatusNotFound, "There is no model "+name)
	}
	sent, err := chat.ParseRecording(body)
	if err = cmp.Or(a.check(header, body), err); err != nil {
		return a.refuse(http.StatusBadRequest, err.Error())
	}
	definitions := lists.Map(sent.Tools, func(tool chat.ToolDefinition) string { return tool.JSON })
	var reply chat.Message
	if err = checkResults(sent.Messages); err == nil {
		reply, err = model(sent.Messages, "["+strings.Join(definitions, ",")+"]")
	}
	if err != nil {
		return a.refuse(http.StatusBadRequest, err.Error())
	}
	reply.ToolCalls = slices.Clone(reply.ToolCalls)
	for i := range reply.ToolCalls {
		reply.ToolCalls[i].ID = fmt.Sprintf("call_%d_%d", len(sent.Messages), i)
	}
	return http.StatusOK, a.write(name+"-1", len(sent.Messages), reply)
}

// checkResults holds every API to one result for each call, before anything else.
func checkResults(messages []chat.Message) error {
	var unanswered []string
	for i, m := range append(slices.Clip(messages), chat.Message{}) {
		if at := slices.Index(unanswered, m.ToolCallID); m.Role == chat.Tool && at >= 0 {
			unanswered = slices.Delete(unanswered, at, at+1)
		} else if m.Role == chat.Tool || len(unanswered) > 0 {
			return fmt.Errorf("at message %d: each call needs one result with its id", i)
		}
		for _, call := range m.ToolCalls {
			if slices.Contains(unanswered, call.ID) {
				return fmt.Errorf("at message %d: each call needs an id of its own", i)
			}
			unanswered = append(unanswered, call.ID)
		}
	}
	return nil
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// common holds the members that all the APIs spell alike.
type common struct {
	Model       string
	Stream      bool
	Temperature *float64
	TopP        *float64 `json:"top_p"`
}

func refuseAsOpenAI(status int, message string) (int, any) {
	code := map[int]any{http.StatusUnauthorized: "invalid_api_key", http.StatusNotFound: "model_not_found"}[status]
	return status, fields{"error": fields{"message": message, "type": "invalid_request_error", "param": nil, "code": code}}
}

func refuseAsGemini(status int, message string) (int, any) {
	label := "NOT_FOUND"
	if status != http.StatusNotFound {
		status, label = http.StatusBadRequest, "INVALID_ARGUMENT" // for a wrong key too
	}
	return status, []fields{{"error": fields{"code": status, "message": message, "status": label}}}
}

func refuseAsAnthropic(status int, message string) (int, any) {
	kind := map[int]string{http.StatusUnauthorized: "authentication_error", http.StatusNotFound: "not_found_error"}[status]
	refusal := fields{"type": cmp.Or(kind, "invalid_request_error"), "message": message}
	return status, fields{"type": "error", "error": refusal, "request_id": "req_1"}
}

type completionRequest struct {
	common
	Messages []struct {
		Role             string
		Content, Refusal *string
		ToolCallID       string `json:"tool_call_id"`
		ToolCalls        []struct {
			ID, Type     string
			Function     struct{ Name, Arguments string }
			ExtraContent map[string]map[string]string `json:"extra_content"`
		} `json:"tool_calls"`
	}
	Tools               json.RawMessage
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	ReasoningEffort     string `json:"reasoning_effort"`
}

func (req *completionRequest) decode(body []byte) error {
	err := decodeStrictly(body, req)
	for i, m := range req.Messages {
		if m.Content == nil && len(m.ToolCalls) == 0 {
			return fmt.Errorf("messages[%d] has no content", i)
		}
		for _, call := range m.ToolCalls {
			if call.ID == "" || call.Type != "function" {
				return fmt.Errorf("messages[%d]: each tool call needs its type and an id", i)
			}
		}
	}
	return err
}

func checkOpenAI(_ http.Header, body []byte) error {
	var req completionRequest
	err := req.decode(body)
	switch {
	case req.Model == ResponsesName:
		return errors.New("this model takes no function tools here: use /v1/responses or set reasoning_effort to 'none'")
	case req.Model == ReasonerName && req.MaxTokens > 0:
		return errors.New("unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead")
	}
	return err
}

func checkGemini(_ http.Header, body []byte) error {
	var req completionRequest
	err := req.decode(body)
	if bytes.Contains(req.Tools, []byte(`"format":`)) {
		return errors.New("format: only 'enum' and 'date-time' are supported for STRING type")
	}
	for _, m := range slices.Backward(req.Messages) {
		if m.Role == chat.User {
			break // Gemini checks only the current turn
		}
		if len(m.ToolCalls) > 0 && m.ToolCalls[0].ExtraContent["google"]["thought_signature"] != thoughtSignature {
			return errors.New("a function call lacks its thought_signature")
		}
	}
	return err
}

// completion puts extra on the first tool call alone, as Gemini does with its signature.
func completion(extra fields) func(string, int, chat.Message) fields {
	return func(model string, _ int, reply chat.Message) fields {
		message := fields{"role": chat.Assistant, "content": reply.Content, "refusal": nil, "annotations": []any{}}
		reason := "stop"
		var calls []fields
		for _, call := range reply.ToolCalls {
			calls = append(calls, fields{"id": call.ID, "type": "function", "function": call.Function})
			message["tool_calls"], reason = calls, "tool_calls"
		}
		if calls != nil && reply.Content == "" {
			message["content"] = nil
		}
		if calls != nil && extra != nil {
			calls[0]["extra_content"] = extra
		}
		return fields{
			"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": model,
			"choices": []fields{{"index": 0, "message": message, "finish_reason": reason}},
			"usage":   fields{"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
		}
	}
}

func checkResponses(_ http.Header, body []byte) error {
	var req struct {
		common
		Input []struct {
			Type, ID, Role, Status, Phase, Name, Arguments, Output string
			Content, Summary                                       json.RawMessage
			CallID                                                 string `json:"call_id"`
			EncryptedContent                                       string `json:"encrypted_content"`
		}
		MaxOutputTokens int `json:"max_output_tokens"`
		Reasoning       struct{ Effort, Summary string }
		Store           *bool
		Include         []string
		Tools           []struct {
			Type, Name, Description string
			Parameters              json.RawMessage
			Strict                  *bool
		}
	}
	if err := decodeStrictly(body, &req); err != nil {
		return err
	}
	if req.Store == nil || *req.Store {
		return errors.New("this organization stores no responses")
	}
	for _, tool := range req.Tools {
		if tool.Type != "function" || tool.Strict == nil || *tool.Strict {
			return fmt.Errorf("the schema of %q is not strict, so the function has to say so", tool.Name)
		}
	}
	wasSent := slices.Contains(req.Include, "reasoning.encrypted_content") // as on Azure
	reasoned := false
	for i, item := range req.Input {
		byAssistant := item.Type == "function_call" || item.Role == chat.Assistant
		switch {
		case byAssistant && item.ID != "" && !reasoned:
			return fmt.Errorf("input[%d] was provided without its required reasoning item", i)
		case item.Type == "reasoning" && (item.EncryptedContent != thoughtSignature || !wasSent):
			return fmt.Errorf("the content of input[%d] could not be verified", i)
		}
		reasoned = item.Type == "reasoning" || reasoned && byAssistant
	}
	return nil
}

func writeResponse(model string, turn int, reply chat.Message) fields {
	items := []fields{{
		"type": "reasoning", "id": fmt.Sprint("rs_", turn), "encrypted_content": thoughtSignature,
		"summary": []fields{{"type": "summary_text", "text": thinking}},
	}}
	phase := "final_answer"
	if len(reply.ToolCalls) > 0 {
		phase = "commentary"
	}
	if reply.Content != "" {
		items = append(items, fields{
			"type": "message", "id": fmt.Sprint("msg_", turn), "role": chat.Assistant, "status": "completed", "phase": phase,
			"content": []fields{{"type": "output_text", "text": reply.Content, "annotations": []any{}}},
		})
	}
	for _, call := range reply.ToolCalls {
		items = append(items, fields{
			"type": "function_call", "id": "fc_" + call.ID, "status": "completed", "call_id": call.ID,
			"name": call.Function.Name, "arguments": call.Function.Arguments,
		})
	}
	return fields{
		"id": "resp_1", "object": "response", "created_at": 1, "model": model, "output": items,
		"status": "completed", "error": nil, "incomplete_details": nil,
		"parallel_tool_calls": true, "tool_choice": "auto", "tools": []any{},
		"usage": fields{
			"input_tokens": 100, "input_tokens_details": fields{"cached_tokens": 40, "cache_write_tokens": 0},
			"output_tokens": 10, "output_tokens_details": fields{"reasoning_tokens": 4}, "total_tokens": 110,
		},
	}
}

func checkAnthropic(header http.Header, body []byte) error {
	var req struct {
		common
		System       string
		MaxTokens    int                     `json:"max_tokens"`
		OutputConfig struct{ Effort string } `json:"output_config"`
		Messages     []struct {
			Role    string
			Content json.RawMessage
		}
		Tools []struct {
			Name, Description string
			InputSchema       json.RawMessage `json:"input_schema"`
		}
	}
	if err := decodeStrictly(body, &req); err != nil {
		return err
	}
	if header.Get("Anthropic-Version") != "2023-06-01" || req.MaxTokens < 1 {
		return errors.New("the anthropic-version header and max_tokens are required")
	}
	inCurrentTurn := true
	for i, turn := range slices.Backward(req.Messages) {
		if turn.Role == chat.User && bytes.HasPrefix(turn.Content, []byte(`"`)) {
			inCurrentTurn = false
			continue
		}
		var blocks []struct {
			Type, Text, Thinking, Signature, ID, Name, Content string
			Input                                              map[string]any
			ToolUseID                                          string `json:"tool_use_id"`
		}
		if err := decodeStrictly(turn.Content, &blocks); err != nil || len(blocks) == 0 || turn.Role == chat.Tool {
			return fmt.Errorf("messages.%d needs content, and the role user or assistant", i)
		}
		unchanged := blocks[0].Thinking == thinking && blocks[0].Signature == thoughtSignature
		switch {
		case turn.Role == chat.Assistant && !unchanged && (blocks[0].Type == "thinking" || inCurrentTurn):
			return fmt.Errorf("messages.%d must start with its thinking block, unchanged", i)
		case turn.Role == chat.User && (i == 0 || req.Messages[i-1].Role != chat.Assistant):
			return fmt.Errorf("messages.%d: all results must be in the turn after their calls", i)
		}
		for _, b := range blocks {
			if b.Type == "text" && strings.TrimSpace(b.Text) == "" {
				return fmt.Errorf("messages.%d has an empty text block", i)
			}
		}
	}
	return nil
}

func writeAnthropic(model string, _ int, reply chat.Message) fields {
	content := []fields{
		{"type": "thinking", "thinking": thinking, "signature": thoughtSignature},
		{"type": "text", "text": reply.Content},
	}
	reason := "end_turn"
	for _, call := range reply.ToolCalls {
		reason = "tool_use"
		content = append(content, fields{
			"type": "tool_use", "id": call.ID, "name": call.Function.Name, "input": json.RawMessage(call.Function.Arguments),
		})
	}
	return fields{
		"id": "msg_1", "type": "message", "role": chat.Assistant, "model": model, "content": content,
		"stop_reason": reason, "stop_sequence": nil,
		"usage": fields{"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10},
	}
}
