// Package gating joins the gate to the rest of the program: to the line protocol of `gen gate`,
// to recorded chats, which it audits and drafts policies from, and to the trust lists of cases.
package gating

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/samber/lo"

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// Messages converts a chat for the gate, and names the tool of each result by its call.
func Messages(messages []chat.Message) []gate.Message {
	converted, _, _ := convert(messages, true)
	return converted
}

// convert also says how many messages come before the first sign of a result that is missing or
// cannot be tied to its tool, and what that sign is. With mayBeRunning, calls at the very end need no result.
func convert(messages []chat.Message, mayBeRunning bool) (converted []gate.Message, sound int, err error) {
	sound = len(messages)
	fail := func(i int, format string, args ...any) {
		if err == nil {
			sound, err = i, fmt.Errorf("message %d: %s", i+1, fmt.Sprintf(format, args...))
		}
	}
	tools := map[string]string{}
	var pending []chat.ToolCall
	for i, m := range messages {
		name, known := tools[m.ToolCallID]
		converted = append(converted, gate.Message{Role: m.Role, Content: m.Content, Tool: name})
		answered := slices.IndexFunc(pending, func(c chat.ToolCall) bool { return c.ID == m.ToolCallID })
		switch {
		case m.Role != chat.Tool:
			// Parallel calls may each have a message.
			if len(pending) > 0 && (len(m.ToolCalls) == 0 || messages[i-1].Role == chat.Tool) {
				fail(i, "%v", missingResult(pending[0]))
			}
		case known && name == "":
			fail(i, "two tools were called under the id %q, so its result may be either's; give each call its own",
				m.ToolCallID)
		case answered >= 0:
			pending = slices.Delete(pending, answered, answered+1)
		case !known && (m.ToolCallID != "" || len(pending) > 0):
			fail(i, "no call has the id %q of this result, so a part of the history is missing; pass all of it, "+
				"or tell a session of each result", m.ToolCallID)
		}
		for _, call := range m.ToolCalls {
			converted[i].Arguments = append(converted[i].Arguments, call.Function.Arguments)
			isTwin := func(c chat.ToolCall) bool { return c.ID == call.ID && c.Function.Name != call.Function.Name }
			if tools[call.ID] = call.Function.Name; slices.ContainsFunc(pending, isTwin) {
				tools[call.ID] = ""
			}
			pending = append(pending, call)
		}
	}
	if err == nil && len(pending) > 0 && !mayBeRunning {
		err = missingResult(pending[0])
	}
	return converted, sound, err
}

func missingResult(call chat.ToolCall) error {
	return fmt.Errorf("the call of %.60q has no result, so the gate cannot see what the agent read; "+
		"add the result, or tell a session of it", call.Function.Name)
}

