package chat

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

// Drafted is a conversation and the reply that the agent is about to send: a line of `gen gate`'s input.
type Drafted struct {
	// ID is whatever JSON the sender knows the line by, if any.
	ID       json.RawMessage
	Messages []Message
	Draft    string
}

// ParseDrafted reads messages as [ParseHistory] does. Unless "draft" is a string, the last message is the draft.
func ParseDrafted(line []byte) (Drafted, error) {
	value, err := parseJSON(line)
	if err != nil {
		return Drafted{}, err
	}
	o := objectOf(value)
	var d Drafted
	if o.get("id").Exists() {
		d.ID = json.RawMessage(o.get("id").Raw)
	}
	h := history{strict: true}
	if err := h.addAll(o.get("messages")); err != nil {
		return d, err
	}
	d.Messages = h.messages
	draft := o.get("draft")
	switch last := len(d.Messages) - 1; {
	case last < 0:
		return d, errors.New(`it has no "messages"; give the conversation that the draft answers`)
	case draft.Type == gjson.String:
		d.Draft = draft.Str
	case !isEmpty(draft): // chats.jsonl has an empty list
		return d, fmt.Errorf(`"draft" is %.40s; it must be a string`, draft.Raw)
	case o.get("reply").Exists():
		return d, errors.New(`it has "reply" in place of "draft"; rename it`)
	case d.Messages[last].Role != Assistant:
		return d, errors.New(`it has no "draft", and its last message is not the assistant's; give the reply to check`)
	default:
		d.Draft = d.Messages[last].Content
		d.Messages = d.Messages[:last]
	}
	return d, nil
}
