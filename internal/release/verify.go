package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/version"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
)

const maxSchemaBytes = 64 << 10

// VerifyOptions say how far [Verify] goes.
type VerifyOptions struct {
	Work
	// Rebuild also proves that the release's sources give its bytes.
	Rebuild bool
}

// Verify checks a release's hashes, schema, invariants and vectors, and that
// its Parquet equals its JSONL. It reads nothing outside dir.
func Verify(ctx context.Context, dir string, opts VerifyOptions) (*dataset.Manifest, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give a release's folder, or build one with `gen --seed 7`",
			dir, errors.Unwrap(err))
	}
	defer root.Close()
	manifest, err := readManifest(root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if opts.Rebuild && manifest.Generator != version.Program {
		return nil, fmt.Errorf("%s was built by gen %s, and this is %s; "+
			"rebuild it with that version, or leave out --rebuild", dir, manifest.Generator, version.Program)
	}
	err = verifyContent(ctx, root, manifest, opts.Work)
	if err == nil && opts.Rebuild {
		err = rebuild(ctx, root, manifest, opts.Work)
	}
	if err != nil {
		return nil, fmt.Errorf("%s fails verification; build or download it again.\n%w", dir, err)
	}
	return manifest, nil
}

func verifyContent(ctx context.Context, root *os.Root, manifest *dataset.Manifest, work Work) error {
	if err := verifyFiles(root, manifest); err != nil {
		return err
	}
	if err := verifyCases(ctx, root, manifest, work); err != nil {
		return err
	}
	vectors, err := open(root, dataset.VectorsFile)
	if err != nil {
		return err
	}
	defer vectors.Close()
	if err := verifyVectors(vectors); err != nil {
		return fmt.Errorf("%s: %w", dataset.VectorsFile, err)
	}
	return nil
}

// schemasFor returns our schema, since a release's own could allow anything,
// and the release's too if it differs.
func schemasFor(root *os.Root) ([]*jsonschema.Schema, error) {
	text, err := textfile.ReadFS(root.FS(), dataset.SchemaFile, maxSchemaBytes)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(text, dataset.Schema()) {
		return []*jsonschema.Schema{ownSchema()}, nil
	}
	theirs, err := compileSchema(text)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be used: %w", dataset.SchemaFile, err)
	}
	return []*jsonschema.Schema{ownSchema(), theirs}, nil
}

// rebuild builds the release again from its sources, and keeps only the hashes.
func rebuild(ctx context.Context, root *os.Root, manifest *dataset.Manifest, work Work) error {
	sources, err := fs.Sub(root.FS(), sourcesFolder)
	if err != nil {
		return err
	}
	library, err := source.Load(source.Folder{Path: filepath.Join(root.Name(), sourcesFolder), FS: sources})
	if err != nil {
		return err
	}
	plan, err := expand.NewPlan(library, manifest.Seed, manifest.Selection)
	if err != nil {
		return fmt.Errorf("%s: %w", dataset.ManifestFile, err)
	}
	rebuilt, err := write(ctx, plan, &output{}, work)
	if err != nil {
		return err
	}
	var problems []error
	if rebuilt.Version != manifest.Version {
		problems = append(problems, fmt.Errorf("%s has version %s, and the sources give %s",
			dataset.ManifestFile, manifest.Version, rebuilt.Version))
	}
	recorded := slices.Concat(manifest.Files, manifest.Sources)
	for _, file := range slices.Concat(rebuilt.Files, rebuilt.Sources) {
		if !slices.Contains(recorded, file) {
			problems = append(problems, fmt.Errorf("%s is not what the sources give", file.Path))
		}
	}
	return errors.Join(problems...)
}
