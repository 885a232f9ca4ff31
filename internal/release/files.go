package release

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/release/view"
	"example.com/hearsay/internal/story"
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

// Library loads the sources that the release in dir has stored, for its author and home. As with
// [source.Load], what is sound is returned even with an error.
func Library(dir string) (*source.Library, error) {
	dir = filepath.Join(dir, sourcesFolder)
	return story.Load(source.Folder{Path: dir, FS: os.DirFS(dir)})
}

// verifyFiles checks every hash of the manifest, and reports all that fail.
func verifyFiles(root *os.Root, manifest *dataset.Manifest) error {
	var problems []error
	for _, name := range requiredFiles {
		if manifest.Hash(name) == "" {
			problems = append(problems, fmt.Errorf("%s has no hash for %s", dataset.ManifestFile, name))
		}
	}
	if len(manifest.Sources) == 0 {
		problems = append(problems, fmt.Errorf("%s lists no sources", dataset.ManifestFile))
	}
	listed := map[string]bool{}
	for _, file := range slices.Concat(manifest.Files, manifest.Sources) {
		if listed[file.Path] {
			return fmt.Errorf("%s lists %s twice", dataset.ManifestFile, file.Path)
		}
		listed[file.Path] = true
		_, err := verifyFile(root, file)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// verifyFile checks one hash. Git for Windows checks a text out with CRLF, which changes no case,
// so a text also passes if it has its hash once the carriage returns are dropped.
func verifyFile(root *os.Root, file dataset.File) (hasCRLF bool, err error) {
	f, err := open(root, file.Path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	if isSource(file.Path) {
		return false, verifySource(f, file)
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, f); err != nil {
		return false, err
	}
	if fits(sum, file) {
		return false, nil
	}
	if path.Ext(file.Path) == ".parquet" {
		return false, changedError(file)
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return false, err
	}
	err = verifyWithoutCR(f, file)
	return err == nil, err
}

func verifyWithoutCR(f io.Reader, file dataset.File) error {
	text := bufio.NewReader(f)
	head, _ := text.Peek(16) // a shorter file gives what it has
	isUTF16 := bytes.ContainsRune(head, 0)
	gainedBOM := bytes.HasPrefix(head, []byte("\uFEFF")) && file.Path != view.PreviewFile // the preview is built with one
	if isUTF16 || gainedBOM {
		return fmt.Errorf("%s does not match its hash: an editor has given it a BOM or UTF-16", file.Path)
	}
	sum := sha256.New()
	if _, err := io.Copy(withoutCR{sum}, text); err != nil {
		return err
	}
	if !fits(sum, file) {
		return changedError(file)
	}
	return nil
}

// verifySource reads a source as the compiler does, however it was saved.
func verifySource(f io.Reader, file dataset.File) error {
	text, err := textfile.ReadAll(f, tomlfile.MaxBytes)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	if fmt.Sprintf("%x", sha256.Sum256(text)) != file.SHA256 {
		return changedError(file)
	}
	return nil
}

func fits(sum hash.Hash, file dataset.File) bool {
	return hex.EncodeToString(sum.Sum(nil)) == file.SHA256
}

func changedError(file dataset.File) error {
	return fmt.Errorf("%s does not match its hash: it has changed since the release was built", file.Path)
}

// withoutCR drops the carriage returns of all that is written to it.
type withoutCR struct{ io.Writer }

func (w withoutCR) Write(p []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(p, []byte("\r"), nil))
	return len(p), err
}

// Copy writes the [Files] of the release in dir into an empty folder, with the line ends that they were built with.
func Copy(dir string, m *dataset.Manifest, into string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range Files(m) {
		dropCR := true // for the manifest, which has no hash to tell by
		if hash := m.Hash(name); hash != "" {
			dropCR, err = verifyFile(root, dataset.File{Path: name, SHA256: hash})
			if err != nil {
				return err
			}
		}
		if err := copyFile(root, name, filepath.Join(into, name), dropCR); err != nil {
			return fmt.Errorf("cannot copy %s: %w", name, err)
		}
	}
	return nil
}

func copyFile(root *os.Root, name, target string, dropCR bool) error {
	from, err := open(root, name)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	file, err := os.Create(target)
	if err != nil {
		return err
	}
	var to io.Writer = file
	if dropCR {
		to = withoutCR{file}
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, file.Close())
}
