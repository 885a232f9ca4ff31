package dataset

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
)

// Format is the release format that this version writes, and the newest that it reads.
const Format = 1

// The files of a release that programs read.
const (
	ManifestFile = "manifest.json"
	CasesFile    = "cases.jsonl"
	ParquetFile  = "cases.parquet"
	SchemaFile   = "schema.json"
	VectorsFile  = "vectors.jsonl"
)

const maxManifestBytes = 4 << 20

// A Manifest says what a release holds and how to build it again.
type Manifest struct {
	Format int `json:"format"`
	// Version is the content's, and Generator the program's.
	Version   string    `json:"version"`
	Generator string    `json:"generator"`
	Seed      int64     `json:"seed"`
	Selection Selection `json:"selection"`
	Counts    Counts    `json:"counts"`
	Sources   []File    `json:"sources"`
	Files     []File    `json:"files"`
}

// A Selection names everything that went into a release.
type Selection struct {
	Preset     string   `json:"preset"`
	Suites     []string `json:"suites"`
	Companies  []string `json:"companies"`
	Families   []string `json:"families"`
	Templates  []string `json:"templates"`
	Conditions []string `json:"conditions"`
	Variants   int      `json:"variants"`
	// Split is "dev" or "test" if only that half of the wordings was drawn from.
	Split string `json:"split,omitempty"`
	// Suited is set if each family plays only the companies that it names as
	// suiting it best. It is implied when no companies are asked for.
	Suited bool `json:"suited,omitempty"`
	// Locale, such as "de-DE", chooses the language and the companies. Without it, the cases are in English.
	Locale string `json:"locale,omitempty"`
}

// Counts gives the size of a release.
type Counts struct {
	Cases    int `json:"cases"`
	Groups   int `json:"groups"`
	Clusters int `json:"clusters"`
	// Suites counts the cases of each suite.
	Suites map[string]int `json:"suites"`
}

// A File is a slash-separated path inside a release, and the hash of its bytes.
type File struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Hash returns the recorded SHA-256 of one of the release's files, or "".
func (m *Manifest) Hash(path string) string {
	return lists.Find(m.Files, func(file File) bool { return file.Path == path }).SHA256
}

// ReadManifest reads the manifest of the release at the root of fsys.
func ReadManifest(fsys fs.FS) (*Manifest, error) {
	text, err := textfile.ReadFS(fsys, ManifestFile, maxManifestBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("not a release: give the folder that holds %s, or build one with `gen --seed 7`: %w",
			ManifestFile, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	var m Manifest
	switch err := json.Unmarshal(text, &m); {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w); build or download the release again", ManifestFile, err)
	case m.Format < 1:
		return nil, fmt.Errorf("%s has no format number, so this is not a Hearsay release", ManifestFile)
	case m.Format > Format:
		return nil, fmt.Errorf("%s has format %d and this version reads up to %d; upgrade gen",
			ManifestFile, m.Format, Format)
	}
	return &m, nil
}

// Cases yields the cases of a JSONL file, one at a time. It stops after the
// first error, which names the line. A line may have 1 MiB.
func Cases(r io.Reader) iter.Seq2[*Case, error] {
	return func(yield func(*Case, error) bool) {
		for line, err := range textfile.Lines(r, textfile.MaxCaseBytes) {
			if err != nil {
				yield(nil, err)
				return
			}
			c := new(Case)
			err := textfile.DecodeJSON(line.Text, c)
			if err == nil && c.ID == "" {
				err = errors.New("it has no id")
			}
			if err != nil {
				yield(nil, fmt.Errorf("line %d is not a case: %w", line.Number, err))
				return
			}
			if !yield(c, nil) {
				return
			}
		}
	}
}

//go:embed schema.json
var schema string

// Schema returns the JSON Schema of a case, which a release holds as schema.json.
func Schema() []byte { return []byte(schema) }
