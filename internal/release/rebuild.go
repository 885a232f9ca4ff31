package release

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/story"
)

// rebuild builds the release again from its sources, and keeps only the hashes.
func rebuild(ctx context.Context, root *os.Root, manifest *dataset.Manifest, work Work) error {
	sources, err := fs.Sub(root.FS(), sourcesFolder)
	if err != nil {
		return err
	}
	library, err := story.Load(source.Folder{Path: filepath.Join(root.Name(), sourcesFolder), FS: sources})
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
