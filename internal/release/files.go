package release

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

const (
	cardFile      = "README.md"
	sourcesFolder = "sources"
)

// requiredFiles are in the releases of every generator.
var requiredFiles = []string{dataset.CasesFile, dataset.ParquetFile, dataset.SchemaFile, dataset.VectorsFile, cardFile}

// open opens a regular file of a release. The root keeps every path and link inside the folder.
func open(root *os.Root, name string) (*os.File, error) {
	if !fs.ValidPath(name) {
		return nil, fmt.Errorf("%s lists %q, which is not a plain path inside the release", dataset.ManifestFile, name)
	}
	info, err := root.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() { // opening a named pipe would wait for ever
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	return root.Open(name)
}

// Manifest reads the manifest of the release in dir, and checks nothing else.
func Manifest(dir string) (*dataset.Manifest, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return readManifest(root)
}

func readManifest(root *os.Root) (*dataset.Manifest, error) {
	// open refuses a pipe or a link out of the folder. ReadManifest explains a missing file better.
	f, err := open(root, dataset.ManifestFile)
	if err == nil {
		f.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return dataset.ReadManifest(root.FS())
}

func isSource(name string) bool { return strings.HasPrefix(name, sourcesFolder+"/") }

// Files lists the manifest and all that it names. Anything else in a release's folder is the user's.
func Files(m *dataset.Manifest) []string {
	paths := []string{dataset.ManifestFile}
	for _, file := range slices.Concat(m.Files, m.Sources) {
		paths = append(paths, file.Path)
	}
	return paths
}
