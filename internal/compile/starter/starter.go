// Package starter writes the source folders that users start from.
package starter

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hearsay"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/lang"
)

//go:embed files
var files embed.FS

// A Kit is some files of a source.
type Kit struct {
	from  fs.FS
	paths []string
}

// Default returns one company, and one family of each suite.
func Default() Kit {
	from, _ := fs.Sub(files, "files") // the path is valid
	return Of(from)
}

// Of returns all the files in the folders of a source.
func Of(from fs.FS) Kit {
	paths, _ := fs.Glob(from, "*/*.toml") // the pattern is valid
	return Kit{from: from, paths: paths}
}

// BuiltIn returns the built-in files of these names, such as "templates/lookup", in a locale's language.
func BuiltIn(locale string, names []string) (Kit, error) {
	library := hearsay.SourcesIn(lang.Of(locale))
	// An arm cannot be replaced, so a copy of one would only be refused.
	isArm := func(path string) bool { return strings.HasPrefix(path, source.Arms+"/") }
	known := append(slices.DeleteFunc(Of(library).paths, isArm), "library.toml")
	kit := Kit{from: library}
	for _, name := range names {
		path := strings.TrimSuffix(strings.ToLower(filepath.ToSlash(name)), ".toml") + ".toml"
		if !slices.Contains(known, path) {
			return Kit{}, errors.New(source.Unknown("built-in file", path, known))
		}
		if !slices.Contains(kit.paths, path) {
			kit.paths = append(kit.paths, path)
		}
	}
	return kit, nil
}

// Write puts all the files into a folder, or none, and returns where they are. It replaces no file.
func (k Kit) Write(dir string) ([]string, error) {
	var targets []string
	for _, path := range k.paths {
		target := filepath.Join(dir, path)
		if _, err := os.Lstat(target); err == nil {
			return nil, fmt.Errorf("%s exists, so nothing was written; move it, or give another folder", target)
		}
		targets = append(targets, target)
	}
	var batch textfile.Batch
	defer batch.Discard()
	for i, target := range targets {
		text, err := fs.ReadFile(k.from, k.paths[i])
		if err != nil {
			return nil, err
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return nil, err
		}
		err = batch.Write(target, func(w io.Writer) error {
			_, err := w.Write(text)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return targets, batch.Commit()
}
