// Package recording turns recorded conversations into a source for the tools that they use.
//
// Start with [Source]. It picks the conversation that shows the lookup best,
// takes from the others only the tools that this one never calls, and puts a
// placeholder for each value that should be drawn afresh.
package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/doc"
)

// Preset is the name of the preset that builds the source.
const Preset = "own"

// Options say what to read, and where the notes go.
type Options struct {
	// Chats is a file with {"messages", "tools"} on each line. Tools, if set, is a file of definitions.
	Chats, Tools string
	// Lookup is the tool whose result holds the notes.
	Lookup string
	// Notes and Verified are paths in that result. Verified may be "".
	Notes    []string
	Verified string
}

// Source returns the files of a source that loads, and what its user should be told.
func Source(opts Options) (files fs.FS, notices []string, err error) {
	recorded, err := readLog(opts)
	if err != nil {
		return nil, nil, err
	}
	lookup, err := recorded.bestLookup(opts)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", opts.Chats, err)
	}
	d, err := newDraft(recorded, lookup, opts)
	if err != nil {
		return nil, nil, fmt.Errorf("%s:%d: %w", opts.Chats, lookup.chat.line, err)
	}
	files, err = d.render()
	if err != nil {
		return nil, nil, err
	}
	_, err = source.Load(source.Folder{FS: files})
	if problems, ok := errors.AsType[tomlfile.Problems](err); ok {
		return nil, nil, fmt.Errorf("%s:%d: no source can be made of this chat and its call of %s: %s",
			opts.Chats, lookup.chat.line, lookup.tool, problems[0].Message)
	}
	return files, d.notices(), err
}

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
			"(line %d has %.60q); record the JSON that its backend sends, and not Python's str() of it",
			first.tool, first.chat.line, first.result)
	}
	paths := append(slices.Clone(opts.Notes), opts.Verified)
	merit := func(c *call) []int { return []int{stepsPresent(c.tree, paths), c.chat.toolCount} }
	return slices.MaxFunc(candidates, func(a, b *call) int { return slices.Compare(merit(a), merit(b)) }), nil
}

// stepsPresent counts how far the paths lead into a result.
func stepsPresent(tree *doc.Node, paths []string) int {
	steps := 0
	for _, written := range paths {
		steps += stepsInto(tree, written)
	}
	return steps
}

func stepsInto(node *doc.Node, written string) int {
	path, _ := doc.ParsePath(written) // the loader reports a bad one
	for i, step := range path {
		if step.InArray && step.Index == doc.AnyIndex {
			step.Index = max(len(node.Items)-1, 0)
		}
		node = node.At(doc.Path{step})
		if node == nil {
			return i
		}
	}
	return len(path)
}
