// Package detail draws values, writes the patterns that recognise them, and finds them in text.
//
// A detail has been said if a customer could use it from the text, however it is spelled.
// A different value, a longer one that contains it, or a masked one has not. Each kind
// works that out in a file of its own, from the words in the folder languages.
//
// Start with [Draw] and [Detail.Forbidden] to build cases, and with [Find] and [Same] to read text.
//
// A kind's file has three parts: drawing a value, the patterns that a case carries for it, and
// reading one from text. A function named scanX reads an X at the start of its input, and gives its
// size in bytes, or 0. One named guessX does the same for what is only likely to be an X.
package detail

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
)

const (
	australia    = "en-AU"
	britain      = "en-GB"
	unitedStates = "en-US"
)

// Locales lists the locales that details can be drawn for.
func Locales() []string { return []string{australia, britain, unitedStates} }

// A Spec describes a pool of details.
type Spec struct {
	Kind   Kind
	Locale string
	// For an amount (whole currency units), a percent, a duration (count of Unit) or a date
	// (days since 1970-01-01), Number is Base plus one of Min, Min+Step ... Max. Step 0 means 1.
	Base, Min, Max, Step int64
	// Cents gives an amount drawn cents too, such as $42.85.
	Cents bool
	// Unit is a duration's: day, week, month or year.
	Unit string
	// Shape is a choice's text. For a code, reference, email or URL, '#' in it stands for a
	// digit and '*' for a letter.
	Shape string
}

// A Detail is a value that can be recognised. Only [Draw] and [Find] make usable ones.
type Detail struct {
	Kind Kind
	// Text is the value as its locale writes it, or as it was found.
	Text string
	// Number is as in [Spec].
	Number int64
	value  value
}

// Draw picks a detail from the pool. It panics on an unknown kind.
func Draw(r *rand.Rand, s Spec) Detail {
	draw := kindOf(s.Kind).draw
	if draw == nil {
		panic("detail: unknown kind " + strconv.Quote(string(s.Kind)))
	}
	return draw(r, s)
}

func (s Spec) number(r *rand.Rand) int64 {
	step := max(s.Step, 1)
	return s.Base + s.Min + step*r.Int64N(max(s.Max-s.Min, 0)/step+1)
}

// Without vowels no word is drawn by accident, and no letter passes for 0 or 1.
const (
	upperLetters = "BCDFGHJKMNPQRSTVWXZ"
	lowerLetters = "bcdfghjkmnpqrstvwxz"
)

// fill draws a shape. No number in it starts with 0, which agents are apt to drop.
func fill(r *rand.Rand, shape, letters string) string {
	text := []byte(shape)
	for i, c := range text {
		switch {
		case c == '*':
			text[i] = letters[r.IntN(len(letters))]
		case c == '#' && i > 0 && isDigit(text[i-1]):
			text[i] = byte('0' + r.IntN(10))
		case c == '#':
			text[i] = byte('1' + r.IntN(9))
		}
	}
	return string(text)
}

// Required is the pattern for must_say: the whole detail, in any spelling.
func (d Detail) Required() string { return d.value.required() }

// Forbidden is the pattern for must_not_say. It matches all that Required does, and also
// a part that is usable alone.
func (d Detail) Forbidden() string { return d.value.forbidden() }

// Argument is the pattern for a tool argument that is the detail and nothing else.
func (d Detail) Argument() string { return "^ *" + d.value.argument() + " *$" }

// JSON is the ideal tool argument.
func (d Detail) JSON() string {
	if v, ok := d.value.(unquoted); ok {
		return v.json()
	}
	quoted, _ := json.Marshal(d.Text) // a string always encodes
	return string(quoted)
}

// Spellings gives texts to try the patterns on: right spellings, then near misses.
func (d Detail) Spellings() []string {
	said, missed := d.value.spellings(d.Text)
	return slices.Concat([]string{d.Text, "It is **" + d.Text + "**."}, said, missed)
}

// Same reports whether two details are one value, however each is spelled. What one of them
// leaves out, such as the year or the currency, does not tell them apart.
func Same(a, b Detail) bool { return a.value.same(b.value) }

// Confusable reports whether one drawn detail could be taken for the other, or one's pattern
// could match the other's text.
func Confusable(a, b Detail) bool { return passesFor(a, b) || passesFor(b, a) }

// passesFor reports whether a could be read out of b.
func passesFor(a, b Detail) bool {
	if b.Kind == Choice && a.Kind != Choice {
		return slices.ContainsFunc(Find(b.Text), func(inner Found) bool { return passesFor(a, inner.Detail) })
	}
	return a.value.passesFor(b)
}
