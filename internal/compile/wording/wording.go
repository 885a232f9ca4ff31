// Package wording compiles text with placeholders and alternatives, and fills it.
//
//	{name}         the value
//	{Name}         the value, with a capital first letter
//	{a name}       the value after an article of the language's [Grammar]; {A name} starts a sentence
//	{name.number}  the value in another [Form]
//	{name~il|elle} the word for the value's gender
//	{{}            an opening brace
//	{Hi|Hello|}    one of the alternatives, which may be empty or hold placeholders
//
// Any other brace that no letter follows is ordinary text, so JSON needs no escapes.
package wording

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Form is a way to write a value other than as its locale does.
type Form string

// The forms that every language has. Its [Grammar] may add more.
const (
	// Number is the bare number of an amount, percentage or duration.
	Number Form = "number"
	// ISO is a date as 2027-03-14.
	ISO Form = "iso"
)

// A Ref is one placeholder.
type Ref struct {
	// Name is in lower case.
	Name string
	// Form is "" for the value as its locale writes it.
	Form Form
	// Article is in lower case, or "".
	Article string
	// Agreement has a word for each gender, one of which stands in place of the value.
	Agreement []string
	// Source is the placeholder as written.
	Source  string
	capital bool
}

// A Text is compiled once and filled many times. The zero Text is empty.
type Text struct {
	// Refs lists every placeholder, those inside alternatives too.
	Refs  []Ref
	parts []part
}

// A part is a placeholder, a set of alternatives, or else literal text.
type part struct {
	ref     *Ref
	options []Text
	literal string
}

// Literal returns a text that is filled as it stands, whatever braces it holds.
func Literal(text string) Text { return Text{parts: []part{{literal: text}}} }

// Count returns how often a placeholder stands in the filled text, at least
// and at most. The two differ if only some alternatives hold it.
func (t Text) Count(name string) (least, most int) {
	for _, p := range t.parts {
		if p.ref != nil && p.ref.Name == name {
			least++
			most++
		}
		if p.options == nil {
			continue
		}
		fewest, greatest := p.options[0].Count(name)
		for _, option := range p.options[1:] {
			low, high := option.Count(name)
			fewest = min(fewest, low)
			greatest = max(greatest, high)
		}
		least += fewest
		most += greatest
	}
	return least, most
}

// Holds reports whether the placeholder stands anywhere in the text.
func (t Text) Holds(name string) bool {
	for _, ref := range t.Refs {
		if ref.Name == name {
			return true
		}
	}
	return false
}

// MostAlternatives returns the size of the largest set of alternatives, or 0.
func (t Text) MostAlternatives() int {
	most := 0
	for _, p := range t.parts {
		most = max(most, len(p.options))
		for _, option := range p.options {
			most = max(most, option.MostAlternatives())
		}
	}
	return most
}

// Fill returns the text with each placeholder replaced. Of n alternatives it
// takes the one at choose(n). Values are never searched for placeholders.
func (t Text) Fill(choose func(n int) int, value func(Ref) string) string {
	if len(t.parts) == 1 && t.parts[0].ref == nil && t.parts[0].options == nil {
		return t.parts[0].literal
	}
	pieces := t.appendPieces(make([]string, 0, 48), choose, value)
	return strings.Join(pieces, "")
}

// Sample returns the text with its first alternatives, and "x" for each placeholder.
func (t Text) Sample() string {
	return t.Fill(func(int) int { return 0 }, func(Ref) string { return "x" })
}

func (t Text) appendPieces(pieces []string, choose func(int) int, value func(Ref) string) []string {
	for _, p := range t.parts {
		switch {
		case p.ref != nil:
			pieces = append(pieces, p.ref.spell(value(*p.ref)))
		case p.options != nil:
			pieces = p.options[choose(len(p.options))].appendPieces(pieces, choose, value)
		default:
			pieces = append(pieces, p.literal)
		}
	}
	return pieces
}

func (r *Ref) spell(value string) string {
	if r.capital && value != "" {
		first, size := utf8.DecodeRuneInString(value)
		value = string(unicode.ToUpper(first)) + value[size:]
	}
	return value
}
