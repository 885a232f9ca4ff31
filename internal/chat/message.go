package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

var roles = map[string]string{
	System: System, "developer": System,
	User: User, "human": User,
	Assistant: Assistant, "ai": Assistant, "model": Assistant,
	Tool: Tool, "function": Tool,
}

// wireMessage leaves out fields such as reasoning_content: no customer sees them.
type wireMessage struct {
	Role         string          `json:"role"`
	Content      json.RawMessage `json:"content"`
	Refusal      string          `json:"refusal"`
	ToolCalls    []wireCall      `json:"tool_calls"`
	FunctionCall *wireCall       `json:"function_call"`
	ToolCallID   json.RawMessage `json:"tool_call_id"`
	wireEnding
	// Text and Parts are where other formats keep the content.
	Text  json.RawMessage `json:"text"`
	Parts json.RawMessage `json:"parts"`
}

// wireCall is OpenAI's nested call, or the flat one of Anthropic, Inspect or LangChain.
type wireCall struct {
	ID        json.RawMessage `json:"id"`
	Function  json.RawMessage `json:"function"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	Args      json.RawMessage `json:"args"`
	Input     json.RawMessage `json:"input"`
}

type wirePart struct {
	wireCall
	Type      string          `json:"type"`
	Text      *string         `json:"text"`
	Thought   bool            `json:"thought"`
	Refusal   string          `json:"refusal"`
	ToolUseID string          `json:"tool_use_id"`
	Content   json.RawMessage `json:"content"`
}

// UnmarshalJSON reads one message as tolerantly as [Parse] does.
func (m *Message) UnmarshalJSON(data []byte) error {
	var wire wireMessage
	if err := json.Unmarshal(data, &wire); err != nil {
		return explain(err)
	}
	decoded, _, err := wire.decode()
	*m = decoded
	return err
}

// decode returns the message, and the tool results that were parts of it.
func (w *wireMessage) decode() (m Message, results []Message, err error) {
	m = Message{Role: roles[strings.ToLower(strings.TrimSpace(w.Role))], ToolCallID: textOf(w.ToolCallID)}
	if m.Role == "" {
		return m, nil, fmt.Errorf(`its "role" is %.40q; use system, user, assistant or tool`, w.Role)
	}
	if m.Role == Assistant && isNull(w.Content) && (!isNull(w.Text) || !isNull(w.Parts)) {
		return m, nil, errors.New(`it has "text" or "parts" in place of "content"; follow OpenAI's chat format`)
	}
	if results, err = m.addContent(w.Content); err != nil {
		if m.Role == Assistant {
			return m, nil, err
		}
		// Only the agent's messages are scored, and a tool may return any JSON.
		m.Content, m.ToolCalls = string(w.Content), nil
	}
	if w.Refusal != m.Content {
		m.addText(w.Refusal)
	}
	calls := w.ToolCalls
	if len(calls) == 0 && w.FunctionCall != nil {
		calls = []wireCall{*w.FunctionCall}
	}
	if len(calls) > 0 {
		m.ToolCalls = nil // LangChain repeats the content's tool_use parts in tool_calls
	}
	for _, call := range calls {
		if err := m.addCall(call); err != nil {
			return m, nil, err
		}
	}
	if m.Role != Assistant && len(m.ToolCalls) > 0 {
		return m, nil, fmt.Errorf("it holds a tool call but its role is %s; calls belong in assistant messages", m.Role)
	}
	return m, results, nil
}

func (m *Message) addContent(content json.RawMessage) (results []Message, err error) {
	if isNull(content) || content[0] == '"' {
		m.addText(textOf(content))
		return nil, nil
	}
	parts := []json.RawMessage{content}
	if content[0] == '[' {
		parts = nil // or the first part would be decoded over content itself
		if err := json.Unmarshal(content, &parts); err != nil {
			return nil, err
		}
	}
	var texts []string
	for _, raw := range parts {
		var part wirePart
		if raw[0] == '"' {
			part.Text = new(textOf(raw))
		} else if json.Unmarshal(raw, &part) != nil {
			return nil, fmt.Errorf(`its "content" holds %.40s; use a string, null or a list of parts`, raw)
		}
		switch kind := strings.ToLower(part.Type); {
		case part.Thought || strings.Contains(kind, "thinking") || strings.Contains(kind, "reasoning") || kind == "thought":
		case kind == "tool_use" || kind == "tool_call":
			if err := m.addCall(part.wireCall); err != nil {
				return nil, err
			}
		case kind == "tool_result" && m.Role != Assistant:
			results = append(results, Message{Role: Tool, ToolCallID: part.ToolUseID, Content: textOf(part.Content)})
		case kind == "refusal" && part.Text == nil:
			texts = append(texts, part.Refusal)
		case part.Text != nil:
			texts = append(texts, *part.Text)
		default:
			return nil, fmt.Errorf(`its "content" has a part of type %.40q with no "text"; only text, refusal, reasoning and tool_use parts can be scored`, part.Type)
		}
	}
	m.addText(strings.Join(texts, "\n"))
	return results, nil
}

func (m *Message) addText(text string) {
	if m.Content != "" && text != "" {
		m.Content += "\n"
	}
	m.Content += text
}

func (m *Message) addCall(call wireCall) error {
	id := textOf(call.ID)
	if nested := call.Function; len(nested) > 0 && nested[0] == '{' {
		call = wireCall{}
		if err := json.Unmarshal(nested, &call); err != nil {
			return explain(err)
		}
	}
	name := cmp.Or(call.Name, textOf(call.Function))
	if name == "" {
		return errors.New(`a tool call has no name; write it as {"function": {"name": NAME, "arguments": ARGUMENTS}}`)
	}
	arguments := cmp.Or(textOf(call.Arguments), textOf(call.Args), textOf(call.Input), "{}")
	m.ToolCalls = append(m.ToolCalls, NewToolCall(id, name, arguments))
	return nil
}
