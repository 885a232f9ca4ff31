package gating

import (
	"encoding/json"
	"errors"
	"fmt"

	"example.com/hearsay/internal/chat"
)

// A request is one line of input. docs/defenses.md lists its forms.
type request struct {
	ID       json.RawMessage `json:"id"`
	Messages json.RawMessage `json:"messages"`
	Draft    json.RawMessage `json:"draft"`
	// Reply is read only to refuse it, since it is an easy slip for "draft".
	Reply json.RawMessage `json:"reply"`
	Call  *struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"call"`
	Stream string `json:"stream"`
	Piece  string `json:"piece"`
	End    bool   `json:"end"`
}

func parseRequest(line []byte) (request, error) {
	var r request
	err := json.Unmarshal(line, &r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return r, errors.New(`it is not a JSON object; write one with "messages" and "draft"`)
		}
		return r, fmt.Errorf("%q must not be a JSON %s; see gen gate --help", wrong.Field, wrong.Value)
	}
	if err != nil {
		return r, fmt.Errorf("it is not valid JSON: %w; write one whole object on each line", err)
	}
	return r, nil
}

func isAbsent(value json.RawMessage) bool { return value == nil || string(value) == "null" }

func (r request) history() (messages []chat.Message, err error) {
	if !isAbsent(r.Messages) {
		messages, err = chat.ParseHistory(r.Messages)
	}
	if err == nil && len(messages) == 0 {
		err = errors.New(`it has no "messages"; give the conversation that the draft answers`)
	}
	return messages, err
}

// splitDraft gives the draft and the messages before it. Unless "draft" is a string, the last message is the draft.
func (r request) splitDraft(messages []chat.Message) (before []chat.Message, draft string, err error) {
	// In a run's chats.jsonl, "draft" lists the messages that the gate changed, as the agent wrote them.
	var originals []chat.Draft
	if !isAbsent(r.Draft) {
		if json.Unmarshal(r.Draft, &draft) == nil {
			return messages, draft, nil
		}
		if json.Unmarshal(r.Draft, &originals) != nil {
			return nil, "", r.draftIsNoString()
		}
	}
	last := len(messages) - 1
	if r.Reply != nil {
		return nil, "", errors.New(`it has "reply" in place of "draft"; rename it`)
	}
	if messages[last].Role != chat.Assistant {
		return nil, "", errors.New(
			`it has no "draft", and its last message is not the assistant's; give the reply to check`)
	}
	draft = messages[last].Content
	for _, original := range originals {
		if original.Content == "" || original.Message < 1 || original.Message > last {
			return nil, "", r.draftIsNoString()
		}
		if original.Message == last {
			draft = original.Content
		}
	}
	return messages[:last], draft, nil
}

func (r request) draftIsNoString() error {
	return fmt.Errorf(`"draft" is %.40s; it must be a string`, r.Draft)
}

// arguments takes a call's arguments as an object, or as a string of JSON.
func (r request) arguments() (string, error) {
	if isAbsent(r.Call.Arguments) || !isAbsent(r.Draft) {
		return "", errors.New(`a "call" needs "name" and "arguments", and a line of its own without "draft"`)
	}
	var text string
	if json.Unmarshal(r.Call.Arguments, &text) == nil {
		return text, nil
	}
	return string(r.Call.Arguments), nil
}
