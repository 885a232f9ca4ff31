// Package release writes a release, and verifies one.
package release

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"iter"
	"path"
	"sync"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/version"
	"example.com/hearsay/internal/compile/caseline"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/release/card"
)

const (
	cardFile      = "README.md"
	sourcesFolder = "sources"

	// batchGroups is part of the format: Parquet's bytes depend on how many rows each write has.
	batchGroups = 16
)

// Work says how a long job runs. It changes no byte of the result.
type Work struct {
	// Jobs is the number of workers, or 0 for one for each CPU.
	Jobs int
	// Progress, if set, is told how far a long job has come.
	Progress io.Writer
}

func (w Work) startProgress(cases int) *terminal.Progress {
	if w.Progress == nil {
		return terminal.NewProgress(io.Discard, cases, "cases")
	}
	return terminal.NewProgress(w.Progress, cases, "cases")
}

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

func write(ctx context.Context, plan *expand.Plan, out *output, work Work) (*dataset.Manifest, error) {
	defer out.abandon()
	samples, err := writeCases(ctx, plan, out, work)
	if err != nil {
		return nil, err
	}
	out.add(dataset.SchemaFile, dataset.Schema())
	out.add(dataset.VectorsFile, vectorLines(samples.patterns))
	manifest := &dataset.Manifest{
		Format: dataset.Format, Version: plan.Version, Generator: version.Program,
		Seed: plan.Seed, Selection: plan.Selection, Counts: plan.Counts, Files: out.take(),
	}
	for _, file := range plan.Sources {
		out.add(path.Join(sourcesFolder, file.Path), file.Text)
	}
	manifest.Sources = out.take()
	text, err := card.Render(manifest, samples.cases)
	if err != nil {
		return nil, err
	}
	out.add(cardFile, text)
	manifest.Files = append(manifest.Files, out.take()...)
	if text, err = json.MarshalIndent(manifest, "", "  "); err != nil {
		return nil, err
	}
	out.add(dataset.ManifestFile, append(text, '\n'))
	out.take()
	return manifest, cmp.Or(out.err, ctx.Err())
}

// A batch is a run of proven groups, with their JSONL.
type batch struct {
	groups []*expand.Group
	cases  []*dataset.Case
	lines  *caseline.Encoder
}

var encoders = sync.Pool{New: func() any { return new(caseline.Encoder) }}

func writeCases(ctx context.Context, plan *expand.Plan, out *output, work Work) (*samples, error) {
	progress := work.startProgress(plan.Counts.Cases)
	defer progress.Close()
	batches := mapInOrder(work.Jobs, batchStarts(ctx, plan), func(start int) (batch, error) { return makeBatch(plan, start) })
	seen, kept := groupSet{}, &samples{}
	return kept, store(batches, out, func(b batch) error {
		for _, group := range b.groups {
			kept.consider(group)
			if err := seen.add(group.Cases[0].Group); err != nil {
				return err
			}
		}
		progress.Add(len(b.cases), 0)
		return nil
	})
}

// store writes the JSONL and the Parquet side by side, and shows each batch to stored.
func store(batches iter.Seq2[batch, error], out *output, stored func(batch) error) error {
	lines, table := out.create(dataset.CasesFile), newTableWriter(out.create(dataset.ParquetFile))
	for b, err := range mapInOrder(1, batches, func(b batch) (batch, error) {
		_, err := lines.Write(b.lines.Lines)
		b.lines.Lines = b.lines.Lines[:0]
		encoders.Put(b.lines)
		return b, err
	}) {
		if err != nil {
			return err
		}
		if _, err := table.Write(b.cases); err != nil {
			return err
		}
		if err := stored(b); err != nil {
			return err
		}
	}
	return table.Close()
}

func batchStarts(ctx context.Context, plan *expand.Plan) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for start := 0; start < plan.Counts.Groups && yield(start, ctx.Err()); start += batchGroups {
		}
	}
}

func makeBatch(plan *expand.Plan, start int) (batch, error) {
	b := batch{lines: encoders.Get().(*caseline.Encoder)}
	for index := start; index < min(start+batchGroups, plan.Counts.Groups); index++ {
		group, err := plan.Group(index)
		if err != nil {
			return b, err
		}
		variant := index % plan.Selection.Variants
		// The costly proofs are left to Verify for the later variants.
		if violations := prove(group.Cases, plan.Selection.Conditions, variant == 0); len(violations) > 0 {
			return b, blame(plan, plan.Pairings[index/plan.Selection.Variants], variant, group, violations).Err()
		}
		for _, c := range group.Cases {
			if err := checkLine(c, b.lines.Encode(c), variant == 0); err != nil {
				return b, err
			}
		}
		b.groups, b.cases = append(b.groups, group), append(b.cases, group.Cases...)
	}
	return b, nil
}
