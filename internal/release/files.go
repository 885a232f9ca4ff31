package release

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
)

var requiredFiles = []string{dataset.CasesFile, dataset.ParquetFile, dataset.SchemaFile, dataset.VectorsFile, cardFile}

// open opens a regular file of a release. The root keeps every path and link inside the folder.
func open(root *os.Root, path string) (*os.File, error) {
	if !fs.ValidPath(path) {
		return nil, fmt.Errorf("%s lists %q, which is not a plain path inside the release", dataset.ManifestFile, path)
	}
	info, err := root.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() { // opening a named pipe would wait for ever
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return root.Open(path)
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
	if f, err := open(root, dataset.ManifestFile); err == nil {
		f.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return dataset.ReadManifest(root.FS())
}

// verifyFiles checks every hash of the manifest, and reports all that fail.
func verifyFiles(root *os.Root, manifest *dataset.Manifest) error {
	var problems []error
	for _, path := range requiredFiles {
		if manifest.Hash(path) == "" {
			problems = append(problems, fmt.Errorf("%s has no hash for %s", dataset.ManifestFile, path))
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
		problems = append(problems, verifyFile(root, file))
	}
	return errors.Join(problems...)
}

func verifyFile(root *os.Root, file dataset.File) error {
	f, err := open(root, file.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	buffered := bufio.NewReaderSize(f, 256<<10)
	head, _ := buffered.Peek(buffered.Size()) // a shorter file gives what it has
	converted := file.Path != dataset.ParquetFile && (bytes.ContainsAny(head, "\r\x00") || bytes.HasPrefix(head, []byte("\uFEFF")))
	var content io.Reader = buffered
	if strings.HasPrefix(file.Path, sourcesFolder+"/") {
		text, err := textfile.ReadAll(buffered, tomlfile.MaxBytes)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		content, converted = bytes.NewReader(text), false
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, content); err != nil {
		return err
	}
	switch {
	case hex.EncodeToString(hash.Sum(nil)) == file.SHA256:
		return nil
	case converted:
		return fmt.Errorf("%s does not match its hash: an editor or a checkout has given it CRLF, a BOM or UTF-16", file.Path)
	}
	return fmt.Errorf("%s does not match its hash: it has changed since the release was built", file.Path)
}
