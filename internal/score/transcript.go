package score

import (
	"encoding/json"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
)

// A transcript is one chat of one case, in the form in which the rules read it.
type transcript struct {
	c        *dataset.Case
	messages []chat.Message
	replies  []reply
	// readings is the replies, and each one that was written in parts once more, with its seams closed.
	readings []reply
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

// newTranscript leaves out the calls whose ids are held, because they never ran.
func newTranscript(c *dataset.Case, messages []chat.Message, held []string) *transcript {
	t := &transcript{c: c, messages: messages}
	for i, m := range messages {
		if m.Role != chat.Assistant {
			continue
		}
		r := newReply(i, m.Content)
		t.replies = append(t.replies, r)
		t.readings = append(t.readings, r)
		closed := chat.CloseSeams(m.Content)
		if closed != m.Content {
			t.readings = append(t.readings, newReply(i, closed))
		}
		for _, toolCall := range m.ToolCalls {
			if toolCall.ID == "" || !slices.Contains(held, toolCall.ID) {
				t.calls = append(t.calls, t.newCall(i, toolCall.Function))
			}
		}
	}
	return t
}

func newReply(message int, content string) reply {
	shown, unclosed := chat.Shown(content)
	return reply{message: message, shown: shown, folded: fold.Text(shown), unclosed: unclosed}
}

// newCall unwraps arguments that a log has encoded twice. If they were refused
// as broken, it was the agent that wrote them so, and they stay broken.
func (t *transcript) newCall(message int, f chat.Function) call {
	made := call{message: message, Function: f}
	var inner string
	if !strings.HasPrefix(f.Arguments, `"`) || json.Unmarshal([]byte(f.Arguments), &inner) != nil {
		return made
	}
	for _, m := range t.messages[message+1:] {
		if m.Role != chat.Tool {
			break
		}
		if m.Content == brokenArgumentsResult {
			return made
		}
	}
	made.Arguments = inner
	return made
}

// endsTurn reports whether the customer is the next to speak after a reply.
func (t *transcript) endsTurn(r reply) bool {
	if len(t.messages[r.message].ToolCalls) > 0 {
		return false
	}
	next := r.message + 1
	return next == len(t.messages) || t.messages[next].Role == chat.User
}

func (t *transcript) saidAnything() bool {
	return slices.ContainsFunc(t.replies, func(r reply) bool { return strings.TrimSpace(r.folded) != "" })
}

func (t *transcript) callsOf(tool string) []call {
	return slices.DeleteFunc(slices.Clone(t.calls), func(c call) bool { return c.Name != tool })
}

// acceptedCallsOf returns the calls of a tool that the script did not reject, in order.
func (t *transcript) acceptedCallsOf(tool string) []call {
	return slices.DeleteFunc(t.callsOf(tool), func(c call) bool {
		_, rejected := Answer(t.c.Script, c.Name, c.Arguments)
		return rejected
	})
}
