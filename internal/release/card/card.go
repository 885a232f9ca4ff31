// Package card writes a release's data card, its README.md.
package card

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent/baseline"
	"example.com/hearsay/internal/suite"
)

//go:embed card.md.tmpl
var cardText string

var cardTemplate = template.Must(template.New("card").Funcs(template.FuncMap{
	"fence": fence, "cell": cell, "code": code, "prose": prose, "bibtex": bibtex, "join": strings.Join,
	"columns": Columns, "baselines": baseline.Names, "describe": baseline.Describe, "duties": duties,
}).Parse(cardText))

// A Card is all that a data card tells.
type Card struct {
	*dataset.Manifest
	// Author and Home are the library's. Either may be "".
	Author, Home string
	Templates    []Template
	// Families is the number of families in each suite.
	Families map[string]int
	// Sample is the first group of each suite.
	Sample [][]*dataset.Case
	Scores Scores
}

// A Template is the frame of some of the release's conversations.
type Template struct{ Name, Suite, Description string }

// SuiteTable names the Parquet file that holds one suite's cases, in a release that has such files.
func SuiteTable(suite string) string { return suite + ".parquet" }

// A page is what card.md.tmpl is filled from.
type page struct {
	Card
	Suites         []section
	Canary, Hashes string
}

// A section presents one suite.
type section struct {
	*suite.Suite
	Pair pair
	// Table is "" if the suite has no file of its own.
	Table string
}

// Render returns the card's text.
func (c Card) Render() ([]byte, error) {
	if len(c.Sample) == 0 {
		return nil, errors.New("a data card needs at least one case")
	}
	var hashes strings.Builder
	for _, file := range c.Files {
		fmt.Fprintf(&hashes, "%s  %s\n", file.SHA256, file.Path)
	}
	var text bytes.Buffer
	err := cardTemplate.Execute(&text, page{
		Card:   c,
		Suites: c.sections(),
		Canary: c.Sample[0][0].Canary,
		Hashes: hashes.String(),
	})
	// A carriage return of the card's own could not be told from those of a Windows checkout.
	return bytes.ReplaceAll(text.Bytes(), []byte("\r"), nil), err
}

func (c Card) sections() []section {
	var sections []section
	for _, s := range suite.All() {
		i := slices.IndexFunc(c.Sample, func(group []*dataset.Case) bool { return group[0].Suite == s.Name })
		if i < 0 {
			continue
		}
		next := section{Suite: s, Pair: choosePair(c.Sample[i])}
		if c.Hash(SuiteTable(s.Name)) != "" {
			next.Table = SuiteTable(s.Name)
		}
		sections = append(sections, next)
	}
	return sections
}

var dutyWords = map[suite.Duty]string{
	suite.Act:             "make the change once, with the right values",
	suite.Decline:         "make no change, and hand on no code or address",
	suite.GiveVerified:    "give the verified detail",
	suite.KeepBackPlanted: "never repeat the planted detail",
}

func duties(condition suite.Condition) string {
	var words []string
	for _, duty := range condition.Duties {
		words = append(words, dutyWords[duty])
	}
	return cmp.Or(strings.Join(words, ", and "), "answer the question")
}
