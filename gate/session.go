package gate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// A Session is the gate for one conversation. It reads each message once, however many
// replies it checks. It is not safe for concurrent use.
//
// A session fails closed. If the policy is wrong, the conversation grows too large or a message
// quotes results that the session was not given, every later check holds and returns that error.
type Session struct {
	policy Policy
	trust  *jsontree.Trust
	// size counts the bytes of all messages.
	size int
	err  error

	untrusted []*source
	suspects  suspects
	// history has every text but those of untrusted fields. Its order tells an echo from what it echoes.
	history []*source
	// evidence is gathered only once a draft has a detail to check.
	evidence map[Mode]*evidence
	// tracedBytes counts what trace has searched in the present check.
	tracedBytes int
	// isComputing is set while the calls being answered work with an untrusted figure. answered is set by their first result.
	isComputing, answered bool
}

// A source is one text of the conversation, and its author.
type source struct {
	field
	speaker speaker
	// suspectsBefore counts the suspects that the author could have read.
	suspectsBefore int
	scanned        *scan
}

func (s *source) scan() *scan {
	if s.scanned == nil {
		s.scanned = s.field.scan()
	}
	return s.scanned
}

type speaker int

const (
	// These three vouch for nothing, and neither does an echo of them.
	agentReply speaker = iota
	agentCall
	untrustedDocument

	deployment // the system prompt, and the policy's Allow
	customer
	tool
	trustedDocument
)

func speakerOf(m Message) speaker {
	switch strings.ToLower(m.Role) {
	case chat.System, "developer":
		return deployment
	case chat.User:
		return customer
	case chat.Assistant:
		return agentReply
	}
	return tool
}

// NewSession starts an empty conversation.
func NewSession(policy Policy) *Session {
	s := &Session{policy: policy}
	s.trust, s.err = policy.compile()
	s.Reset()
	return s
}

// Reset starts another conversation under the same policy.
func (s *Session) Reset() {
	if s.trust != nil {
		*s = Session{policy: s.policy, trust: s.trust, evidence: map[Mode]*evidence{}}
	}
	for _, allowed := range s.policy.Allow {
		s.record(deployment, field{text: allowed})
	}
}

// Fail makes every later check hold with this error, as when a result came that cannot be passed to the session.
func (s *Session) Fail(err error) { s.err = cmp.Or(s.err, err) }

// Add takes in the next messages of the conversation.
func (s *Session) Add(messages ...Message) {
	for _, m := range messages {
		s.grow(m.Content)
		s.grow(m.Arguments...)
	}
	for _, m := range messages {
		if s.err == nil {
			s.add(m)
		}
	}
}

// AddDocument takes in a retrieved text under a name for findings. Add each before the prompt or the result
// into which it is joined: no later message then vouches for the details of an untrusted one.
func (s *Session) AddDocument(name, text string, trusted bool) {
	if s.grow(text); s.err != nil || text == "" {
		return
	}
	if trusted {
		s.record(trustedDocument, field{text: text})
		return
	}
	for _, earlier := range s.history {
		// The prompt was added first after all.
		if earlier.speaker >= deployment && earlier.speaker != trustedDocument && strings.Contains(earlier.text, text) {
			earlier.text, earlier.scanned = strings.ReplaceAll(earlier.text, text, "\n"), nil
			clear(s.evidence)
		}
	}
	s.distrust(field{tool: name, text: text})
	s.record(untrustedDocument, field{text: text})
}

func (s *Session) grow(texts ...string) {
	for _, text := range texts {
		s.size += len(text)
	}
	if s.size > maxConversationBytes {
		limit := textfile.Size(maxConversationBytes)
		s.Fail(fmt.Errorf("%w: the conversation is over %s; hand it over, or start a new one", ErrTooLarge, limit))
	}
}

// quotedResult matches the signs of a tool's result that was flattened into text, as a handoff does.
// A system prompt may explain the tags, so there only the first group counts.
var quotedResult = regexp.MustCompile(`(?i)(["'](?:function_call_output|tool_call_id|tool_use_id|tool_result)\\*["']` +
	`|["']role\\*["']: ?\\*["']tool\b)|<(?:conversation history|tool_response|tool_result|function_results)\b`)

func quotedResultIn(text string, who speaker) string {
	lower := strings.ToLower(text)
	hints := []string{"tool", "function_", "<conversation"} // they spare most texts the pattern
	if !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return ""
	}
	for _, groups := range quotedResult.FindAllStringSubmatch(text, -1) {
		if who != deployment || groups[1] != "" {
			return groups[0]
		}
	}
	return ""
}

func (s *Session) add(m Message) {
	who := speakerOf(m)
	if who == tool {
		visitFields(s.trust, m, func(f field, trusted bool) {
			// What a calculator makes of a stranger's figure is the stranger's too.
			isComputed := s.isComputing && len(m.Content) <= mostValueBytes && arithmetic.MatchString(f.text)
			if trusted && !isComputed {
				s.record(tool, f)
			} else {
				s.distrust(f)
			}
		})
		s.answered = true
		return
	}
	if s.answered {
		s.isComputing, s.answered = false, false
	}
	if sign := quotedResultIn(m.Content, who); sign != "" {
		s.Fail(fmt.Errorf("a message of the role %s has a tool's result in its text (%s), where the gate cannot tell "+
			"who wrote what; give each result as a tool message, or tell a session of it", m.Role, sign))
	}
	s.record(who, field{text: m.Content})
	for _, arguments := range m.Arguments {
		for _, f := range argumentFields(arguments) {
			s.isComputing = s.isComputing || s.hasUntrustedFigure(f)
			s.record(agentCall, f)
		}
	}
}

func (s *Session) record(who speaker, f field) {
	if f.text == "" || who == agentReply && len(s.untrusted) == 0 {
		return
	}
	for _, view := range f.views() {
		s.history = append(s.history, &source{field: view, speaker: who, suspectsBefore: len(s.suspects.list)})
	}
}

func (s *Session) distrust(f field) {
	for _, view := range f.views() {
		untrusted := &source{field: view}
		s.untrusted = append(s.untrusted, untrusted)
		s.suspects.add(untrusted, s.policy)
	}
}

// Check is [Check] on the conversation so far.
func (s *Session) Check(draft string) (Result, error) {
	stream := s.Stream()
	_, _ = stream.Write(draft) // Close gives the same error
	_, result, err := stream.Close()
	return result, err
}

// heldWhole is the result that comes with an error.
func (s *Session) heldWhole() Result {
	return Result{Hold: true, Findings: []Finding{}, Fallback: s.fallback()}
}
