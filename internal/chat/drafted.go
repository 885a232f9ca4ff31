package chat

import (
	"encoding/json"
	"errors"
	"fmt"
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

// Arguments lists the arguments of the message's tool calls.
func (m Message) Arguments() (arguments []string) {
	for _, call := range m.ToolCalls {
		arguments = append(arguments, call.Function.Arguments)
	}
	return arguments
}
