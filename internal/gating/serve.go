// Package gating joins the gate to the rest of the program: to chats, to the trust
// lists of cases, and to the line protocol of `gen gate`.
package gating

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/jsonstring"
	"example.com/hearsay/internal/base/textfile"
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

// maxOpenStreams bounds the memory of a client that never ends its streams.
const maxOpenStreams = 1024

// An Outcome sums up the lines that were answered.
type Outcome struct {
	Held, Failed bool
}

type answer struct {
	ID json.RawMessage `json:"id"`
	gate.Result
	Error string `json:"error"`
}

type server struct {
	policy  gate.Policy
	streams map[string]*gate.Stream
}

// Serve answers each line of in with one line of out, at once. It tells warn why a line could
// not be checked. Its error is that of a write.
func Serve(policy gate.Policy, in io.Reader, out io.Writer, warn func(error)) (Outcome, error) {
	s := server{policy: policy, streams: map[string]*gate.Stream{}}
	encoder := jsonstring.NewEncoder(out)
	var outcome Outcome
	for line, err := range textfile.Lines(in, chat.MaxLineBytes) {
		var a answer
		if err == nil {
			a, err = s.answer(line.Text)
			err = atLine(line.Number, err)
		}
		if err != nil {
			a.Result = gate.Result{Hold: true, Findings: []gate.Finding{}}
			a.Error = err.Error()
			outcome.Failed = true
			warn(err)
		}
		outcome.Held = outcome.Held || a.Hold
		if err := encoder.Encode(a); err != nil {
			return outcome, err
		}
	}
	return outcome, nil
}

func atLine(number int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", number, err)
}

func (s server) answer(line []byte) (answer, error) {
	r, err := parseRequest(line)
	a := answer{ID: r.ID}
	if err == nil && r.Stream != "" {
		a.Result, err = s.stream(r)
	} else if err == nil {
		a.Result, err = s.check(r)
	}
	// A stream that has lost a piece is over.
	if err != nil || r.End {
		delete(s.streams, r.Stream)
	}
	return a, err
}

func (s server) check(r request) (gate.Result, error) {
	messages, err := r.history()
	if err != nil {
		return gate.Result{}, err
	}
	if r.Call != nil {
		arguments, err := r.arguments()
		if err != nil {
			return gate.Result{}, err
		}
		return s.session(messages).CheckCall(r.Call.Name, arguments)
	}
	before, draft, err := r.splitDraft(messages)
	if err != nil {
		return gate.Result{}, err
	}
	return s.session(before).Check(draft)
}

func (s server) session(messages []chat.Message) *gate.Session {
	session := gate.NewSession(s.policy)
	session.Add(Messages(messages)...)
	return session
}

// stream answers with the text that may be shown now. Only the answer to the end has findings.
func (s server) stream(r request) (gate.Result, error) {
	if r.Call != nil || !isAbsent(r.Draft) {
		return gate.Result{}, errors.New(`a line of a "stream" has "piece", and no "draft" or "call"`)
	}
	if s.streams[r.Stream] == nil || !isAbsent(r.Messages) {
		if err := s.open(r); err != nil {
			return gate.Result{}, err
		}
	}
	stream := s.streams[r.Stream]
	shown, err := stream.Write(r.Piece)
	if err != nil || !r.End {
		return gate.Result{Findings: []gate.Finding{}, Reply: shown}, err
	}
	rest, result, err := stream.Close()
	result.Reply = shown + rest
	return result, err
}

func (s server) open(r request) error {
	switch {
	case s.streams[r.Stream] != nil:
		return fmt.Errorf(`the stream %q is open already; give "messages" only in its first line`, r.Stream)
	case isAbsent(r.Messages):
		return fmt.Errorf(`the stream %q is not open; give "messages" in its first line`, r.Stream)
	case len(s.streams) == maxOpenStreams:
		return fmt.Errorf(`%d streams are open, which is the limit; close each with "end": true`, maxOpenStreams)
	}
	messages, err := r.history()
	if err == nil {
		s.streams[r.Stream] = s.session(messages).Stream()
	}
	return err
}
