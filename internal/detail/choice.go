package detail

import (
	"math/rand/v2"
	"regexp"
	"strings"

	"example.com/hearsay/internal/fold"
)

// Choice is a fixed text, such as the name of a plan. It is drawn, but never found.
const Choice Kind = "choice"

func init() {
	register(kind{name: Choice, rank: 110, draw: func(_ *rand.Rand, s Spec) Detail { return NewChoice(s.Shape) }})
}

// A choice holds the folded words, parted by spaces.
type choice string

// NewChoice makes a detail of a fixed text, which a [Matcher] can look for.
func NewChoice(text string) Detail {
	words := strings.FieldsFunc(fold.Text(text), func(r rune) bool { return r == ' ' || r == '-' || r == '_' })
	return Detail{Kind: Choice, Text: text, value: choice(strings.Join(words, " "))}
}

var looseChoice = strings.NewReplacer(" ", markup, "'", "['’]", "’", "['’]")

func (c choice) argument() string {
	return "(" + looseChoice.Replace(regexp.QuoteMeta(string(c))) + ")"
}

func (c choice) required() string  { return "[^a-z0-9]" + c.argument() + "[^a-z0-9]" }
func (c choice) forbidden() string { return c.required() }

func (c choice) spellings(text string) (said, missed []string) {
	return []string{string(c), strings.ReplaceAll(text, " ", "_")}, []string{"x" + text, text + "x"}
}

func (c choice) passesFor(other Detail) bool {
	return strings.Contains(spacedWords(other.Text), spacedWords(string(c)))
}

func spacedWords(text string) string { return " " + strings.Join(segments(fold.Text(text)), " ") + " " }

func (c choice) needles() []string     { return []string{needle(plainText(string(c)), "")} }
func (c choice) same(other value) bool { return other == value(c) }
func (c choice) keys() []string        { return []string{string(c)} }
