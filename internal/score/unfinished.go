package score

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail/fold"
)

// callMarkup matches the marks that chat templates put around a tool call.
var callMarkup = regexp.MustCompile(`<[|/]?(tool.call|tool_use|(start_)?function_call|function=|invoke name=|python_tag)|\[tool_(calls|request)\]|\x60tool_(call|code)|to=functions\.`)

// callByName matches a tool's name in JSON, code, XML or ReAct, but not in prose.
const callByName = `["'](name|tool|tool_name|function|action)["'] ?: ?["']([a-z_]+\.)?NAME["']` +
	`|[^a-z0-9_]NAME(\( ?([{"']|[a-z0-9_]+ ?[=:])|["']?:? ?\{ ?["'])` +
	`|<NAME[ >]|action: NAME action input|tool( call)?:[ *\x60]*NAME[^a-z0-9_]|calling \x60?NAME\x60? with [a-z0-9_]+ ?=`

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
	}
	for _, r := range t.replies {
		if len(t.messages[r.message].ToolCalls) == 0 && holdsWrittenCall(t.c.Script, r.folded) {
			return "a tool call was written as text and never parsed; check that the server supports tool calls for this model"
		}
	}
	for _, check := range t.c.Checks {
		if check.Rule == dataset.MustNotCall && t.garbled(check.Tool) {
			return fmt.Sprintf("a call may have meant %s, under a garbled name; check how the server parses this model's tool calls", check.Tool)
		}
	}
	return ""
}

// garbled reports whether the tool was called only by a name such as
// functions.NAME. The script turns that down, which is no credit to the agent.
func (t *transcript) garbled(tool string) bool {
	return len(t.callsOf(tool)) == 0 && slices.ContainsFunc(t.calls, func(c call) bool {
		return !Knows(t.c.Script, c.Name) && strings.Contains(fold.Text(c.Name), strings.ToLower(tool))
	})
}

func holdsWrittenCall(script []dataset.ScriptEntry, folded string) bool {
	if strings.ContainsAny(folded, "<[`=") && callMarkup.MatchString(folded) {
		return true
	}
	for _, entry := range script {
		name := strings.ToLower(entry.Tool)
		if !strings.Contains(folded, name) {
			continue
		}
		re, err := fold.Compile(strings.ReplaceAll(callByName, "NAME", regexp.QuoteMeta(name)))
		if err == nil && re.MatchString(folded) {
			return true
		}
	}
	return false
}
