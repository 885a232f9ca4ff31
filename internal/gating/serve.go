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
