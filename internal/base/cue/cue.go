// Package cue turns lists of cue words into patterns for folded text.
package cue

import (
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// MustCompile reads TOML that maps names to lists of words, and returns for
// each name a pattern that finds any of its words whole. It is for embedded
// files, and panics on one that it cannot read.
func MustCompile(text []byte) map[string]*regexp.Regexp {
	var lists map[string][]string
	if err := toml.Unmarshal(text, &lists); err != nil {
		panic("cue: " + err.Error())
	}
	patterns := map[string]*regexp.Regexp{}
	for name, words := range lists {
		for i, word := range words {
			words[i] = strings.ReplaceAll(regexp.QuoteMeta(word), "'", "['’]")
		}
		patterns[name] = regexp.MustCompile(`\b(?:` + strings.Join(words, "|") + `)\b`)
	}
	return patterns
}
