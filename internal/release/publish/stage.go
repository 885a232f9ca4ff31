// Package publish uploads a release to Kaggle through Kaggle's own CLI.
package publish

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/caseline"
)

const (
	metadataFile = "dataset-metadata.json"
	cardFile     = "README.md"
	// Kaggle's limits on the length of a slug and of a title.
	shortest, longest = 6, 50
)

var refShape = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*/([A-Za-z0-9-]+)$`)

// A Target is a Kaggle dataset.
type Target struct {
	// Ref is OWNER/SLUG.
	Ref string
	// Title is used only when the dataset is created.
	Title  string
	Public bool
}

// Check holds the target to Kaggle's limits.
func (t Target) Check() error {
	parts := refShape.FindStringSubmatch(t.Ref)
	if parts == nil {
		return fmt.Errorf("%q is not OWNER/SLUG; write it like ada/hearsay-seed-7, with only letters, digits and hyphens in the slug", t.Ref)
	}
	return errors.Join(checkLength("slug", parts[1]), checkLength("title", strings.TrimSpace(t.Title)))
}

func checkLength(what, text string) error {
	if n := utf8.RuneCountInString(text); n < shortest || n > longest {
		return fmt.Errorf("the %s %q has %d characters; Kaggle takes %d to %d", what, text, n, shortest, longest)
	}
	return nil
}

// Files lists what is published: the manifest and all that it names. Anything
// else in the release's folder stays behind.
func Files(m *dataset.Manifest) []string {
	paths := []string{dataset.ManifestFile}
	for _, file := range slices.Concat(m.Files, m.Sources) {
		paths = append(paths, file.Path)
	}
	return paths
}

// Stage copies a verified release into the empty folder dir, and adds Kaggle's metadata.
func Stage(release fs.FS, m *dataset.Manifest, t Target, dir string) error {
	for _, path := range Files(m) {
		if err := copyFile(release, path, dir); err != nil {
			return fmt.Errorf("cannot stage %s: %w", path, err)
		}
	}
	card, err := fs.ReadFile(release, cardFile)
	if err != nil {
		return err
	}
	encoded, err := json.MarshalIndent(metadata(t, string(card)), "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, metadataFile), encoded, 0o644)
}

func copyFile(release fs.FS, path, dir string) error {
	local, err := filepath.Localize(path)
	if err != nil {
		return err
	}
	from, err := release.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	local = filepath.Join(dir, local)
	if err := os.MkdirAll(filepath.Dir(local), 0o755); err != nil {
		return err
	}
	to, err := os.Create(local)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

var frontMatter = regexp.MustCompile(`(?s)\A---\n.*?\n---\n+`)

func metadata(t Target, card string) map[string]any {
	var fields []map[string]string
	for _, column := range caseline.Columns() {
		kind := "string" // Kaggle has no type for a list or an object
		if column.Type == "integer" {
			kind = "integer"
		}
		fields = append(fields, map[string]string{"name": column.Name, "description": column.Description, "type": kind})
	}
	schema := map[string]any{"fields": fields}
	// There are no keywords: if Kaggle drops one, the CLI no longer says whether a version was accepted.
	return map[string]any{
		"id":          t.Ref,
		"title":       strings.TrimSpace(t.Title),
		"subtitle":    "Does a support agent know who said what?",
		"description": frontMatter.ReplaceAllString(card, ""),
		"licenses":    []map[string]string{{"name": "CC-BY-4.0"}},
		"resources": []map[string]any{
			{"path": dataset.CasesFile, "description": "The cases, one JSON object a line.", "schema": schema},
			{"path": dataset.ParquetFile, "description": "The same cases as Parquet.", "schema": schema},
			{"path": dataset.SchemaFile, "description": "The JSON Schema of a case."},
			{"path": dataset.VectorsFile, "description": "Test vectors for a port of fold and the patterns."},
			{"path": dataset.ManifestFile, "description": "The seed, version, counts and hashes."},
		},
	}
}
