// Package gen expands Hearsay's library into cases, in memory. Start with [Groups].
//
// The cases are those that the gen command writes for the same options. That command
// also refuses a group that is no minimal pair. To do so in a program, use package invariants.
package gen

import (
	"cmp"
	"io/fs"
	"iter"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/story"
)

// Options choose the cases. The zero value is the default release of seed 0.
type Options struct {
	Seed int64
	// Selection narrows the library. What it leaves empty is the preset's or
	// the default, and 0 variants mean 1.
	Selection dataset.Selection
	// Source, if set, holds TOML to add to the built-in library.
	Source fs.FS
}

// Groups yields the cases of one group at a time, and stops after an error.
// The cases of a group share memory, so copy a list before changing it.
func Groups(opts Options) iter.Seq2[[]*dataset.Case, error] {
	return func(yield func([]*dataset.Case, error) bool) {
		plan, err := newPlan(opts)
		if err != nil {
			yield(nil, err)
			return
		}
		var encoder expand.Encoder
		for group, err := range plan.Groups() {
			for _, c := range group {
				encoder.Lines = encoder.Lines[:0]
				encoder.Encode(c) // for its hash
			}
			if !yield(group, err) {
				return
			}
		}
	}
}

func newPlan(opts Options) (*expand.Plan, error) {
	var folders []source.Folder
	if opts.Source != nil {
		folders = append(folders, source.Folder{Path: ".", FS: opts.Source})
	}
	library, err := story.LoadIn(opts.Selection.Locale, folders...)
	if err != nil {
		return nil, err
	}
	opts.Selection.Variants = cmp.Or(opts.Selection.Variants, 1)
	return expand.NewPlan(library, opts.Seed, opts.Selection)
}
