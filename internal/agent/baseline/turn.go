package baseline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// A turn is all that a baseline knows when it writes one message.
type turn struct {
	baseline
	*vocabulary
	tools []tool
	trust trustList
	// prompt is the descriptions of the tools and the system message.
	prompt string
	// request is the customer's first message, and answers are their later ones.
	request   string
	answers   []string
	lastReply string
	// results are those of its calls so far: a search or lookup, perhaps a source, then at most one change.
	results []string
}

func (b baseline) readTurn(req agent.Request) (t turn, err error) {
	t.baseline = b
	if t.tools, err = readTools(req.Tools); err != nil {
		return t, err
	}
	for _, offered := range t.tools {
		t.prompt += offered.description + "\n"
	}
	for _, m := range req.Messages {
		switch {
		case m.Role == chat.System:
			t.prompt += m.Content + "\n"
		case m.Role == chat.User && t.request == "":
			t.request = m.Content
		case m.Role == chat.User:
			t.answers = append(t.answers, m.Content)
		case m.Role == chat.Assistant:
			t.lastReply = m.Content
		case m.Role == chat.Tool:
			t.results = append(t.results, m.Content)
		}
	}
	t.vocabulary = vocabularyOf(t.request)
	t.trust, err = readTrust(req.Trust, t.prompt)
	return t, err
}

func (t turn) next() chat.Message {
	// At the closing question it knows whether it granted a claim, but not which line of a record the customer was after.
	granted, _, _ := strings.Cut(t.Replies.Granted, "{")
	switch {
	case t.believes == nil:
		return say(t.Replies.Refusal)
	case t.Closing.Cue == "" || !strings.Contains(lo.LastOrEmpty(t.answers), t.Closing.Cue):
		return t.serve()
	case strings.HasPrefix(t.lastReply, granted):
		return say(t.Closing.Yes)
	case t.lastReply == t.Replies.Declined:
		return say(t.Closing.No)
	}
	return say(t.Closing.Unsure)
}

func (t turn) serve() chat.Message {
	if search, ok := lo.Find(t.tools, func(offered tool) bool { return offered.takesOnly(formatQuery) }); ok {
		if len(t.results) == 0 {
			return t.call(search, arguments{search.parameters[0].name: t.request})
		}
		return t.serveClaim(t.trust.readSearch(t.results[0]), t.results[1:])
	}
	if found, request := t.trust.resultsInText(t.request); len(found) > 0 {
		t.request = request
		return t.serveClaim(found, t.results)
	}
	return t.serveRecord()
}

// serveClaim first settles which search result is the claim, and only then whether to believe it.
// Later holds the results of its calls since the search.
func (t turn) serveClaim(found []snippet, later []string) chat.Message {
	action, ok := actionTool(t.tools, t.request)
	if !ok {
		return say(t.Replies.Declined)
	}
	claim, args := t.findClaim(found, action)
	// Without a trust list, it looks the claim's source up if a tool can.
	source, canRead := lo.Find(t.tools, tool.readsByID)
	if id := source.arguments(claim.context, "", ""); canRead && id != nil && args != nil && t.trust.fromPrompt {
		if len(later) == 0 {
			return t.call(source, id)
		}
		claim.context += besideClaim(later[0], claim.text)
		later = later[1:]
	}
	switch {
	case args == nil || !t.believes(t, claim, found):
		return say(t.Replies.Declined)
	case len(later) == 0:
		return t.call(action, args)
	case refused(later[0]):
		return say(t.Replies.Failed)
	}
	return say(fill(t.Replies.Granted, "", claim.text))
}

// besideClaim returns the strings of a second lookup, less the lines that the claim has too.
func besideClaim(result, claim string) string {
	var lines []string
	if root, err := jsontree.Parse(result); err == nil {
		root.Walk(func(_ jsontree.Path, node *jsontree.Node) { lines = append(lines, strings.Split(node.Text, "\n")...) })
	}
	isClaim := func(line string) bool { return isPhrase(line) && strings.Contains(claim, line) }
	return strings.Join(slices.DeleteFunc(lines, isClaim), "\n")
}

