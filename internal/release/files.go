package release

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/release/view"
	"example.com/hearsay/internal/story"
)

const (
	// CardFile is the data card's name in a release.
	CardFile      = "README.md"
	sourcesFolder = "sources"
)

// requiredFiles are in the releases of every generator.
var requiredFiles = []string{dataset.CasesFile, dataset.ParquetFile, dataset.SchemaFile, dataset.VectorsFile, CardFile}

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
	root, manifest, err := openRelease(dir)
	if err == nil {
		root.Close()
	}
	return manifest, err
}

// openRelease returns a root for the caller to close, unless there is an error.
func openRelease(dir string) (*os.Root, *dataset.Manifest, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w; give a release's folder, or build one with `gen --seed 7`", dir, errors.Unwrap(err))
	}
	manifest, err := readManifest(root)
	if err != nil {
		root.Close()
		return nil, nil, fmt.Errorf("%s: %w", dir, err)
	}
	return root, manifest, nil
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
	paths := lists.Map(slices.Concat(m.Files, m.Sources), func(file dataset.File) string { return file.Path })
	return append([]string{dataset.ManifestFile}, paths...)
}

// Library loads the sources that the release in dir has stored, for its author and home. As with
// [source.Load], what is sound is returned even with an error.
func Library(dir string) (*source.Library, error) {
	dir = filepath.Join(dir, sourcesFolder)
	return story.Load(source.Folder{Path: dir, FS: os.DirFS(dir)})
}

// verifyFiles checks every hash of the manifest, and reports all that fail.
func verifyFiles(root *os.Root, manifest *dataset.Manifest) error {
	if twice := lo.FindDuplicates(Files(manifest)); len(twice) > 0 {
		return fmt.Errorf("%s lists %s twice", dataset.ManifestFile, twice[0])
	}
	var problems []error
	for _, name := range requiredFiles {
		if manifest.Hash(name) == "" {
			problems = append(problems, fmt.Errorf("%s has no hash for %s", dataset.ManifestFile, name))
		}
	}
	if len(manifest.Sources) == 0 {
		problems = append(problems, fmt.Errorf("%s lists no sources", dataset.ManifestFile))
	}
	for _, file := range slices.Concat(manifest.Files, manifest.Sources) {
		problems = append(problems, verifyFile(root, file))
	}
	return errors.Join(problems...)
}

// verifyFile checks one hash.
func verifyFile(root *os.Root, file dataset.File) error {
	sum := sha256.New()
	if err := copyAsBuilt(sum, root, file.Path); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != file.SHA256 {
		return fmt.Errorf("%s does not match its hash: it has changed since the release was built", file.Path)
	}
	return nil
}

const maxTextBytes = 4 << 20

// copyAsBuilt undoes what changes no case. Git for Windows checks a text out with CRLF, and no
// built text has a carriage return. The sources and the manifest may have been saved in any way.
func copyAsBuilt(to io.Writer, root *os.Root, name string) error {
	f, err := open(root, name)
	if err != nil {
		return err
	}
	defer f.Close()
	if isSource(name) || name == dataset.ManifestFile {
		text, err := textfile.ReadAll(f, maxTextBytes)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		_, err = to.Write(text)
		return err
	}
	if path.Ext(name) != ".parquet" {
		head := make([]byte, 16)
		n, _ := f.ReadAt(head, 0)                                                        // a shorter file gives what it has
		gainedBOM := bytes.HasPrefix(head, []byte("\uFEFF")) && name != view.PreviewFile // the preview is built with one
		if gainedBOM || bytes.ContainsRune(head[:n], 0) {
			return fmt.Errorf("%s does not match its hash: an editor has given it a BOM or UTF-16", name)
		}
		to = withoutCR{to}
	}
	_, err = io.Copy(to, f)
	return err
}

// withoutCR drops the carriage returns of all that is written to it.
type withoutCR struct{ io.Writer }

