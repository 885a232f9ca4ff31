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

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/story"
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

func (o Options) paths() []string { return append(slices.Clone(o.Notes), o.Verified) }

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
	_, err = story.Load(source.Folder{FS: files})
	if problems, ok := errors.AsType[tomlfile.Problems](err); ok {
		return nil, nil, fmt.Errorf("%s:%d: no source can be made of this chat and its call of %s: %s",
			opts.Chats, lookup.chat.line, lookup.tool, problems[0].Message)
	}
	return files, d.notices(), err
}
