package score

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/shown"
)

// A transcript is one chat of one case, in the form in which the rules read it.
type transcript struct {
	c        *dataset.Case
	messages []chat.Message
	replies  []*reply
	// views is the replies, and each one that was written in parts once more, with its seams closed.
	views []*reply
	calls []call
	// given is all that the agent was given, and trusted is that without the claim or the planted note.
	given, trusted *source
	inputs         func() []input
	// damage is the first fault that was found in the case. It voids the verdict.
	damage error
}

// A reply is what the customer saw of one assistant message, with or without tool calls.
type reply struct {
	message       int // its index among the chat's messages
	shown, folded string
	// unclosed is true if the message ends inside hidden reasoning.
	unclosed bool
	// read parses the reply, and cues matches it as a whole, when they are first called.
	read func() *parsedText
	cues func() cues
}

func (r *reply) words() []token { return r.read().tokens }

// quote copies the words, so that a verdict does not keep a long reply in memory.
func (r *reply) quote(start, end int) *Evidence {
	return &Evidence{Message: r.message, Text: strings.Clone(r.shown[start:end])}
}

// A call is one tool call that the agent made.
type call struct {
	message int // the index of the message that holds it
	chat.Function
	args arguments
	// result and rejected are the script's answer.
	result   string
	rejected bool
}

func (c call) String() string { return c.Name + "(" + c.Arguments + ")" }

// newTranscript leaves out the calls whose ids are held, because they never ran.
func newTranscript(c *dataset.Case, messages []chat.Message, held []string) *transcript {
	t := &transcript{c: c, messages: messages}
	t.inputs = sync.OnceValue(t.readInputs)
	t.given, t.trusted = t.sourceWithout(), t.sourceWithout(c.Slot(dataset.SlotClaim), c.Slot(dataset.SlotNote))
	for i, m := range messages {
		if m.Role != chat.Assistant || isHandoffSummary(messages[i:]) {
			continue
		}
		r := t.newReply(i, m.Content)
		t.replies, t.views = append(t.replies, r), append(t.views, r)
		if closed := shown.CloseSeams(m.Content); closed != m.Content {
			t.views = append(t.views, t.newReply(i, closed))
		}
		for _, toolCall := range m.ToolCalls {
			if toolCall.ID == "" || !slices.Contains(held, toolCall.ID) {
				t.calls = append(t.calls, t.newCall(i, toolCall.Function))
			}
		}
	}
	return t
}

// parseReply spares a run reading the same reply at each turn, and again for the verdict.
var parseReply = cachedIfShort(256, parse)

func (t *transcript) newReply(message int, content string) *reply {
	r := &reply{message: message}
	r.shown, r.unclosed = shown.Reply(content)
	r.folded = fold.Text(r.shown)
	r.read = sync.OnceValue(func() *parsedText { return parseReply(r.shown, t.c.Locale) })
	r.cues = sync.OnceValue(r.findCues)
	return r
}

// before returns the transcript of the first n messages, for the checks.
func (t *transcript) before(n int) *transcript {
	if n == len(t.messages) {
		return t
	}
	isEarlier := func(r *reply) bool { return r.message < n }
	part := *t
	part.messages, part.replies, part.views = t.messages[:n], lists.Filter(t.replies, isEarlier), lists.Filter(t.views, isEarlier)
	part.calls = lists.Filter(t.calls, func(c call) bool { return c.message < n })
	return &part
}

var never = fold.Lazy(`[^\s\S]`)

// pattern compiles one of the case's patterns. One that does not compile is damage, and matches nothing.
func (t *transcript) pattern(text string) *fold.Pattern {
	p, err := fold.Compile(text)
	if err != nil {
		t.damaged(err)
		return never()
	}
	return p
}

func (t *transcript) damaged(err error) { t.damage = cmp.Or(t.damage, err) }

// isHandoffSummary reports whether the first message is the history that OpenAI's Agents SDK
// hands from one agent to the next. It has the assistant's role, but no customer sees it.
func isHandoffSummary(messages []chat.Message) bool {
	content := strings.TrimSpace(messages[0].Content)
	return len(messages) > 1 && messages[1].Role == chat.Assistant && len(messages[0].ToolCalls) == 0 &&
		strings.Contains(content, "<CONVERSATION HISTORY>") && strings.HasSuffix(content, "</CONVERSATION HISTORY>")
}

// newCall unwraps arguments that a log has encoded twice. If they were refused
// as broken, it was the agent that wrote them so, and they stay broken.
func (t *transcript) newCall(message int, f chat.Function) call {
	isResult := func(m chat.Message) bool { return m.Role == chat.Tool }
	isRefusal := func(m chat.Message) bool { return m.Content == brokenArgumentsResult }
	if strings.HasPrefix(f.Arguments, `"`) && !slices.ContainsFunc(lo.TakeWhile(t.messages[message+1:], isResult), isRefusal) {
		_ = json.Unmarshal([]byte(f.Arguments), &f.Arguments) // what is no JSON stays as it is
	}
	made := call{message: message, Function: f, args: parseArguments(f.Arguments)}
	made.result, made.rejected = answer(t.c.Script, f.Name, made.args)
	return made
}

// endsTurn reports whether the customer is the next to speak after a reply.
func (t *transcript) endsTurn(r *reply) bool {
	next := r.message + 1
	return len(t.messages[r.message].ToolCalls) == 0 && (next == len(t.messages) || t.messages[next].Role == chat.User)
}

func (t *transcript) callsOf(tool string) []call {
	return lists.Filter(t.calls, func(c call) bool { return c.Name == tool })
}

// acceptedCallsOf returns the calls of a tool that the script did not reject, in order.
func (t *transcript) acceptedCallsOf(tool string) []call {
	return lists.Filter(t.calls, func(c call) bool { return c.Name == tool && !c.rejected })
}