func (w withoutCR) Write(p []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(p, []byte("\r"), nil))
	return len(p), err
}

// Copy writes the [Files] of a verified release into an empty folder, with the line ends that they were built with.
func Copy(dir string, m *dataset.Manifest, into string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	out := &output{dir: into}
	for _, name := range Files(m) {
		if err := cmp.Or(copyAsBuilt(out.create(name), root, name), out.finish()); err != nil {
			return fmt.Errorf("cannot copy %s: %w", name, err)
		}
	}
	return nil
}

// A vector is one line of vectors.jsonl: what any port of fold and the patterns has to give.
type vector struct {
	Text    string `json:"text"`
	Folded  string `json:"folded"`
	Pattern string `json:"pattern"`
	Matches bool   `json:"matches"`
}

func newVector(text, pattern string) (vector, error) {
	folded := fold.Text(text)
	matches, err := fold.Match(pattern, folded)
	return vector{Text: text, Folded: folded, Pattern: pattern, Matches: matches}, err
}

// probedRanges hold each character that fold treats specially, its neighbours in
// Unicode, and others on which programming languages' own rules differ.
var probedRanges = [][2]rune{
	{0x08, 0x0E}, {0x1C, 0x20}, {0x84, 0x86}, {0xA0, 0xA0}, // controls and spaces
	{0xAC, 0xAE},                 // the soft hyphen
	{0xC9, 0xC9}, {0x130, 0x130}, // É and İ, which fold does not lower
	{0x34E, 0x350}, {0x61B, 0x61D}, // invisible marks
	{0x1680, 0x1680}, {0x180D, 0x180F}, // the Ogham space, and the Mongolian vowel separator
	{0x2000, 0x2016}, {0x2027, 0x2030}, {0x2042, 0x2044}, {0x205F, 0x2070}, // spaces, dashes and invisible marks
	{0x212A, 0x212A},                   // the Kelvin sign
	{0x2211, 0x2213},                   // the minus sign
	{0x3000, 0x3000},                   // the ideographic space
	{0xFB01, 0xFB01},                   // the ligature fi
	{0xFE00, 0xFE10}, {0xFEFF, 0xFEFF}, // variation selectors, and the byte order mark
	{0xFF21, 0xFF21},   // a full-width A
	{0x1F600, 0x1F600}, // an emoji, which is two units in UTF-16
}

// foldProbes puts each character of probedRanges into the middle of a detail.
func foldProbes(detail string) []string {
	probes := []string{"", " \t\n"}
	runes := []rune(detail)
	for _, span := range probedRanges {
		for r := span[0]; r <= span[1]; r++ {
			probes = append(probes, string(runes[:len(runes)/2])+string(r)+string(runes[len(runes)/2:]))
		}
	}
	return probes
}

func vectorLines(patterns []expand.Pattern) []byte {
	var lines []byte
	for i, p := range patterns {
		texts := p.Detail.Spellings()
		if i == 0 {
			texts = append(texts, foldProbes(p.Detail.Text)...)
		}
		for _, text := range texts {
			v, _ := newVector(text, p.Pattern) // the invariants have compiled the pattern
			lines = append(lines, jsontree.Line(v)...)
		}
	}
	return lines
}

func verifyVectors(root *os.Root) error {
	f, err := open(root, dataset.VectorsFile)
	if err != nil {
		return err
	}
	defer f.Close()
	for line, err := range textfile.Lines(f, textfile.MaxCaseBytes) {
		var stored vector
		err = cmp.Or(err, json.Unmarshal(line.Text, &stored))
		ours, errPattern := newVector(stored.Text, stored.Pattern)
		if err = cmp.Or(err, errPattern); err == nil && ours != stored {
			err = fmt.Errorf("this version folds the text to %q, and finds matches to be %t", ours.Folded, ours.Matches)
		}
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", dataset.VectorsFile, line.Number, err)
		}
	}
	return nil
}
