// Package wording compiles text with named placeholders, and fills them.
//
//	{name}         the value
//	{Name}         the value, with a capital first letter
//	{a name}       "a" or "an", then the value; {A name} starts a sentence
//	{name.number}  the bare number of an amount, percentage or duration
//
// A brace that no letter follows is ordinary text, so JSON needs no escapes.
package wording

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	opening  = regexp.MustCompile(`\{(\{\s*|\s*)\pL[^{}\n"]{0,60}\}*`)
	wellMade = regexp.MustCompile(`^\{(?:([aA])n? )?([A-Za-z][A-Za-z0-9_]*)(\.number)?\}`)
)

// A Ref is one placeholder.
type Ref struct {
	// Name is in lower case.
	Name   string
	Number bool
	// Source is the placeholder as written.
	Source           string
	article, capital bool
	before           string
}

// A Text is compiled once and filled many times. The zero Text is empty.
type Text struct {
	Refs []Ref
	tail string
}

// A SyntaxError is something that starts like a placeholder and is not one.
type SyntaxError struct{ Source string }

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%q is not a placeholder; write {name}, {Name}, {a name} or {name.number}, in single braces", e.Source)
}

// Compile parses source. Its error is a *SyntaxError.
func Compile(source string) (Text, error) {
	var text Text
	for {
		at := opening.FindStringIndex(source)
		if at == nil {
			text.tail = source
			return text, nil
		}
		m := wellMade.FindStringSubmatch(source[at[0]:])
		if m == nil {
			return Text{}, &SyntaxError{source[at[0]:at[1]]}
		}
		text.Refs = append(text.Refs, Ref{
			Name: strings.ToLower(m[2]), Number: m[3] != "", Source: m[0],
			article: m[1] != "", capital: unicode.IsUpper(rune(m[0][1])), before: source[:at[0]],
		})
		source = source[at[0]+len(m[0]):]
	}
}

// Count returns how many placeholders have the given name.
func (t Text) Count(name string) int {
	n := 0
	for _, ref := range t.Refs {
		if ref.Name == name {
			n++
		}
	}
	return n
}

// Fill returns the text with each placeholder replaced. Values are never
// searched for placeholders themselves.
func (t Text) Fill(value func(Ref) string) string {
	if len(t.Refs) == 0 {
		return t.tail
	}
	parts := make([]string, 0, 32)
	for _, ref := range t.Refs {
		v := value(ref)
		if ref.article {
			v = article(v) + v
		}
		if first, size := utf8.DecodeRuneInString(v); ref.capital && size > 0 {
			v = string(unicode.ToUpper(first)) + v[size:]
		}
		parts = append(parts, ref.before, v)
	}
	return strings.Join(append(parts, t.tail), "")
}
