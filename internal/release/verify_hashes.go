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
	"os"
	"path"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/release/preview"
)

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
	gainedBOM := bytes.HasPrefix(head, []byte("\uFEFF")) && file.Path != preview.File // the preview is built with one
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
