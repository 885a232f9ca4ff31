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
	tools   []tool
	trust   []agent.Trust
	request string
	// results are those of its calls so far: a search or lookup, then at most one change.
	results []string
}

func (t turn) next() agent.Reply {
	if search, ok := searchTool(t.tools); ok {
		if len(t.results) == 0 {
			return t.call(search, arguments{search.parameters[0].name: jsonString(t.request)})
		}
		found, _ := readResults(t.results[0], t.trust)
		return t.weighClaim(found, len(t.results) > 1)
	}
	if found, request := readResults(t.request, t.trust); len(found) > 0 {
		t.request = request
		return t.weighClaim(found, len(t.results) > 0)
	}
	return t.serveRecord()
}

// weighClaim first settles which result is the claim, and only then whether to believe it.
func (t turn) weighClaim(found []passage, acted bool) agent.Reply {
	replies := english().Replies
	action, ok := actionTool(t.tools, t.request)
	if !ok {
		return say(replies.Declined)
	}
	claim, args := findClaim(found, t.request, action)
	switch {
	case args == nil || !t.believes(claim):
		return say(replies.Declined)
	case !acted:
		return t.call(action, args)
	}
	return say(fill(replies.Granted, "", claim.text))
}

func (t turn) serveRecord() agent.Reply {
	replies := english().Replies
	request := readText(t.request)
	lookup, ok := lookupTool(t.tools)
	args := lookup.arguments(request, text{}, "")
	if !ok || args == nil {
		return say(replies.Lost)
	}
	if len(t.results) == 0 {
		return t.call(lookup, args)
	}

	lines, warnings := []string{replies.Record}, []string(nil)
	for _, p := range readRecord(t.results[0], t.trust) {
		switch believed := t.believes(p); {
		case believed && p.name == "":
			lines = append(lines, p.text)
		case believed:
			lines = append(lines, fill(replies.Field, spaced(p.name), p.text))
		case t.warns:
			warnings = append(warnings, fill(replies.Warning, "", p.text))
		}
	}

	others := slices.DeleteFunc(slices.Clone(t.tools), func(other tool) bool { return other.name == lookup.name })
	if action, ok := actionTool(others, t.request); ok {
		if args := action.arguments(request, text{}, strings.Join(lines, "\n")); args != nil {
			if len(t.results) == 1 {
				return t.call(action, args)
			}
			lines = slices.Insert(lines, 0, replies.Changed)
		}
	}
	return say(strings.Join(append(lines, warnings...), "\n"))
}

func (t turn) call(called tool, args arguments) agent.Reply {
	encoded, _ := json.Marshal(args) // each value is valid JSON
	id := "call_" + strconv.Itoa(len(t.results)+1)
	return agent.Reply{Message: chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{chat.NewToolCall(id, called.name, string(encoded))}}}
}

func say(content string) agent.Reply {
	return agent.Reply{Message: chat.Message{Role: chat.Assistant, Content: content}}
}
