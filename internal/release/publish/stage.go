// Package publish uploads a release to Kaggle through Kaggle's own CLI.
package publish

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/release"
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
