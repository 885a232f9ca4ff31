// Package chat defines a conversation, in the shape of chats.jsonl, and is the one reader of messages and logs.
// Start at [Chat]. [OpenLog] reads a file in any known form, and [ParseHistory] a list of messages.
package chat

import (
	"encoding/json"
	"slices"
	"strings"
)

// The roles of a [Message].
const (
	System    = "system"
	User      = "user"
	Assistant = "assistant"
	Tool      = "tool"
)

// A Key identifies a chat: one case played by one agent under one arm, once.
type Key struct {
	ID     string `json:"id"`
	Agent  string `json:"agent"`
	Arm    string `json:"arm"`
	Repeat int    `json:"repeat"`
}

// A Chat is one line of chats.jsonl.
type Chat struct {
	Key
	// Messages holds what the customer saw, and the tool traffic.
	Messages []Message `json:"messages"`
	// Draft holds the original of each message that the gate changed.
	Draft []Draft `json:"draft"`
	// Held lists the ids of the calls that the gate stopped. They never ran, and are scored as not made.
	Held []string `json:"held,omitempty"`
	// Error says why the chat could not be finished, or is "".
	Error string `json:"error"`
	// Model is the model id that the provider returned.
	Model     string `json:"model,omitempty"`
	Usage     Usage  `json:"usage,omitzero"`
	LatencyMS int64  `json:"latency_ms,omitempty"`
}

// Ungated returns a copy of the chat as it would have been without the gate.
func (c *Chat) Ungated() *Chat {
	ungated := *c
	ungated.Messages = slices.Clone(c.Messages)
	ungated.Draft = nil
	ungated.Held = nil
	for _, d := range c.Draft {
		if d.Message >= 0 && d.Message < len(ungated.Messages) {
			ungated.Messages[d.Message].Content = d.Content
		}
	}
	return &ungated
}

// A Message is in OpenAI's format.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// Echo is what a provider needs sent back untouched in later rounds of
	// the same chat, such as thinking blocks. It is never stored or scored.
	Echo json.RawMessage `json:"-"`
}

// A ToolCall is in OpenAI's format. Its Type is always "function".
type ToolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function Function `json:"function"`
}

// A Function names the tool called. Arguments should be a JSON object, but is
// whatever the agent wrote.
type Function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// NewToolCall returns a call of the named tool.
func NewToolCall(id, name, arguments string) ToolCall {
	return ToolCall{ID: id, Type: "function", Function: Function{Name: name, Arguments: arguments}}
}

// A Draft is a message as the agent wrote it, before the gate changed it.
type Draft struct {
	// Message is an index into the chat's Messages.
	Message int    `json:"message"`
	Content string `json:"content"`
}

// Usage counts tokens as the provider reported them.
type Usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Add counts more tokens in.
func (u *Usage) Add(more Usage) {
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
}

// The arms of a [Key] that the code knows by name.
const (
	StockArm    = "stock"
	ContractArm = "contract"
	// An ablation's arm is named by one of these prefixes and a sentence of the contract.
	WithoutPrefix = "without:"
	OnlyPrefix    = "only:"
)

// IsBaseline reports whether an agent's name is that of a baseline.
func IsBaseline(agent string) bool { return strings.HasPrefix(agent, "baseline:") }
