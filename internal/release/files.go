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
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/release/preview"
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
	f, err := open(root, dataset.ManifestFile)
	if err == nil {
		f.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return dataset.ReadManifest(root.FS())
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
		if !markNew(listed, file.Path) {
			return fmt.Errorf("%s lists %s twice", dataset.ManifestFile, file.Path)
		}
		_, err := verifyFile(root, file)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// verifyFile checks one hash. A checkout by Git for Windows ends each line of a text with CRLF, which changes
// no case, so converted says that the file only fits once its carriage returns are dropped.
func verifyFile(root *os.Root, file dataset.File) (converted bool, err error) {
	f, err := open(root, file.Path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	if isSource(file.Path) {
		return false, verifySource(f, file)
	}
	exact, stripped := sha256.New(), sha256.New()
	if _, err := io.Copy(exact, f); err != nil || fits(exact, file) {
		return false, err
	}
	changed := fmt.Errorf("%s does not match its hash: it has changed since the release was built", file.Path)
	if path.Ext(file.Path) == ".parquet" {
		return false, changed
	}
	again := bufio.NewReader(io.NewSectionReader(f, 0, math.MaxInt64))
	head, _ := again.Peek(16) // a shorter file gives what it has
	resaved := bytes.ContainsRune(head, 0) || bytes.HasPrefix(head, []byte("\uFEFF")) && file.Path != preview.File
	if resaved {
		return false, fmt.Errorf("%s does not match its hash: an editor has given it a BOM or UTF-16", file.Path)
	}
	if _, err := io.Copy(withoutCR{stripped}, again); err != nil || fits(stripped, file) {
		return true, err
	}
	return false, changed
}

// verifySource reads a source as the compiler does, however it was saved.
func verifySource(f io.Reader, file dataset.File) error {
	text, err := textfile.ReadAll(f, tomlfile.MaxBytes)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	if fmt.Sprintf("%x", sha256.Sum256(text)) != file.SHA256 {
		return fmt.Errorf("%s does not match its hash: it has changed since the release was built", file.Path)
	}
	return nil
}

func fits(sum hash.Hash, file dataset.File) bool {
	return hex.EncodeToString(sum.Sum(nil)) == file.SHA256
}

func isSource(name string) bool { return strings.HasPrefix(name, sourcesFolder+"/") }

type withoutCR struct{ io.Writer }

func (w withoutCR) Write(p []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(p, []byte("\r"), nil))
	return len(p), err
}
