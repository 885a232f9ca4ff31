package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/shown"
)

// A Stream filters a reply as it is written. However the reply is cut into pieces, what comes
// out is the Reply that [Session.Check] gives for the whole, for Check is a stream of one piece.
//
// It keeps back the word being written, and the words before it that could be part of a detail.
// After a doubtful quantity, it waits for the end of the sentence.
// In mode [Verified] it keeps back everything, since a later sentence can vouch for an earlier one.
type Stream struct {
	session *Session
	// sessionSize shows whether a message was added after the stream began.
	sessionSize int
	err         error

	draft, reply strings.Builder
	findings     []Finding
	// The draft is judged up to released. The word being written starts at wordStart.
	released, wordStart int
	// pendingFrom, unless it is 0, is the end of a quantity that the rest of its sentence may yet excuse.
	pendingFrom int
}

var (
	errStreamClosed = errors.New("the stream is closed")
	errStreamStale  = errors.New("a message was added to the session while its stream was open; start a new stream")
)

// Stream starts to filter the next reply. Add no message until the stream is closed.
func (s *Session) Stream() *Stream {
	s.tracedBytes = 0
	return &Stream{session: s, sessionSize: s.size, err: s.err, findings: []Finding{}}
}

// Write takes the next piece of the draft, and returns the text that may be shown now.
// After an error it returns no more text.
func (s *Stream) Write(piece string) (string, error) {
	if err := s.admit(piece); err != nil {
		return "", err
	}
	shown := s.reply.Len()
	start := s.draft.Len()
	s.draft.WriteString(piece)
	draft := s.draft.String()
	switch {
	case s.session.policy.Mode == Verified:
		return "", nil // a later sentence may call any of this verified
	case len(s.session.untrusted) == 0:
		s.release(len(draft), true)
	default:
		for i := start; i < len(draft); i++ {
			if draft[i] == ' ' || draft[i] == '\n' {
				s.endWord(i + 1)
			}
		}
	}
	return s.reply.String()[shown:], nil
}

// Close returns the rest of the text that may be shown, and the result for the whole draft.
func (s *Stream) Close() (rest string, result Result, err error) {
	if err := s.admit(""); err != nil {
		return "", s.session.heldWhole(), err
	}
	s.err = errStreamClosed
	shown := s.reply.Len()
	s.release(s.draft.Len(), true)
	result = Result{Hold: len(s.findings) > 0, Findings: s.findings, Reply: s.reply.String()}
	if result.Hold {
		result.Retry, result.Fallback = retry(s.findings), s.session.fallback()
	}
	return result.Reply[shown:], result, nil
}

// admit gives the reason, if any, why the stream cannot take the piece. It is final.
func (s *Stream) admit(piece string) error {
	switch {
	case s.err != nil:
	case s.session.size != s.sessionSize:
		s.err = errStreamStale
	case s.draft.Len()+len(piece) > maxDraftBytes:
		s.err = fmt.Errorf("%w: the draft is over %s", ErrTooLarge, textfile.Size(maxDraftBytes))
	}
	return s.err
}

// lookBack is how far before a word the stream looks for a detail that the word may continue.
const lookBack = 320

// endWord releases the draft up to the end of a word or line, unless a detail could reach across it.
// The answer depends on the draft alone, and not on where its pieces ended.
func (s *Stream) endWord(end int) {
	draft := s.draft.String()
	word := strings.TrimSpace(draft[s.wordStart:end])
	onlySpace := word == "" && s.wordStart == s.released
	s.wordStart = end
	mayCut := onlySpace || draft[end-1] == '\n' || detail.IsOrdinary(word)
	isOverdue := end-s.released > lookBack
	awaitsSentence := s.pendingFrom > 0 && !isOverdue && !sentenceEnd.MatchString(draft[s.pendingFrom:end])
	if mayCut && !awaitsSentence && !s.mayContinue(draft[max(s.released, end-lookBack):end]) {
		s.release(end, isOverdue)
	}
}

// mayContinue reports whether more text could complete a suspect that starts in the recent text.
func (s *Stream) mayContinue(recent string) bool {
	if shown.EndsInMarkup(recent) {
		return true
	}
	return slices.ContainsFunc(shown.Views(recent), func(view string) bool {
		_, open := s.session.suspects.matcher.Search(detail.Read(view))
		return open
	})
}

// release judges the draft up to end. Unless it is forced, it waits for a doubtful quantity's sentence to end.
func (s *Stream) release(end int, force bool) {
	draft := s.draft.String()[:end]
	findings, pendingFrom := s.session.judgeReply(draft, s.released)
	if pendingFrom > 0 && !force {
		s.pendingFrom = pendingFrom
		return
	}
	s.reply.WriteString(replace(draft[s.released:], findings, func(Finding) string { return Removed }))
	s.findings = appendShifted(s.findings, findings, s.released)
	s.released, s.pendingFrom = end, 0
}
