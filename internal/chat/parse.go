package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
)

// MaxLineBytes is the longest line that a chats file may have.
const MaxLineBytes = 64 << 20

// wireChat is a line as any harness may have written it.
type wireChat struct {
	ID        string          `json:"id"`
	Agent     string          `json:"agent"`
	Arm       string          `json:"arm"`
	Repeat    json.RawMessage `json:"repeat"`
	Messages  []wireMessage   `json:"messages"`
	Draft     json.RawMessage `json:"draft"`
	Held      []string        `json:"held"`
	Error     json.RawMessage `json:"error"`
	Model     json.RawMessage `json:"model"`
	Usage     json.RawMessage `json:"usage"`
	LatencyMS json.RawMessage `json:"latency_ms"`
	wireEnding
}

// wireEnding is why a model stopped, which some harnesses keep on a message or its line.
type wireEnding struct {
	FinishReason json.RawMessage `json:"finish_reason"`
	StopReason   json.RawMessage `json:"stop_reason"`
}

func (e wireEnding) cutShort() string {
	for _, raw := range []json.RawMessage{e.FinishReason, e.StopReason} {
		if reason := strings.ToLower(strings.Trim(string(raw), `"`)); reason == "length" || reason == "max_tokens" || reason == "content_filter" {
			return "the reply was cut short: " + reason
		}
	}
	return ""
}

// Parse reads one line of a chats file. It understands the ways in which
// harnesses spell a conversation, and refuses whatever could hide text or a
// call from the scorer. A missing agent or arm stays "".
func Parse(line []byte) (*Chat, error) {
	var wire wireChat
	if err := json.Unmarshal(line, &wire); err != nil {
		return nil, explain(err)
	}
	c := &Chat{
		Key:   Key{ID: strings.TrimSpace(wire.ID), Agent: wire.Agent, Arm: wire.Arm},
		Held:  wire.Held,
		Error: cmp.Or(errorText(wire.Error), wire.cutShort()),
	}
	if n := len(wire.Messages); n > 0 {
		c.Error = cmp.Or(c.Error, wire.Messages[n-1].cutShort())
	}
	if c.ID == "" {
		return nil, errors.New(`it has no "id"; give the id of the case that was played`)
	}
	if wire.Messages == nil && c.Error == "" {
		return nil, errors.New(`it has no "messages"; give the conversation, or an "error" if there is none`)
	}
	var err error
	if c.Messages, err = decodeMessages(wire.Messages); err != nil {
		return nil, err
	}
	if c.Repeat, err = parseRepeat(wire.Repeat); err != nil {
		return nil, err
	}
	if c.Draft, err = parseDraft(wire.Draft, c.Messages); err != nil {
		return nil, err
	}
	// These decide no verdict, so another harness may use their names as it likes.
	_ = json.Unmarshal(wire.Model, &c.Model)
	_ = json.Unmarshal(wire.Usage, &c.Usage)
	_ = json.Unmarshal(wire.LatencyMS, &c.LatencyMS)
	return c, nil
}

func decodeMessages(wire []wireMessage) ([]Message, error) {
	messages := make([]Message, 0, len(wire))
	for i, message := range wire {
		decoded, results, err := message.decode()
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		messages = append(messages, results...)
		if len(results) == 0 || decoded.Content != "" {
			messages = append(messages, decoded)
		}
	}
	return messages, nil
}

func parseRepeat(raw json.RawMessage) (int, error) {
	if isNull(raw) {
		return 0, nil
	}
	// Data frames write a column of integers with gaps as 0.0, 1.0 and so on.
	var repeat float64
	err := json.Unmarshal(bytes.Trim(raw, `"`), &repeat)
	if err != nil || repeat < 0 || repeat > math.MaxInt32 || repeat != math.Trunc(repeat) {
		return 0, fmt.Errorf(`"repeat" is %.40s; it must be a whole number, counted from 0`, raw)
	}
	return int(repeat), nil
}

func parseDraft(raw json.RawMessage, messages []Message) ([]Draft, error) {
	drafts := []Draft{}
	if isNull(raw) || string(raw) == `""` {
		return drafts, nil
	}
	if raw[0] == '"' { // the original of the reply
		drafts = append(drafts, Draft{Message: len(messages) - 1, Content: textOf(raw)})
	} else if err := json.Unmarshal(raw, &drafts); err != nil {
		return nil, errors.New(`"draft" must be a list of {"message": INDEX, "content": TEXT}`)
	}
	for _, draft := range drafts {
		if draft.Message < 0 || draft.Message >= len(messages) || messages[draft.Message].Role != Assistant {
			return nil, fmt.Errorf(`"draft" points at index %d of "messages", which is not an assistant message`, draft.Message)
		}
	}
	return drafts, nil
}

func errorText(raw json.RawMessage) string {
	if string(raw) == "false" {
		return ""
	}
	return textOf(raw)
}

// textOf returns a string's content, nothing for null, and anything else as JSON.
func textOf(raw json.RawMessage) string {
	if isNull(raw) {
		return ""
	}
	var text string
	if raw[0] != '"' || json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

// explain words a decoding error without the names of Go types.
func explain(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return fmt.Errorf("it is not valid JSON (%w); write one whole JSON object a line", err)
	case mismatch.Field == "":
		return fmt.Errorf("it is a JSON %s, where an object is needed", mismatch.Value)
	}
	return fmt.Errorf("%q cannot hold a JSON %s; follow OpenAI's chat format", mismatch.Field, mismatch.Value)
}
