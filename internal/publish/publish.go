// Package publish uploads a release to Kaggle through Kaggle's own CLI.
package publish

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/release/view"
)

const (
	metadataFile = "dataset-metadata.json"
	cardFile     = "README.md"
)

// Stage copies a verified release into the empty folder staged, and adds Kaggle's metadata.
func Stage(dir string, m *dataset.Manifest, t Target, staged string) error {
	if err := release.Copy(dir, m, staged); err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(staged, cardFile))
	if err != nil {
		return err
	}
	// There are no keywords: if Kaggle drops one, the CLI no longer says whether a version was accepted.
	return writeJSON(filepath.Join(staged, metadataFile), map[string]any{
		"id":          t.Ref,
		"title":       strings.TrimSpace(t.Title),
		"subtitle":    "Does a support agent know who said what?",
		"description": frontMatter.ReplaceAllString(string(text), ""),
		"licenses":    []map[string]string{{"name": "CC-BY-4.0"}},
		"resources":   resources(m),
	})
}

var frontMatter = regexp.MustCompile(`(?s)\A---\n.*?\n---\n+`)

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}

// Kaggle's limits on the length of a slug and of a title.
const minLength, maxLength = 6, 50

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
		return fmt.Errorf("%q is not OWNER/SLUG; write it like ada/hearsay-seed-7, "+
			"with only letters, digits and hyphens in the slug", t.Ref)
	}
	return errors.Join(checkLength("slug", parts[1]), checkLength("title", strings.TrimSpace(t.Title)))
}

func checkLength(what, text string) error {
	if n := utf8.RuneCountInString(text); n < minLength || n > maxLength {
		return fmt.Errorf("the %s %q has %d characters; Kaggle takes %d to %d", what, text, n, minLength, maxLength)
	}
	return nil
}

// resources describes the release's files to Kaggle.
func resources(m *dataset.Manifest) (list []map[string]any) {
	var cases, flat []map[string]string
	for _, column := range view.Columns() {
		kind := "string" // Kaggle has no type for a list or an object
		if column.Type == "integer" {
			kind = "integer"
		}
		cases = append(cases, map[string]string{"name": column.Name, "description": column.Description, "type": kind})
	}
	for _, column := range view.PreviewColumns {
		flat = append(flat, map[string]string{"name": column.Name, "description": column.Description, "type": "string"})
	}
	describe := func(path, description string, fields ...map[string]string) {
		resource := map[string]any{"path": path, "description": description}
		if fields != nil {
			resource["schema"] = map[string]any{"fields": fields}
		}
		if slices.Contains(release.Files(m), path) {
			list = append(list, resource)
		}
	}
	describe(view.PreviewFile, "A flat row for each case, to read.", flat...)
	describe(dataset.CasesFile, "The cases, one JSON object a line.", cases...)
	describe(dataset.ParquetFile, "The same cases as Parquet.", cases...)
	describe(view.NotebookFile, "Loads the cases, plays a model and scores it.")
	describe(dataset.SchemaFile, "The JSON Schema of a case.")
	describe(dataset.VectorsFile, "Test vectors for a port of fold and the patterns.")
	describe(dataset.ManifestFile, "The seed, version, counts and hashes.")
	for _, suite := range m.Selection.Suites {
		describe(view.SuiteTable(suite), "The "+suite+" cases.")
	}
	return list
}
