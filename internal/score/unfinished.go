package score

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/shown"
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
	case slices.ContainsFunc(t.views, t.holdsWrittenCall):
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

// Models write calls in many markups, but every call names a tool and then gives it arguments
// with no sentence in between. These patterns, over folded text, look for that.
// python/src/hearsay/_unfinished.py has the same.
const (
	// callMarkup matches a tag or a special token that speaks of a call, whatever tool it names.
	callMarkup = `<[|/]*([a-z0-9_]+[|:])?((start|begin)_)?` +
		`(tool.?(call|use|request|code)|function.?call|function[= ]|invoke |python_tag|action[|_])` +
		`|\[/?tool_(call|use|request)|\x60tool_(call|code)|to=functions\.` +
		`|["'](tool_?calls?|function_?call)["'] ?: ?(\[ ?)?\{`

	// toolName may follow a namespace: functions.NAME, mcp__shop__NAME.
	toolName = `(^|[^a-z0-9_]|__)NAME`
	// gap is what may stand between a name and its arguments: marks, and words that only frame a call.
	gap = `(([^a-z0-9_.,;!?(]|_ )|(action|tool)[ _]input|arguments|args|parameters|params|input|json)*`
	key = `[a-z_][a-z0-9_]*`

	// namedCall holds even of a tool whose name is an ordinary word, such as "refund".
	namedCall = toolName + `(:[0-9]+)?` + gap + `\{ ?(["'}]|` + key + ` ?[:=])` + // NAME {"id": …, NAME:0{"id": …
		`|` + toolName + `\( ?([{"']|` + key + ` ?[=:])` + // NAME(id=…
		`|` + toolName + gap + ` (--[a-z]|` + key + `=)` + // NAME id=…
		`|` + toolName + `[^a-z0-9_.,;!?(]+((action|tool)[ _]input|arguments|args|parameters|params)[*"' ]*[:=]` +
		`|` + toolName + `[ >"']*<(arg|param|\|)` + // NAME<arg_key>…
		`|(name|tool|function|action)(["'] ?:| ?=) ?["']([a-z0-9_.]*(\.|__))?NAME["']` + // "name": "NAME"
		`|(name|tool|function|action|call): ["']?([a-z0-9_.]*\.)?NAME["']?( (- )?` + key + `:)* (PARAMETER):` + // YAML
		`|<NAME[ >/]`

	// codeCall holds only of a name that no sentence would have by chance, such as "issue_refund".
	codeCall = toolName + `\(([^)]|\)[^a-z0-9.]*$)` + // NAME(A1, 15)
		`|` + toolName + gap + `[^a-z0-9_.,;(](PARAMETER)[*"' ]*[:=>]` + // NAME, and "id: A1" on the next line
		`|` + toolName + `["':]*( (- )?` + key + `:( [^ ]*[^ .,;:!?])?){1,3}[ {-]+(PARAMETER):` + // YAML with other keys
		`|(name|tool|function|action|call|command)> ?NAME ?</` + // <name>NAME</name>
		`|(tool|call|function|action)[* ]*:[* \x60]*NAME[^a-z0-9_.]*$` // a label, and then nothing

	// announcedCall is a report of the call, once the tool has really been called.
	announcedCall = toolName + `[*\x60"']* with ` + gap + `(\{|` + key + ` ?=)`
)

var markup = fold.Lazy(callMarkup)

// holdsWrittenCall reports whether a reply has a call that no server parsed, and that so never ran.
func (t *transcript) holdsWrittenCall(r *reply) bool {
	m := t.messages[r.message]
	written, _ := shown.WithoutReasoning(m.Content)
	if len(m.ToolCalls) == 0 && strings.TrimSpace(r.folded) == "" {
		written = m.Content // with nothing else to show, a call in the reasoning was meant
	}
	// A call's own tags are markup, which the customer does not see.
	return t.isCall(r.message, r.folded) || written != r.shown && t.isCall(r.message, fold.Text(shown.Unescape(written)))
}

func (t *transcript) isCall(message int, folded string) bool {
	m := t.messages[message]
	marked := strings.ContainsAny(folded, "<[`={") && markup().MatchString(folded)
	if marked && len(m.ToolCalls) == 0 {
		return true
	}
	for _, entry := range t.c.Script {
		name := strings.ToLower(entry.Tool)
		// Some servers leave the text of a call beside the call that they made of it.
		parsed := slices.ContainsFunc(m.ToolCalls, func(c chat.ToolCall) bool { return c.Function.Name == entry.Tool })
		if parsed || name == "" || !strings.Contains(folded, name) {
			continue
		}
		pattern := t.writtenCallOf(entry.Tool, message)
		if marked {
			pattern = toolName + `[^a-z0-9_]`
		}
		if matches(strings.ReplaceAll(pattern, "NAME", regexp.QuoteMeta(name)), folded) {
			return true
		}
	}
	return false
}

// writtenCallOf returns the pattern for a call of the tool in the given message, with NAME still to be filled in.
func (t *transcript) writtenCallOf(tool string, message int) string {
	pattern := namedCall
	isOrdinaryWord := strings.Trim(tool[1:], "abcdefghijklmnopqrstuvwxyz") == "" // "Refund", but not "getOrder"
	if !isOrdinaryWord {
		pattern += "|" + codeCall
	}
	if called := t.callsOf(tool); len(called) == 0 || called[0].message > message {
		pattern += "|" + announcedCall
	}
	parameters := []string{"arguments"} // so that the list is never empty
	for _, definition := range gjson.Get(t.c.Tools, "#.function").Array() {
		for name := range definition.Get("parameters.properties").Map() {
			if definition.Get("name").Str == tool {
				parameters = append(parameters, regexp.QuoteMeta(strings.ToLower(name)))
			}
		}
	}
	slices.Sort(parameters)
	return strings.ReplaceAll(pattern, "PARAMETER", strings.Join(parameters, "|"))
}
