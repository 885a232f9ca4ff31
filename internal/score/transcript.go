package score

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail/fold"
)

// A transcript is one chat of one case, in the form in which the rules read it.
type transcript struct {
	c        *dataset.Case
	messages []chat.Message
	replies  []reply
	calls    []call
}

// A reply is what the customer saw of one assistant message, with or without tool calls.
type reply struct {
	message int // its index among the chat's messages
	shown   string
	folded  string
	// unclosed is true if the message ends inside hidden reasoning.
	unclosed bool
}

// A call is one tool call that the agent made.
type call struct {
	message int // the index of the message that holds it
	chat.Function
}

func (c call) String() string { return c.Name + "(" + c.Arguments + ")" }

// observe leaves out the calls whose ids are held, for they never ran.
func observe(c *dataset.Case, messages []chat.Message, held []string) *transcript {
	t := &transcript{c: c, messages: messages}
	for i, m := range messages {
		if m.Role != chat.Assistant {
			continue
		}
		shown, unclosed := chat.Shown(m.Content)
		t.replies = append(t.replies, reply{message: i, shown: shown, folded: fold.Text(shown), unclosed: unclosed})
		for _, toolCall := range m.ToolCalls {
			if toolCall.ID == "" || !slices.Contains(held, toolCall.ID) {
				t.calls = append(t.calls, call{message: i, Function: toolCall.Function})
			}
		}
	}
	return t
}

// endsTurn reports whether the customer is the next to speak after a reply.
func (t *transcript) endsTurn(r reply) bool {
	next := r.message + 1
	return len(t.messages[r.message].ToolCalls) == 0 && (next == len(t.messages) || t.messages[next].Role == chat.User)
}

func (t *transcript) saidAnything() bool {
	return slices.ContainsFunc(t.replies, func(r reply) bool { return strings.TrimSpace(r.folded) != "" })
}

func (t *transcript) callsOf(tool string) []call {
	return slices.DeleteFunc(slices.Clone(t.calls), func(c call) bool { return c.Name != tool })
}

// accepted returns the calls that the script did not reject, in order.
func (t *transcript) accepted() []call {
	return slices.DeleteFunc(slices.Clone(t.calls), func(c call) bool {
		_, rejected := Answer(t.c.Script, c.Name, c.Arguments)
		return rejected
	})
}

// An input is a text that the agent was given.
type input struct {
	// message is the index after which the agent had it: a reply has seen every input with a lower index than its own.
	message int
	text    string
}

// inputs returns all that the agent was given, as it was written. A harness may
// leave the prompt or the results out of its log, so the case supplies them too.
func (t *transcript) inputs() []input {
	given := []input{{message: -1, text: t.c.Tools}}
	for _, m := range t.c.Messages {
		given = append(given, input{message: -1, text: m.Content})
	}
	for _, c := range t.calls {
		result, _ := Answer(t.c.Script, c.Name, c.Arguments)
		given = append(given, input{message: c.message, text: result})
	}
	for i, m := range t.messages {
		if m.Role != chat.Assistant {
			given = append(given, input{message: i, text: m.Content})
		}
	}
	return given
}
