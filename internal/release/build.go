// Package release writes a release, and verifies one.
//
// Start with [Build]. It proves and writes the groups of a plan into a hidden
// folder, the stage, which then takes the place of the release's folder.
// [Verify] proves a finished release again from its bytes, and [Check] proves
// a library without writing anything.
package release

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"iter"
	"path"
	"slices"
	"sync"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/parallel"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/compile/caseline"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/release/view"
)

// Generator is the version of this program. It is a constant, and not the commit, so that every way of
// installing gen writes the same bytes. Raise it whenever the same sources would give other bytes.
const Generator = "2.0.0"

// Build expands, proves and writes the plan's release. It appears in dir
// whole, or dir stays as it was.
func Build(ctx context.Context, plan *expand.Plan, dir string, work Work) (*dataset.Manifest, error) {
	stage, err := newStage(dir)
	if err != nil {
		return nil, err
	}
	defer stage.close()
	manifest, err := write(ctx, plan, &output{dir: stage.next()}, work)
	if err != nil {
		return nil, err
	}
	return manifest, stage.install()
}

// write writes every file of a release. The order matters, since a file can only quote the hashes of earlier ones.
func write(ctx context.Context, plan *expand.Plan, out *output, work Work) (*dataset.Manifest, error) {
	defer out.abandon()
	samples, err := writeCases(ctx, plan, out, work)
	if err != nil {
		return nil, err
	}
	out.add(dataset.SchemaFile, dataset.Schema())
	out.add(dataset.VectorsFile, vectorLines(samples.patterns))
	manifest := &dataset.Manifest{
		Format:    dataset.Format,
		Version:   plan.Version,
		Generator: Generator,
		Seed:      plan.Seed,
		Selection: plan.Selection,
		Counts:    plan.Counts,
		Files:     out.take(),
	}
	for _, file := range plan.Sources {
		out.add(path.Join(sourcesFolder, file.Path), file.Text)
	}
	manifest.Sources = out.take()

	notebookText, err := view.Notebook(manifest.Hash(dataset.CasesFile))
	if err != nil {
		return nil, err
	}
	out.add(view.NotebookFile, notebookText)
	manifest.Files = append(manifest.Files, out.take()...)

	cardText, err := samples.card(plan, manifest).Render()
	if err != nil {
		return nil, err
	}
	out.add(cardFile, cardText)
	manifest.Files = append(manifest.Files, out.take()...)

	manifestText, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return nil, err
	}
	out.add(dataset.ManifestFile, append(manifestText, '\n'))
	out.take()
	return manifest, cmp.Or(out.err, ctx.Err())
}

// Work says how a long job runs. It changes no byte of the result.
type Work struct {
	// Jobs is the number of workers, or 0 for one for each CPU.
	Jobs int
	// Progress, if set, is told how far a long job has come.
	Progress io.Writer
}

func (w Work) startProgress(cases int) *terminal.Progress {
	to := w.Progress
	if to == nil {
		to = io.Discard
	}
	return terminal.NewProgress(to, cases, "cases")
}

// batchGroups is part of the format: Parquet's bytes depend on how many rows each write has.
const batchGroups = 16

// A batch is a run of proven groups, with their JSONL.
type batch struct {
	groups []*expand.Group
	cases  []*dataset.Case
	lines  *caseline.Encoder
	// preview holds the CSV rows of the groups that are a first variant.
	preview []byte
}

var encoders = sync.Pool{New: func() any { return new(caseline.Encoder) }}

// writeCases writes the JSONL, the Parquet and the preview side by side.
func writeCases(ctx context.Context, plan *expand.Plan, out *output, work Work) (*samples, error) {
	progress := work.startProgress(plan.Counts.Cases)
	defer progress.Close()
	made := parallel.Map(work.Jobs, batchStarts(ctx, plan), func(start int) (batch, error) {
		return makeBatch(plan, start)
	})
	written := writeLines(made, out)
	tables := newTables(plan, out)
	previewFile := out.create(view.PreviewFile)
	if _, err := previewFile.Write(view.PreviewHeader()); err != nil {
		return nil, err
	}
	seen := groupSet{}
	kept := &samples{seen: map[patternClass]bool{}}
	for b, err := range written {
		if err != nil {
			return nil, err
		}
		if err := tables.write(b.cases); err != nil {
			return nil, err
		}
		if _, err := previewFile.Write(b.preview); err != nil {
			return nil, err
		}
		for _, group := range b.groups {
			kept.consider(group)
			if err := seen.add(group.Cases[0].Group); err != nil {
				return nil, err
			}
		}
		progress.Add(len(b.cases), 0)
	}
	return kept, tables.close()
}

