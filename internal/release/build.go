// Package release writes a release, and verifies one.
package release

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"path"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/version"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/release/notebook"
)

const (
	cardFile      = "README.md"
	sourcesFolder = "sources"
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
		Format:    dataset.Format,
		Version:   plan.Version,
		Generator: version.Program,
		Seed:      plan.Seed,
		Selection: plan.Selection,
		Counts:    plan.Counts,
		Files:     out.take(),
	}
	for _, file := range plan.Sources {
		out.add(path.Join(sourcesFolder, file.Path), file.Text)
	}
	manifest.Sources = out.take()

	// The notebook and the card quote the hashes of the files before them.
	text, err := notebook.Render(manifest.Hash(dataset.CasesFile))
	if err != nil {
		return nil, err
	}
	out.add(notebook.File, text)
	manifest.Files = append(manifest.Files, out.take()...)
	text, err = samples.card(plan, manifest).Render()
	if err != nil {
		return nil, err
	}
	out.add(cardFile, text)
	manifest.Files = append(manifest.Files, out.take()...)

	text, err = json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return nil, err
	}
	out.add(dataset.ManifestFile, append(text, '\n'))
	out.take()
	return manifest, cmp.Or(out.err, ctx.Err())
}