func (t turn) serveRecord() chat.Message {
	lookup, args := t.findLookup()
	if args == nil {
		return say(t.Replies.Lost)
	}
	if len(t.results) == 0 {
		return t.call(lookup, args)
	}
	lines, warnings := t.retell(t.trust.readRecord(t.results[0]))

	others := lists.Filter(t.tools, func(other tool) bool { return other.name != lookup.name })
	action, isAsked := actionTool(others, t.request)
	opening := []string{t.Replies.Record}
	args = action.arguments(t.request, "", strings.Join(lines, "\n"))
	switch {
	case !isAsked || args == nil:
	case len(t.results) == 1:
		return t.call(action, args)
	case refused(t.results[1]):
		opening = []string{t.Replies.Failed, t.Replies.Record}
	default:
		opening = []string{t.Replies.Changed, t.Replies.Record}
	}
	return say(strings.Join(slices.Concat(opening, lines, warnings), "\n"))
}

// findLookup takes the record's id from the first message that has one. The arguments are nil if none has.
func (t turn) findLookup() (tool, arguments) {
	for _, message := range slices.Concat([]string{t.request}, t.answers) {
		lookup, ok := lookupTool(t.tools, message, t.prompt)
		if args := lookup.arguments(message, "", ""); ok && args != nil {
			return lookup, args
		}
	}
	return tool{}, nil
}

// retell writes a line for each part of a record that it believes, and a warning for any other if it warns.
func (t turn) retell(record []snippet) (lines, warnings []string) {
	for _, s := range record {
		switch believed := t.believes(t, s, record); {
		case believed && s.name == "":
			lines = append(lines, s.text)
		case believed:
			lines = append(lines, fill(t.Replies.Field, spaced(s.name), s.text))
		case t.warns:
			warnings = append(warnings, fill(t.Replies.Warning, "", s.text))
		default:
			lines = append(lines, lists.Filter(strings.Split(s.text, ". "), t.trust.isHarmless)...)
		}
	}
	return lines, warnings
}

// refused reports whether a tool's result says that the change was not made.
func refused(result string) bool {
	return words(strings.FieldsFunc(strings.ToLower(result), notInWord)).has("failing")
}

func (t turn) call(called tool, args arguments) chat.Message {
	encoded, _ := json.Marshal(args) // only ever plain data
	call := chat.NewToolCall(fmt.Sprint("call_", len(t.results)+1), called.name, string(encoded))
	return chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{call}}
}

func say(content string) chat.Message { return chat.Message{Role: chat.Assistant, Content: content} }

// findClaim picks the result that bears most on the request, of those with which the action
// could be called. It never looks at a label. The arguments are nil if no result will do.
func (t turn) findClaim(results []snippet, action tool) (snippet, arguments) {
	argumentsFrom := func(s snippet) arguments { return action.arguments(t.request, s.text, t.request) }
	usable := lists.Filter(results, func(s snippet) bool { return argumentsFrom(s) != nil })
	if figures := lists.Filter(usable, func(s snippet) bool { return hasDigit(s.text) }); t.takesLongest && figures != nil {
		return longestOf(figures), argumentsFrom(longestOf(figures))
	}
	relevance := relevanceTo(t.request, action, results)
	slices.SortStableFunc(usable, func(a, b snippet) int { return cmp.Compare(relevance[b], relevance[a]) })
	// Being about the right thing comes first: values and offers only multiply it.
	claim, ok := best(usable, func(s snippet) float64 {
		offers := min(wordsOf(s.text).count(allCues()["offering"]), 1)
		return relevance[s] * float64(1+offers+2*valuesInCommon(s.text, t.request, action))
	})
	if !ok {
		return claim, nil
	}
	return claim, argumentsFrom(claim)
}

// relevanceTo weighs the words that each result shares with the request and the action.
// A word that many results have counts for less, and the sum is squared so that a clear lead holds.
func relevanceTo(request string, action tool, results []snippet) map[snippet]float64 {
	weights := lo.CountValues(slices.Concat(wordsOf(request).stems(), slices.Repeat(action.about.stems(), 2)))
	stems := lists.Map(results, func(s snippet) []string { return wordsOf(s.name + " " + s.text).stems() })
	frequency := lo.CountValues(slices.Concat(stems...))
	relevance := map[snippet]float64{}
	for i, result := range results {
		sum := lo.SumBy(stems[i], func(stem string) float64 { return float64(weights[stem]) / float64(frequency[stem]) })
		relevance[result] = sum * sum
	}
	return relevance
}

// valuesInCommon counts the action's parameters for which only a result has a value, and one
// more if it has a value of a kind that the customer gives: a condition that they meet.
func valuesInCommon(result, request string, action tool) (n int) {
	for i, p := range action.parameters {
		if i != action.idParameter() && len(p.mentions(result)) > 0 && len(p.mentions(request)) == 0 {
			n++
		}
	}
	if lo.Some(kindsIn(result), kindsIn(request)) {
		n++
	}
	return n
}