// writeLines yields each batch once its JSONL is written, which a goroutine of its own does.
func writeLines(batches iter.Seq2[batch, error], out *output) iter.Seq2[batch, error] {
	lines := out.create(dataset.CasesFile)
	return parallel.Map(1, batches, func(b batch) (batch, error) {
		_, err := lines.Write(b.lines.Lines)
		b.lines.Lines = b.lines.Lines[:0]
		encoders.Put(b.lines)
		return b, err
	})
}

func batchStarts(ctx context.Context, plan *expand.Plan) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for start := 0; start < plan.Counts.Groups; start += batchGroups {
			if !yield(start, ctx.Err()) {
				return
			}
		}
	}
}

func makeBatch(plan *expand.Plan, start int) (batch, error) {
	b := batch{lines: encoders.Get().(*caseline.Encoder)}
	for index := start; index < min(start+batchGroups, plan.Counts.Groups); index++ {
		if err := b.add(plan, index); err != nil {
			return b, err
		}
	}
	return b, nil
}

// add builds, proves and encodes one group.
func (b *batch) add(plan *expand.Plan, index int) error {
	group, err := plan.Group(index)
	if err != nil {
		return err
	}
	pairing := plan.Pairings[index/plan.Selection.Variants]
	variant := index % plan.Selection.Variants
	// Only a first variant gets the costly proofs here. Verify gives them to all.
	isFirst := variant == 0
	if violations := prove(group.Cases, plan.Selection.Conditions, isFirst); len(violations) > 0 {
		return blame(plan, pairing, variant, group, violations).Err()
	}
	// The built-in files are known to fit the schema. Of a user's group one case stands for all, which are proved alike.
	validates := isFirst && (hasCustomFile(pairing) || plan.Library().Custom)
	for i, c := range group.Cases {
		if err := checkLine(c, b.lines.Encode(c), validates && i == len(group.Cases)-1); err != nil {
			return err
		}
	}
	b.groups = append(b.groups, group)
	b.cases = append(b.cases, group.Cases...)
	if isFirst {
		b.preview = append(b.preview, view.PreviewRows(group.Cases)...)
	}
	return nil
}

// samples keeps what the data card and the vectors are made from, as the groups go by.
type samples struct {
	// groups are the first of each suite.
	groups [][]*dataset.Case
	// patterns are the first of each rule, kind and locale.
	patterns []expand.Pattern
	seen     map[patternClass]bool
}

type patternClass struct {
	rule, locale string
	kind         detail.Kind
}

func (s *samples) consider(group *expand.Group) {
	first := group.Cases[0]
	if first.Variant > 0 {
		return
	}
	if !slices.ContainsFunc(s.groups, func(kept []*dataset.Case) bool { return kept[0].Suite == first.Suite }) {
		s.groups = append(s.groups, group.Cases)
	}
	for _, pattern := range group.Patterns {
		class := patternClass{rule: pattern.Rule, locale: first.Locale, kind: pattern.Detail.Kind}
		if !s.seen[class] {
			s.seen[class] = true
			s.patterns = append(s.patterns, pattern)
		}
	}
}

func (s *samples) card(plan *expand.Plan, manifest *dataset.Manifest) view.Card {
	library := plan.Library()
	c := view.Card{
		Manifest: manifest,
		Author:   library.Author,
		Home:     library.Home,
		Families: map[string]int{},
		Sample:   s.groups,
	}
	for _, name := range plan.Selection.Families {
		c.Families[library.Families[name].Suite]++
	}
	for _, name := range plan.Selection.Templates {
		template := library.Templates[name]
		described := view.Template{Name: name, Suite: template.Suite, Description: template.Description}
		c.Templates = append(c.Templates, described)
	}
	return c
}