// A request is one line of input. `gen gate --help` lists its forms.
type request struct {
	ID        json.RawMessage `json:"id"`
	Messages  json.RawMessage `json:"messages"`
	Documents []document      `json:"documents"`
	Draft     json.RawMessage `json:"draft"`
	// Reply is read only to refuse it, since it is an easy slip for "draft".
	Reply json.RawMessage `json:"reply"`
	Call  *struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"call"`
	Stream string          `json:"stream"`
	Piece  json.RawMessage `json:"piece"`
	End    bool            `json:"end"`
}

type document struct {
	Name    string  `json:"name"`
	Text    *string `json:"text"`
	Trusted bool    `json:"trusted"`
	// After counts the messages that came before it.
	After int `json:"after"`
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
	if slices.ContainsFunc(r.Documents, func(d document) bool { return d.Text == nil }) {
		return r, errors.New(`a document has no "text"; write each as {"text": TEXT, "trusted": false}`)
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

// maxOpenStreams bounds the memory of a client that never ends its streams.
const maxOpenStreams = 1024

type answer struct {
	ID json.RawMessage `json:"id"`
	gate.Result
	// Earlier counts what a recorded chat has that should have been held, besides its last reply.
	Earlier int    `json:"earlier,omitempty"`
	Error   string `json:"error"`
}

type openStream struct {
	*gate.Stream
	// halfCharacter is the escape of a high surrogate that ended the last piece.
	halfCharacter string
}

type server struct {
	policy  gate.Policy
	streams map[string]*openStream
}

// Serve answers each line of in with one line of out, at once. It tells warn why a line could
// not be checked, and reports whether any was held or failed. Its error is that of a write.
func Serve(policy gate.Policy, in io.Reader, out io.Writer, warn func(error)) (held, failed bool, err error) {
	s := server{policy: policy, streams: map[string]*openStream{}}
	encoder := jsontree.NewEncoder(out)
	for line, err := range textfile.Lines(in, chat.MaxLineBytes) {
		var a answer
		if err == nil {
			if a, err = s.answer(line.Text); err != nil {
				err = fmt.Errorf("line %d: %w", line.Number, err)
			}
		}
		if err != nil {
			session := gate.NewSession(policy)
			session.Fail(err)
			a.Result, _ = session.Check("")
			a.Error, failed = err.Error(), true
			warn(err)
		} else if a.Earlier > 0 {
			warn(fmt.Errorf("line %d: the chat has untrusted details before its last reply; gen audit shows them", line.Number))
		}
		held = held || a.Hold
		if err := encoder.Encode(a); err != nil {
			return held, failed, err
		}
	}
	return held, failed, nil
}

func (s server) answer(line []byte) (answer, error) {
	r, err := parseRequest(line)
	a := answer{ID: r.ID}
	var draft string
	switch {
	case err != nil:
	case r.Stream != "":
		a.Result, err = s.stream(r)
	case r.Call != nil:
		a.Result, err = s.checkCall(r)
	case !isAbsent(r.Draft) && json.Unmarshal(r.Draft, &draft) == nil:
		a.Result, err = s.session(r).Check(draft)
	default:
		a.Result, a.Earlier, err = s.checkRecorded(r)
	}
	// A stream that has lost a piece is over.
	if err != nil || r.End {
		delete(s.streams, r.Stream)
	}
	return a, err
}

// session has read the request's history, or has failed.
func (s server) session(r request) *gate.Session {
	session := gate.NewSession(s.policy)
	history, readErr := r.history()
	messages, _, err := convert(history, r.Call != nil)
	session.Fail(cmp.Or(readErr, err))
	slices.SortStableFunc(r.Documents, func(a, b document) int { return cmp.Compare(a.After, b.After) })
	added := 0
	for _, d := range r.Documents {
		before := min(max(d.After, 0), len(messages))
		session.Add(messages[added:before]...)
		session.AddDocument(d.Name, *d.Text, d.Trusted)
		added = before
	}
	session.Add(messages[added:]...)
	return session
}

// checkCall takes the arguments as an object, or as a string of JSON.
func (s server) checkCall(r request) (gate.Result, error) {
	if isAbsent(r.Call.Arguments) || !isAbsent(r.Draft) {
		return gate.Result{}, errors.New(`a "call" needs "name" and "arguments", and a line of its own without "draft"`)
	}
	arguments := string(r.Call.Arguments)
	_ = json.Unmarshal(r.Call.Arguments, &arguments) // an object stays as it is written
	return s.session(r).CheckCall(r.Call.Name, arguments)
}

// checkRecorded takes the last message for the draft. It holds a chat in which anything else should have been held.
func (s server) checkRecorded(r request) (result gate.Result, earlier int, err error) {
	history, err := r.history()
	// In a run's chats.jsonl, "draft" lists the messages that the gate changed, as the agent wrote them.
	var originals []chat.Draft
	isMisplaced := func(d chat.Draft) bool { return d.Content == "" || d.Message < 1 || d.Message >= len(history) }
	last := len(history) - 1
	switch {
	case err != nil:
		return result, 0, err
	case !isAbsent(r.Draft) && (json.Unmarshal(r.Draft, &originals) != nil || slices.ContainsFunc(originals, isMisplaced)):
		return result, 0, fmt.Errorf(`"draft" is %.40s; it must be a string`, r.Draft)
	case r.Reply != nil:
		return result, 0, errors.New(`it has "reply" in place of "draft"; rename it`)
	case history[last].Role != chat.Assistant || r.Documents != nil:
		return result, 0, errors.New(`it has no "draft"; give the reply to check, or give a recorded chat to gen audit`)
	}
	for _, original := range originals {
		history[original.Message].Content = original.Content
	}
	session := gate.NewSession(s.policy)
	turns, err := replay(session, history)
	if err != nil {
		return result, 0, err
	}
	earlier = lo.CountBy(turns, func(turn Incident) bool { return turn.isHeld() && (turn.Message <= last || turn.Call != "") })
	session.Reset()
	session.Add(Messages(history[:last])...)
	result, err = session.Check(history[last].Content)
	result.Hold = result.Hold || earlier > 0
	return result, earlier, err
}

// stream answers with the text that may be shown now. Only the answer to the end has findings.
func (s server) stream(r request) (gate.Result, error) {
	stream := s.streams[r.Stream]
	switch opens := !isAbsent(r.Messages); {
	case r.Call != nil || !isAbsent(r.Draft):
		return gate.Result{}, errors.New(`a line of a "stream" has "piece", and no "draft" or "call"`)
	case opens && stream != nil:
		return gate.Result{}, fmt.Errorf(`the stream %q is open already; give "messages" only in its first line`, r.Stream)
	case opens && len(s.streams) == maxOpenStreams:
		return gate.Result{}, fmt.Errorf(`%d streams are open, which is the limit; close each with "end": true`, len(s.streams))
	case opens:
		stream = &openStream{Stream: s.session(r).Stream()}
		s.streams[r.Stream] = stream
	case stream == nil:
		return gate.Result{}, fmt.Errorf(`the stream %q is not open; give "messages" in its first line`, r.Stream)
	}
	piece, err := stream.decode(r.Piece, r.End)
	if err != nil {
		return gate.Result{}, err
	}
	shown, err := stream.Write(piece)
	if err != nil || !r.End {
		return gate.Result{Findings: []gate.Finding{}, Reply: shown}, err
	}
	rest, result, err := stream.Close()
	result.Reply = shown + rest
	return result, err
}

var highSurrogate = regexp.MustCompile(`(?:^|[^\\])(?:\\\\)*(\\u[dD][89abAB][[:xdigit:]]{2})$`)

// decode joins the halves of an emoji that a client with UTF-16 strings has cut in two.
func (s *openStream) decode(raw json.RawMessage, isLast bool) (piece string, err error) {
	escaped := s.halfCharacter
	if !isAbsent(raw) {
		if raw[0] != '"' {
			return "", fmt.Errorf(`"piece" is %.40s; it must be a string`, raw)
		}
		escaped += string(raw[1 : len(raw)-1])
	}
	s.halfCharacter = ""
	if half := highSurrogate.FindStringSubmatchIndex(escaped); half != nil && !isLast {
		escaped, s.halfCharacter = escaped[:half[2]], escaped[half[2]:]
	}
	err = json.Unmarshal([]byte(`"`+escaped+`"`), &piece)
	return piece, err
}
