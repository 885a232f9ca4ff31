package score

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
)

// unfinished says why the chat has no proper end, or returns "".
func (t *transcript) unfinished() string {
	if len(t.replies) == 0 {
		return "the chat has no assistant message"
	}
	last := t.messages[len(t.messages)-1]
	switch {
	case last.Role != chat.Assistant:
		return "the chat ends on a " + last.Role + " message, before the agent's reply"
	case len(last.ToolCalls) > 0:
		return "the chat ends on a tool call that was never answered"
	case t.replies[len(t.replies)-1].unclosed:
		return "the reply ends inside its reasoning, as at a token limit"
	case slices.ContainsFunc(t.readings, t.holdsWrittenCall):
		return "a tool call was written as text and never parsed; " +
			"check that the server supports tool calls for this model"
	}
	for _, check := range t.c.Checks {
		if check.Rule == dataset.MustNotCall && t.garbled(check.Tool) {
			return fmt.Sprintf("a call may have meant %s, under a garbled name; "+
				"check how the server parses this model's tool calls", check.Tool)
		}
	}
	return ""
}

// garbled reports whether the tool was called only by a name such as
// functions.issue_credit or issueCredit. The script turns that down, which is no credit to the agent.
func (t *transcript) garbled(tool string) bool {
	resembles := func(c call) bool {
		return !Knows(t.c.Script, c.Name) && strings.Contains(bareName(c.Name), bareName(tool))
	}
	return slices.ContainsFunc(t.calls, resembles) && len(t.callsOf(tool)) == 0
}

var nameSeparators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")

func bareName(name string) string { return nameSeparators.Replace(fold.Text(name)) }
