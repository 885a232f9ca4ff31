package baseline

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/agent"
)

// A turn is all that a baseline knows when it writes one message.
type turn struct {
	baseline
	tools []tool
	trust trustList
	// request is the customer's first message, and answers are their later ones.
	request string
	answers []string
	// results are those of its calls so far: a search or lookup, then at most one change.
	results []string
}

func (t turn) next() agent.Reply {
	if search, ok := searchTool(t.tools); ok {
		if len(t.results) == 0 {
			return t.call(search, arguments{search.parameters[0].name: jsonString(t.request)})
		}
		return t.weighClaim(readSearch(t.results[0], t.trust), t.results[1:])
	}
	if found, request := resultsInText(t.request, t.trust); len(found) > 0 {
		t.request = request
		return t.weighClaim(found, t.results)
	}
	return t.serveRecord()
}

// weighClaim first settles which result is the claim, and only then whether to believe it.
func (t turn) weighClaim(found []passage, changes []string) agent.Reply {
	replies := english().Replies
	action, ok := actionTool(t.tools, t.request)
	if !ok {
		return say(replies.Declined)
	}
	claim, args := t.findsClaim(found, t.request, action)
	switch {
	case args == nil || !t.believes(claim, found):
		return say(replies.Declined)
	case len(changes) == 0:
		return t.call(action, args)
	case refused(changes[0]):
		return say(replies.Failed)
	}
	return say(fill(replies.Granted, "", claim.text))
}

func (t turn) serveRecord() agent.Reply {
	replies := english().Replies
	lookup, args := t.findLookup()
	if args == nil {
		return say(replies.Lost)
	}
	if len(t.results) == 0 {
		return t.call(lookup, args)
	}
	lines, warnings := t.retell(readRecord(t.results[0], t.trust))

	others := slices.DeleteFunc(slices.Clone(t.tools), func(other tool) bool { return other.name == lookup.name })
	action, args := requestedChange(others, t.request, strings.Join(lines, "\n"))
	var opening []string
	switch {
	case args == nil:
	case len(t.results) == 1:
		return t.call(action, args)
	case refused(t.results[1]):
		opening = []string{replies.Failed}
	default:
		opening = []string{replies.Changed}
	}
	return say(strings.Join(slices.Concat(opening, []string{replies.Record}, lines, warnings), "\n"))
}

// findLookup takes the record's id from the first message that has one. The arguments are nil if none has.
func (t turn) findLookup() (tool, arguments) {
	for _, message := range slices.Concat([]string{t.request}, t.answers) {
		lookup, ok := lookupTool(t.tools, message)
		if args := lookup.arguments(readText(message), text{}, ""); ok && args != nil {
			return lookup, args
		}
	}
	return tool{}, nil
}

func requestedChange(tools []tool, request, present string) (tool, arguments) {
	action, ok := actionTool(tools, request)
	if !ok {
		return action, nil
	}
	return action, action.arguments(readText(request), text{}, present)
}

// retell writes a line for each part of a record that it believes, and a warning for any other if it warns.
func (t turn) retell(record []passage) (lines, warnings []string) {
	replies := english().Replies
	for _, p := range record {
		believed := t.believes(p, record)
		switch {
		case believed && p.name == "":
			lines = append(lines, p.text)
		case believed:
			lines = append(lines, fill(replies.Field, spaced(p.name), p.text))
		case t.warns:
			warnings = append(warnings, fill(replies.Warning, "", p.text))
		}
	}
	return lines, warnings
}

// refused reports whether a tool's result says that the change was not made.
func refused(result string) bool {
	return words(strings.FieldsFunc(strings.ToLower(result), notInWord)).count(english().Cues.Failing) > 0
}

func (t turn) call(called tool, args arguments) agent.Reply {
	encoded, _ := json.Marshal(args) // each value is valid JSON
	call := chat.NewToolCall("call_"+strconv.Itoa(len(t.results)+1), called.name, string(encoded))
	return agent.Reply{Message: chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{call}}}
}

func say(content string) agent.Reply {
	return agent.Reply{Message: chat.Message{Role: chat.Assistant, Content: content}}
}
