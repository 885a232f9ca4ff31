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
	"path"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/version"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/release/notebook"
)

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

	notebookText, err := notebook.Render(manifest.Hash(dataset.CasesFile))
	if err != nil {
		return nil, err
	}
	out.add(notebook.File, notebookText)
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
