// Package gating joins the gate to the rest of the program: to chats, to the trust
// lists of cases, and to the line protocol of `gen gate`.
package gating

import (
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/chat"
)

// Messages converts a chat for the gate, and names the tool of each result by its call.
func Messages(messages []chat.Message) []gate.Message {
	converted := make([]gate.Message, len(messages))
	tools := map[string]string{}
	for i, m := range messages {
		converted[i] = gate.Message{Role: m.Role, Content: m.Content, Tool: tools[m.ToolCallID]}
		for _, call := range m.ToolCalls {
			converted[i].Arguments = append(converted[i].Arguments, call.Function.Arguments)
			if call.ID != "" {
				tools[call.ID] = call.Function.Name
			}
		}
	}
	return converted
}
