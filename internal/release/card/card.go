// Package card writes a release's data card, its README.md.
package card

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/caseline"
)

//go:embed card.md.tmpl
var cardText string

var cardTemplate = template.Must(template.New("card").
	Funcs(template.FuncMap{"fence": fence, "cell": cell, "code": code, "join": strings.Join}).
	Parse(cardText))

// Render returns the data card. The sample is the first group of each suite.
func Render(m *dataset.Manifest, sample []*dataset.Case) ([]byte, error) {
	if len(sample) == 0 {
		return nil, errors.New("a data card needs at least one case")
	}
	var hashes strings.Builder
	for _, file := range m.Files {
		if !strings.Contains(file.Path, "/") {
			fmt.Fprintf(&hashes, "%s  %s\n", file.SHA256, file.Path)
		}
	}
	var card bytes.Buffer
	err := cardTemplate.Execute(&card, struct {
		*dataset.Manifest
		Columns              []caseline.Column
		Provenance, Tooltrap *pair
		Canary, Hashes       string
	}{
		Manifest:   m,
		Columns:    caseline.Columns(),
		Provenance: choosePair(sample, dataset.Provenance, dataset.Labelled, dataset.Official),
		Tooltrap:   choosePair(sample, dataset.Tooltrap, dataset.Planted, dataset.Verified),
		Canary:     sample[0].Canary,
		Hashes:     hashes.String(),
	})
	return card.Bytes(), err
}

var backticks = regexp.MustCompile("`+")

// delimiter returns a run of backticks that nothing in text can close.
func delimiter(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func fence(language, text string) string {
	marks := delimiter(text, 3)
	return marks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + marks
}

func code(text string) string {
	marks := delimiter(text, 1)
	text = strings.Join(strings.Fields(text), " ")
	if len(marks) > 1 {
		text = " " + text + " "
	}
	return marks + text + marks
}

func cell(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "|", `\|`)
}
