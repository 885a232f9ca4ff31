package release

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/release/diff"
)

// Diff says what changed between the releases in two folders.
func Diff(ctx context.Context, oldDir, newDir string) (*diff.Changes, error) {
	older, err := summarise(ctx, oldDir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", oldDir, err)
	}
	newer, err := summarise(ctx, newDir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", newDir, err)
	}
	return diff.Compare(older, newer), nil
}

func summarise(ctx context.Context, dir string) (*diff.Release, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; give a release's folder", errors.Unwrap(err))
	}
	defer root.Close()
	manifest, err := readManifest(root)
	if err != nil {
		return nil, err
	}
	cases := dataset.File{Path: dataset.CasesFile, SHA256: manifest.Hash(dataset.CasesFile)}
	for _, file := range slices.Concat(manifest.Sources, []dataset.File{cases}) {
		_, err := verifyFile(root, file)
		// A download may hold its sources as an archive. Their hashes still say which of them changed.
		isMissingSource := file != cases && errors.Is(err, fs.ErrNotExist)
		if err != nil && !isMissingSource {
			return nil, fmt.Errorf("%w; build or download the release again", err)
		}
	}
	return diff.Read(ctx, root.FS(), manifest)
}
