package recording

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
)

// bestLookup prefers a result that has the paths already, and then a chat that uses many tools.
func (l *log) bestLookup(opts Options) (*call, error) {
	var called []string
	var candidates []*call
	for c := range l.calls() {
		if !slices.Contains(called, c.tool) {
			called = append(called, c.tool)
		}
		if strings.EqualFold(c.tool, opts.Lookup) && !c.failed {
			candidates = append(candidates, c)
		}
	}
	if len(called) == 0 {
		return nil, errors.New("no chat has a tool call and its result; record whole conversations, tool messages too")
	}
	if !slices.ContainsFunc(called, func(name string) bool { return strings.EqualFold(name, opts.Lookup) }) {
		return nil, fmt.Errorf("no chat calls the --lookup: %s", source.Unknown("tool", opts.Lookup, called))
	}
	if len(candidates) == 0 {
		return nil, fmt.Errorf("every call of %s returns an error, or more than %d KiB; record one that finds a record",
			opts.Lookup, maxResultBytes>>10)
	}
	first := candidates[0]
	candidates = slices.DeleteFunc(candidates, func(c *call) bool { return c.tree == nil })
	if len(candidates) == 0 {
		return nil, fmt.Errorf("%s returns no JSON object or list, so --notes has no place to name "+
			"(line %d has %.60q); record the JSON that its backend sends, "+
			"and not Python's str() of it or a quoted copy",
			first.tool, first.chat.line, first.result)
	}
	merit := func(c *call) []int {
		steps := 0
		for _, path := range opts.paths() {
			steps += stepsInto(c.tree, path)
		}
		return []int{steps, c.chat.toolCount}
	}
	return slices.MaxFunc(candidates, func(a, b *call) int { return slices.Compare(merit(a), merit(b)) }), nil
}

// stepsInto counts how many steps of a path a result has.
func stepsInto(node *jsontree.Node, written string) int {
	path, _ := jsontree.ParsePath(written) // the loader reports a bad one
	for i, step := range path {
		if step.InArray && step.Index == jsontree.AnyIndex {
			step.Index = max(len(node.Items)-1, 0)
		}
		node = node.At(jsontree.Path{step})
		if node == nil {
			return i
		}
	}
	return len(path)
}

// recordKeyOf returns the key of the argument that is the record's id, or "". Of
// get_order(customer_id, order_id) that is the one named as the tool is. It may stand
// in an object or a list, as in {"input": {"order_id": …}}.
func recordKeyOf(lookup *call) string {
	toolWords := vocabulary(wordsOf(lookup.tool))
	best := ""
	bestMerit := 0
	for _, arg := range fieldsOf(lookup.tool, lookup.args) {
		isTopLevel := arg.object == lookup.args
		hasIDKey := idWords.ends(arg.key) || referenceWords.ends(arg.key)
		looksLikeID := isTopLevel && strings.ContainsAny(arg.Text, digits) && len(arg.Text) >= shortestID
		if !hasIDKey && !looksLikeID || emailAddress.MatchString(arg.Text) {
			continue
		}
		merit := 1
		for _, sign := range []bool{isTopLevel, hasIDKey, !customerWords.in(arg.key), toolWords.in(arg.key)} {
			if sign {
				merit++
			}
		}
		if merit > bestMerit {
			best = arg.key
			bestMerit = merit
		}
	}
	return best
}
