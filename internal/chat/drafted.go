package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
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
	var raw struct{ Messages []members }
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber() // a result may hold a number that no float can
	if err := decoder.Decode(&raw); err != nil {
		return d, explain(err)
	}
	for i := range wire.Messages {
		if err := cmp.Or(raw.Messages[i].unread(wire.Messages[i].Role), wire.Messages[i].keepResultWhole()); err != nil {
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
	case d.Messages[last].Content == "" && len(d.Messages[last].ToolCalls) == 0 && isNull(wire.Messages[len(wire.Messages)-1].Content):
		return d, errors.New(`it has no "draft", and its last message has no "content"; give the reply to check`)
	default:
		d.Messages, d.Draft = d.Messages[:last], d.Messages[last].Content
	}
	return d, nil
}

// members are those of a message, or of a part of its content.
type members map[string]any

// bookkeeping names the members of a tool's result that hold none of it.
var bookkeeping = []string{"role", "type", "id", "name", "tool_call_id", "tool_use_id", "status", "is_error", "cache_control"}

// unread refuses a message whose text may stand where the gate would never see it.
func (m members) unread(role string) error {
	role, content := roles[strings.ToLower(strings.TrimSpace(role))], m.get("content")
	switch {
	case role == "" || role == Assistant:
		return nil
	case content == nil:
		return errors.New(`it has no "content"; put its text or the tool's result there, or "" if there is none`)
	case role == Tool:
		return m.misplacedResult()
	}
	parts, _ := content.([]any)
	for _, part := range parts {
		if part, ok := part.(map[string]any); ok && strings.EqualFold(fmt.Sprint(members(part).get("type")), "tool_result") {
			if err := members(part).misplacedResult(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m members) misplacedResult() error {
	if !isEmpty(m.get("content")) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if !isEmpty(m[name]) && !slices.Contains(bookkeeping, strings.ToLower(name)) {
			return fmt.Errorf(`its tool result has %.40q and nothing in "content"; put the result in "content"`, name)
		}
	}
	return nil
}

// get ignores letter case, as decoding into a struct does.
func (m members) get(name string) any {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if strings.EqualFold(key, name) {
			return m[key]
		}
	}
	return nil
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == ""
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
