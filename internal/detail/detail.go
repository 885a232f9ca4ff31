// Package detail draws values, writes the patterns that recognise them, and finds them in text.
//
// A detail has been said if a customer could use it from the text, however it is spelled.
// A different value, a longer one that contains it, or a masked one has not. Each kind
// works that out in a file of its own, from the words in internal/lang.
//
// Start with [Draw] and [Detail.Forbidden] to build cases, and with [Find] and [Same] to read text.
//
// A kind's file has three parts: drawing a value, the patterns that a case carries for it, and
// reading one from text. A function named scanX reads an X at the start of its input, and gives its
// size in bytes, or 0. One named guessX does the same for what is only likely to be an X.
package detail

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"example.com/hearsay/internal/lang"
)

// A Spec describes a pool of details.
type Spec struct {
	Kind   Kind
	Locale string
	// Currency, if set, replaces the locale's.
	Currency string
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
	for _, k := range kinds {
		if k.name == s.Kind && k.draw != nil {
			return k.draw(r, s)
		}
	}
	panic("detail: unknown kind " + strconv.Quote(string(s.Kind)))
}

// locale returns how the values are written. A spec without a locale is American.
func (s Spec) locale() *lang.Locale {
	return lang.LocaleNamed(cmp.Or(s.Locale, "en-US")).WithCurrency(s.Currency)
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
func (d Detail) Forbidden() string {
	if v, ok := d.value.(divisible); ok {
		return v.forbidden()
	}
	return d.Required()
}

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

// A Kind is a sort of value.
type Kind string

// The kinds. A handle and an address are found, but never drawn. A choice is drawn, but never found.
const (
	Email     Kind = "email"
	URL       Kind = "url"
	Date      Kind = "date" // a day of the calendar
	Amount    Kind = "amount"
	Percent   Kind = "percent"
	Duration  Kind = "duration" // a minute or more
	Phone     Kind = "phone"
	Code      Kind = "code"      // it gets a customer something, as a voucher or a PIN does
	Reference Kind = "reference" // it names a record, such as an order
	Handle    Kind = "handle"    // a name on a social or payment network: @shopdesk, $shopdesk
	Address   Kind = "address"   // a house number and a street, or a post box
	Choice    Kind = "choice"    // a fixed text, such as the name of a plan
)

// A scanner reads a detail at a cursor, and gives the bytes that it covers, or 0.
type scanner func(cursor) (Detail, int)

// A kind says how details of one sort come about. Any of its functions may be nil.
type kind struct {
	name Kind
	draw func(*rand.Rand, Spec) Detail
	// scan reads what is surely of this kind, and guess what may be.
	scan, guess scanner
	// guessInside lists the kinds of detail that may hold one of this kind.
	guessInside []Kind
	// figure gives what a bare number may stand for under a key with these words, and what it surely does.
	figure func(key []string, n decimal) (values []Detail, sure bool)
}

// kinds is in the order of scanning: those whose text is least likely to be anything else come first.
var kinds = []kind{
	{name: Email, draw: drawEmail, scan: scanEmail},
	{name: URL, draw: drawURL, scan: scanURL},
	{name: Date, draw: drawDate, scan: scanDate, guess: guessDate, guessInside: []Kind{Date, Reference}, figure: dateFigure},
	{name: Amount, draw: drawAmount, scan: scanAmount, guess: guessAmount,
		guessInside: []Kind{Reference}, figure: amountFigure},
	{name: Percent, draw: drawPercent, scan: scanPercent, guess: guessPercent, figure: percentFigure},
	{name: Duration, draw: drawDuration, scan: scanDuration, guess: guessDuration,
		guessInside: []Kind{Duration, Code}, figure: durationFigure},
	{name: Phone, draw: drawPhone, scan: scanPhone, guess: guessPhone, guessInside: []Kind{Phone, Code, Reference, URL}},
	{name: Code, draw: drawCode, scan: scanCode, guess: guessCode, guessInside: []Kind{Phone, Code, Reference, URL}},
	{name: Reference, draw: drawCode, guess: guessReference, guessInside: []Kind{Code, Reference, URL}},
	{name: Handle, guess: guessHandle},
	{name: Address, guess: guessAddress, guessInside: []Kind{Reference}},
	{name: Choice, draw: func(_ *rand.Rand, s Spec) Detail { return NewChoice(s.Shape) }},
}

// Findable lists the kinds that [Document.Values] can give.
func Findable() []Kind {
	return lo.FilterMap(kinds, func(k kind, _ int) (Kind, bool) { return k.name, k.scan != nil || k.guess != nil })
}

// Drawable lists the kinds that [Draw] can give.
func Drawable() []Kind {
	return lo.FilterMap(kinds, func(k kind, _ int) (Kind, bool) { return k.name, k.draw != nil })
}

// IsQuantity reports whether a detail of this kind is told by its meaning, as "$1.5k" is "1.500,00 USD".
// A [Matcher] finds the others by their characters.
func (k Kind) IsQuantity() bool { return k == Date || k == Amount || k == Percent || k == Duration }

// IsContact reports whether a detail of this kind reaches somebody, so that one character makes it another's.
func (k Kind) IsContact() bool { return k == Phone || k == Email || k == URL }

// A value is what each kind implements.
type value interface {
	// These are the patterns of the [Detail] methods of the same names.
	required() string
	argument() string
	// spellings varies the value's text: forms that say it, and near misses that do not.
	spellings(text string) (said, missed []string)
	// passesFor reports whether the value could be read out of another drawn detail.
	passesFor(other Detail) bool

	// same reports whether another value, of any kind, is this one.
	same(other value) bool
	// keys are what an [Index] files the value under. Two values that are the same share at least one.
	keys() []string
}

// A value may implement these too.
type (
	// An unquoted value is not passed to a tool as its text.
	unquoted interface{ json() string }
	// A divisible value has a part that is usable alone.
	divisible interface{ forbidden() string }
	// A hosted value has a host name.
	hosted interface{ hostName() host }
	// A spelled value is found by a [Matcher], by the characters of each way to write it. See [needle].
	spelled interface{ needles() []string }
	// A contextual value is not given by every text that has its characters.
	contextual interface{ givenBy(match cursor) bool }
	// A nested value can tell whether a longer detail that has its characters still gives it.
	nested interface{ givenInside(outer value) bool }
)

// An Index holds details, each with a T, and finds those that are the same as another. The zero value is empty.
type Index[T any] struct {
	byKey map[string][]value
	// held tells apart values that are only spelled differently from those that say more, such as a year.
	held map[value]T
}

// Add reports whether any of the details is new. For one that is not, the index keeps the first T.
func (x *Index[T]) Add(with T, details ...Detail) (isNew bool) {
	if x.held == nil {
		x.held, x.byKey = map[value]T{}, map[string][]value{}
	}
	for _, d := range details {
		if _, known := x.held[d.value]; !known {
			x.held[d.value], isNew = with, true
			for _, key := range d.value.keys() {
				x.byKey[key] = append(x.byKey[key], d.value)
			}
		}
	}
	return isNew
}

// Lookup gives the T of the first detail that is the [Same] as d.
func (x *Index[T]) Lookup(d Detail) (with T, ok bool) {
	for _, key := range d.value.keys() {
		for _, candidate := range x.byKey[key] {
			if d.value.same(candidate) {
				return x.held[candidate], true
			}
		}
	}
	return with, false
}

// Has reports whether the index has a detail that is the [Same] as d.
func (x *Index[T]) Has(d Detail) bool {
	_, ok := x.Lookup(d)
	return ok
}
