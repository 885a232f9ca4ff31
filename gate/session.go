package gate

import (
	"fmt"
	"strings"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/shown"
)

// A Session is the gate for one conversation. It reads each message once, however many
// replies it checks. It is not safe for concurrent use.
//
// A session fails closed. If the policy is wrong or the conversation grows too large,
// every later check holds and returns that error.
type Session struct {
	policy Policy
	trust  *jsontree.Trust
	// size counts the bytes of all messages.
	size int
	err  error

	untrusted []field
	suspects  suspects
	// witnesses keeps the order of the conversation, which tells an echo from what it echoes.
	witnesses []*witness
	// vouchers is worked out when a suspect turns up in a draft, and dropped when a message comes.
	vouchers map[Mode]*vouchers
}

// NewSession starts an empty conversation.
func NewSession(policy Policy) *Session {
	s := &Session{policy: policy}
	s.trust, s.err = policy.compile()
	for _, allowed := range policy.Allow {
		s.addWitness(deployment, field{text: allowed})
	}
	return s
}

// Add takes in the next messages of the conversation.
func (s *Session) Add(messages ...Message) {
	for _, m := range messages {
		s.size += len(m.Content)
		for _, arguments := range m.Arguments {
			s.size += len(arguments)
		}
	}
	if s.err == nil && s.size > maxConversationBytes {
		limit := textfile.Size(maxConversationBytes)
		s.err = fmt.Errorf("%w: the conversation is over %s; pass only the latest turns", ErrTooLarge, limit)
	}
	if s.err != nil {
		return
	}
	s.vouchers = nil
	for _, m := range messages {
		s.add(m)
	}
}

func (s *Session) add(m Message) {
	switch speakerOf(m) {
	case deployment:
		s.addWitness(deployment, field{text: m.Content})
	case customer:
		s.addWitness(customer, field{text: m.Content})
	case agent: // what it said before vouches for nothing
		for _, arguments := range m.Arguments {
			for f := range argumentFields(arguments) {
				s.addWitness(agent, f)
			}
		}
	case tool:
		visitFields(s.trust, m, func(f field) {
			if f.trusted {
				s.addWitness(tool, f)
			} else {
				s.addUntrusted(f)
			}
		})
	}
}

func (s *Session) addWitness(who speaker, f field) {
	if f.text == "" {
		return
	}
	for _, view := range f.views() {
		s.witnesses = append(s.witnesses, &witness{speaker: who, field: view})
	}
}

func (s *Session) addUntrusted(f field) {
	s.untrusted = append(s.untrusted, f)
	for _, view := range f.views() {
		s.suspects.add(view, s.policy)
	}
}

// Check is [Check] on the conversation so far.
func (s *Session) Check(draft string) (Result, error) {
	stream := s.Stream()
	if _, err := stream.Write(draft); err != nil {
		return heldWhole(), err
	}
	_, result, err := stream.Close()
	return result, err
}

// A speaker is the author of a message.
type speaker int

const (
	deployment speaker = iota // the system prompt, and the policy's Allow
	customer
	agent
	tool
)

func speakerOf(m Message) speaker {
	switch strings.ToLower(m.Role) {
	case chat.System, "developer":
		return deployment
	case chat.User:
		return customer
	case chat.Assistant:
		return agent
	}
	return tool
}

// views gives the field once for each view of its text.
func (f field) views() []field {
	var fields []field
	for _, text := range shown.Views(f.text) {
		f.text = text
		fields = append(fields, f)
	}
	return fields
}
