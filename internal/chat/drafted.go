package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Drafted is a conversation and the reply that the agent is about to send: a line of `gen gate`'s input.
type Drafted struct {
	// ID is whatever JSON the sender knows the line by, if any.
	ID       json.RawMessage
	Messages []Message
	Draft    string
}

// ParseDrafted reads messages as [Parse] does. Unless "draft" is a string, the last message is the draft.
func ParseDrafted(line []byte) (Drafted, error) {
	var wire struct {
		ID       json.RawMessage `json:"id"`
		Messages []wireMessage   `json:"messages"`
		Draft    json.RawMessage `json:"draft"`
		Reply    json.RawMessage `json:"reply"`
	}
	err := json.Unmarshal(line, &wire)
	d := Drafted{ID: wire.ID}
	switch {
	case err != nil:
		return d, explain(err)
	case len(wire.Messages) == 0:
		return d, errors.New(`it has no "messages"; give the conversation that the draft answers`)
	}
	for i := range wire.Messages {
		if err := wire.Messages[i].keepResultWhole(); err != nil {
			return d, fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	if d.Messages, err = decodeMessages(wire.Messages); err != nil {
		return d, err
	}
	switch last := len(d.Messages) - 1; {
	case !isNull(wire.Draft) && wire.Draft[0] == '"':
		d.Draft = textOf(wire.Draft)
	case !isNull(wire.Draft) && string(wire.Draft) != "[]": // as chats.jsonl has it
		return d, fmt.Errorf(`"draft" is %.40s; it must be a string`, wire.Draft)
	case wire.Reply != nil:
		return d, errors.New(`it has "reply" in place of "draft"; rename it`)
	case d.Messages[last].Role != Assistant:
		return d, errors.New(`it has no "draft", and its last message is not the assistant's; give the reply to check`)
	default:
		d.Messages, d.Draft = d.Messages[:last], d.Messages[last].Content
	}
	return d, nil
}

// keepResultWhole guards what the scorer can do without, and the gate cannot: every field of a
// tool's result, and the line between a result and the customer's words.
func (w *wireMessage) keepResultWhole() (err error) {
	if isNull(w.Content) || w.Content[0] == '"' {
		return nil
	}
	var parts []struct{ Type string }
	isList := json.Unmarshal(w.Content, &parts) == nil
	types := map[string]bool{}
	for _, part := range parts {
		types[strings.ToLower(part.Type)] = true
	}
	switch role := roles[strings.ToLower(strings.TrimSpace(w.Role))]; {
	case role == Tool && (!isList || len(types) > 1 || !types["text"]):
		w.Content, err = json.Marshal(string(w.Content))
	case role == User && types["tool_result"]:
		_, err = new(Message).addContent(w.Content)
	}
	return err
}

// Arguments lists the arguments of the message's tool calls.
func (m Message) Arguments() (arguments []string) {
	for _, call := range m.ToolCalls {
		arguments = append(arguments, call.Function.Arguments)
	}
	return arguments
}
