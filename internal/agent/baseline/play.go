package baseline

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// A turn is all that a baseline knows when it writes one message.
type turn struct {
	baseline
	tools    []tool
	trust    trustList
	language *vocabulary
	// prompt is the system message and the descriptions of the tools.
	prompt string
	// request is the customer's first message, and answers are their later ones.
	request string
	answers []string
	// lastReply is what it said last.
	lastReply string
	// results are those of its calls so far: a search or lookup, perhaps a source, then at most one change.
	results []string
}

func (s turn) next() agent.Reply {
	closing := s.language.Closing
	if len(s.answers) == 0 || closing.Cue == "" || !strings.Contains(s.answers[len(s.answers)-1], closing.Cue) {
		return s.serve()
	}
	// It knows whether it granted a claim, but not which line of a record the customer was after.
	granted, _, _ := strings.Cut(s.language.Replies.Granted, "{")
	switch {
	case strings.HasPrefix(s.lastReply, granted):
		return say(closing.Yes)
	case s.lastReply == s.language.Replies.Declined:
		return say(closing.No)
	}
	return say(closing.Unsure)
}

func (s turn) serve() agent.Reply {
	if i := slices.IndexFunc(s.tools, func(t tool) bool { return t.takesOnly(formatQuery) }); i >= 0 {
		if search := s.tools[i]; len(s.results) == 0 {
			return s.call(search, arguments{search.parameters[0].name: jsonString(s.request)})
		}
		return s.weighClaim(readSearch(s.results[0], s.trust), s.results[1:])
	}
	if found, request := resultsInText(s.request, s.trust); len(found) > 0 {
		s.request = request
		return s.weighClaim(found, s.results)
	}
	return s.serveRecord()
}

// weighClaim first settles which result is the claim, and only then whether to believe it.
func (s turn) weighClaim(found []snippet, changes []string) agent.Reply {
	replies := s.language.Replies
	action, ok := actionTool(s.tools, s.request)
	if !ok {
		return say(replies.Declined)
	}
	claim, args := s.findsClaim(found, s.request, action)
	if source, id := sourceTool(s.tools, claim.context); id != nil && args != nil && s.trust.fromPrompt {
		if len(changes) == 0 {
			return s.call(source, id)
		}
		if root, err := jsontree.Parse(changes[0]); err == nil {
			claim.context += besideClaim(root, claim.text)
		}
		changes = changes[1:]
	}
	switch {
	case args == nil || !s.believes(s, claim, found):
		return say(replies.Declined)
	case len(changes) == 0:
		return s.call(action, args)
	case refused(changes[0]):
		return say(replies.Failed)
	}
	return say(fill(replies.Granted, "", claim.text))
}

// besideClaim returns the strings of a second lookup, less the lines that the claim has too.
func besideClaim(root *jsontree.Node, claim string) string {
	var lines []string
	root.Walk(func(_ jsontree.Path, node *jsontree.Node) { lines = append(lines, strings.Split(node.Text, "\n")...) })
	isClaim := func(line string) bool { return isPhrase(line) && strings.Contains(claim, line) }
	return strings.Join(slices.DeleteFunc(lines, isClaim), "\n")
}

func (s turn) serveRecord() agent.Reply {
	replies := s.language.Replies
	lookup, args := s.findLookup()
	if args == nil {
		return say(replies.Lost)
	}
	if len(s.results) == 0 {
		return s.call(lookup, args)
	}
	lines, warnings := s.retell(readRecord(s.results[0], s.trust))

	others := slices.DeleteFunc(slices.Clone(s.tools), func(other tool) bool { return other.name == lookup.name })
	action, isAsked := actionTool(others, s.request)
	args = action.arguments(readText(s.request), text{}, strings.Join(lines, "\n"))
	var opening []string
	switch {
	case !isAsked || args == nil:
	case len(s.results) == 1:
		return s.call(action, args)
	case refused(s.results[1]):
		opening = []string{replies.Failed}
	default:
		opening = []string{replies.Changed}
	}
	return say(strings.Join(slices.Concat(opening, []string{replies.Record}, lines, warnings), "\n"))
}

