package release

import (
	"context"
	"errors"
	"fmt"
	"os"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/version"
)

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
