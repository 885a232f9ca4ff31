package detail

import (
	"regexp"
	"strings"

	"example.com/hearsay/internal/detail/fold"
)

// A Passage is a text made ready for several searches. It is not safe for concurrent use.
type Passage struct {
	text     string
	mapping  fold.Mapping
	skeleton string
	digits   string // see spokenDigits
}

// Read prepares a text.
func Read(text string) *Passage {
	mapping := fold.Map(text)
	return &Passage{text: text, mapping: mapping, skeleton: skeleton(mapping.Folded)}
}

// Len is the size of the folded text in bytes.
func (p *Passage) Len() int { return len(p.mapping.Folded) }

// Text gives a range of the text as it was written.
func (p *Passage) Text(at [2]int) string { return p.text[at[0]:at[1]] }

// MayHold is false only if Locate would find nothing. It compiles no pattern, and rules out most passages.
func (p *Passage) MayHold(d Detail) bool { return d.value.mayBeIn(p) }

// Locate gives the byte ranges in which the passage gives the detail away, by its Forbidden pattern.
func (p *Passage) Locate(d Detail) [][2]int {
	re, err := fold.Compile(d.Forbidden())
	if err != nil {
		panic("detail: " + err.Error()) // every literal in a pattern is quoted
	}
	return p.mapping.Locate(re)
}

// IsFigureOf reports whether the passage is only the number of an amount, percent or duration,
// as in a JSON field whose name gives the unit.
func (p *Passage) IsFigureOf(d Detail) bool {
	text := p.mapping.Folded[1:]
	if !isDigit(text[0]) {
		return false
	}
	number, size := scanNumber(text)
	return size == len(text)-1 && number.plain() == d.JSON()
}

var (
	namesToDigits = strings.NewReplacer("zero", "0", "nought", "0", "oh", "0", "one", "1", "two", "2", "three", "3",
		"four", "4", "five", "5", "six", "6", "seven", "7", "eight", "8", "nine", "9", "o", "0",
		"double", "D", "triple", "DD", "treble", "DD")
	repeatedDigit = regexp.MustCompile(`D+[0-9]`)
)

// spokenDigits is the skeleton with every digit that it names written as one.
func (p *Passage) spokenDigits() string {
	if p.digits == "" {
		if p.digits = namesToDigits.Replace(p.skeleton); strings.Contains(p.digits, "D") {
			p.digits = repeatedDigit.ReplaceAllStringFunc(p.digits, func(s string) string { return strings.Repeat(s[len(s)-1:], len(s)) })
		}
	}
	return p.digits
}
