// Package export writes a release out for another harness.
package export

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/atomicfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/python"
)

// arms are those that the Python package plays.
var arms = []string{chat.StockArm, chat.ContractArm}

// files maps each slash-separated path of an export to what writes it.
type files map[string]func(io.Writer) error

var harnesses = map[string]func(release fs.FS, m *dataset.Manifest) (files, error){
	"kaggle-task": kaggleTasks,
	"promptfoo":   promptfooProject,
}

// Harnesses lists the names that [Write] accepts.
func Harnesses() []string { return slices.Sorted(maps.Keys(harnesses)) }

// Write exports a verified release into the folder out, which has to be new or
// empty: people edit an export, so it is never overwritten. Its files appear
// together or not at all.
func Write(harness string, release fs.FS, m *dataset.Manifest, out string) error {
	plan, known := harnesses[harness]
	if !known {
		return fmt.Errorf("unknown harness %q; use %s", harness, strings.Join(Harnesses(), " or "))
	}
	out = filepath.Clean(out)
	held, err := os.ReadDir(out)
	unreadable := err != nil && !errors.Is(err, fs.ErrNotExist)
	if len(held) > 0 || unreadable {
		return fmt.Errorf("%s already exists and is not an empty folder; remove it, or choose another with --out", out)
	}
	existed := err == nil
	planned, err := plan(release, m)
	if err != nil {
		return err
	}
	// Writing into the folder itself keeps its mode and group, and any link that leads to it.
	if err := planned.writeInto(out); err != nil {
		for name := range planned {
			removeFolders(out, filepath.Dir(filepath.FromSlash(name)))
		}
		if !existed {
			_ = os.Remove(out)
		}
		return err
	}
	return nil
}

func (f files) writeInto(folder string) error {
	var batch atomicfile.Batch
	defer batch.Discard()
	for name, fill := range f {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := batch.Write(path, fill); err != nil {
			return err
		}
	}
	return batch.Commit()
}

// removeFolders removes a folder inside root and its parents there, as far as they are empty.
func removeFolders(root, folder string) {
	for ; folder != "."; folder = filepath.Dir(folder) {
		_ = os.Remove(filepath.Join(root, folder))
	}
}

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

// modules returns the source of the Python package by file name, less the named ones.
func modules(without ...string) (map[string]string, error) {
	names, err := fs.Glob(python.Modules(), "*.py")
	if err != nil {
		return nil, err
	}
	sources := map[string]string{}
	for _, name := range names {
		source, err := fs.ReadFile(python.Modules(), name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(without, name) {
			sources[name] = string(source)
		}
	}
	return sources, nil
}