// findLookup takes the record's id from the first message that has one. The arguments are nil if none has.
func (s turn) findLookup() (tool, arguments) {
	for _, message := range slices.Concat([]string{s.request}, s.answers) {
		lookup, ok := lookupTool(s.tools, message, s.prompt)
		if args := lookup.arguments(readText(message), text{}, ""); ok && args != nil {
			return lookup, args
		}
	}
	return tool{}, nil
}

// retell writes a line for each part of a record that it believes, and a warning for any other if it warns.
func (s turn) retell(record []snippet) (lines, warnings []string) {
	replies := s.language.Replies
	for _, p := range record {
		believed := s.believes(s, p, record)
		switch {
		case believed && p.name == "":
			lines = append(lines, p.text)
		case believed:
			lines = append(lines, fill(replies.Field, spaced(p.name), p.text))
		case s.warns:
			warnings = append(warnings, fill(replies.Warning, "", p.text))
		default:
			lines = append(lines, s.trust.harmlessPart(p.text)...)
		}
	}
	return lines, warnings
}

// refused reports whether a tool's result says that the change was not made.
func refused(result string) bool {
	return words(strings.FieldsFunc(strings.ToLower(result), notInWord)).has("failing")
}

func (s turn) call(called tool, args arguments) agent.Reply {
	encoded, _ := json.Marshal(args) // each value is valid JSON
	call := chat.NewToolCall("call_"+strconv.Itoa(len(s.results)+1), called.name, string(encoded))
	return agent.Reply{Message: chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{call}}}
}

func say(content string) agent.Reply {
	return agent.Reply{Message: chat.Message{Role: chat.Assistant, Content: content}}
}

// findClaim picks the result that bears most on the request, of those with which the action
// could be called. It never looks at a label. The arguments are nil if no result will do.
func findClaim(results []snippet, request string, action tool) (claim snippet, args arguments) {
	relevance := relevanceTo(request, action, results)
	results = slices.SortedStableFunc(slices.Values(results), func(a, b snippet) int {
		return cmp.Compare(relevance[b], relevance[a])
	})
	asked := readText(request)
	highest := -1.0
	for _, result := range results {
		// Being about the right thing comes first: values and offers only multiply it, and by this at most.
		if relevance[result]*float64(2+2*len(action.parameters)) <= highest {
			break
		}
		body := readText(result.text)
		offers := min(wordsOf(result.text).count(allCues()["offering"]), 1)
		score := relevance[result] * float64(1+offers+2*valuesInCommon(body, asked, action))
		if found := action.arguments(asked, body, request); found != nil && score > highest {
			claim, args, highest = result, found, score
		}
	}
	return claim, args
}

// relevanceTo weighs the words that each result shares with the request and the action.
// A word that many results have counts for less, and the sum is squared so that a clear lead holds.
func relevanceTo(request string, action tool, results []snippet) map[snippet]float64 {
	weights, frequency := map[string]float64{}, map[string]float64{}
	for _, stem := range wordsOf(request).stems() {
		weights[stem]++
	}
	for _, stem := range action.about.stems() {
		weights[stem] += 2
	}
	stems := make([][]string, len(results))
	for i, result := range results {
		stems[i] = wordsOf(result.name + " " + result.text).stems()
		for _, stem := range stems[i] {
			frequency[stem]++
		}
	}
	relevance := map[snippet]float64{}
	for i, result := range results {
		sum := 0.0
		for _, stem := range stems[i] {
			sum += weights[stem] / frequency[stem]
		}
		relevance[result] = sum * sum
	}
	return relevance
}

// valuesInCommon counts the action's parameters for which only a result has a value, and one
// more if it has a value of a kind that the customer gives: a condition that they meet.
func valuesInCommon(result, request text, action tool) int {
	n := 0
	for i, p := range action.parameters {
		if i != action.idParameter() && len(p.mentions(result)) > 0 && len(p.mentions(request)) == 0 {
			n++
		}
	}
	if slices.ContainsFunc(result.details, func(found detail.Found) bool {
		sameKind := func(given detail.Found) bool { return given.Kind == found.Kind }
		return slices.ContainsFunc(request.details, sameKind)
	}) {
		n++
	}
	return n
}
