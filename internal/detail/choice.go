package detail

import (
	"regexp"
	"strings"

	"example.com/hearsay/internal/detail/fold"
)

// A choice is a fixed text, such as the name of a plan. It holds the folded words, parted by spaces.
type choice string

func newChoice(text string) Detail {
	words := strings.FieldsFunc(fold.Text(text), func(r rune) bool { return r == ' ' || r == '-' || r == '_' })
	return Detail{Kind: Choice, Text: text, value: choice(strings.Join(words, " "))}
}

var looseChoice = strings.NewReplacer(" ", markup, "'", "['’]", "’", "['’]")

func (c choice) argument() string {
	return "(" + looseChoice.Replace(regexp.QuoteMeta(string(c))) + ")"
}

func (c choice) required() string      { return "[^a-z0-9]" + c.argument() + "[^a-z0-9]" }
func (c choice) forbidden() string     { return c.required() }
func (c choice) mayBeIn(*Passage) bool { return true }

func (c choice) spellings(text string) (said, missed []string) {
	return []string{string(c), strings.ReplaceAll(text, " ", "_")}, []string{"x" + text, text + "x"}
}
