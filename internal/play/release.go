package play

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/runfolder"
)

// A Release is a release whose cases match its manifest.
type Release struct {
	cases    *runfolder.Index
	identity runfolder.Release
}

// OpenRelease opens the release in dir.
func OpenRelease(dir string) (*Release, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; give the release's folder, which holds %s", dir, dataset.ManifestFile)
	}
	manifest, err := dataset.ReadManifest(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	manifestBytes, err := os.ReadFile(filepath.Join(dir, dataset.ManifestFile))
	if err != nil {
		return nil, err
	}
	// On Windows, git may have added carriage returns.
	manifestHash := sha256.Sum256(bytes.ReplaceAll(manifestBytes, []byte("\r"), nil))
	r := &Release{identity: runfolder.Release{
		Version:        manifest.Version,
		Seed:           manifest.Seed,
		CasesSHA256:    manifest.Hash(dataset.CasesFile),
		ManifestSHA256: hex.EncodeToString(manifestHash[:]),
	}}
	r.cases, err = runfolder.OpenIndex(filepath.Join(dir, dataset.CasesFile), r.identity.CasesSHA256)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Close closes the release's cases file.
func (r *Release) Close() error { return r.cases.Close() }
