package detail

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Found is a detail and the bytes of the text that it covers.
type Found struct {
	Detail
	Start, End int
	// Guess is true of what only [Passage.Values] gives.
	Guess bool
}

// Find gives the details in ordinary text, in order and without overlaps. It takes time linear in the text.
func Find(text string) []Found {
	p := Read(text)
	return p.locate(p.scan())
}

// Real gives the phones, emails and URLs in text that are not reserved for fiction.
func Real(text string) []Found {
	return slices.DeleteFunc(Find(text), func(f Found) bool {
		c, isContact := f.value.(contact)
		return !isContact || c.reserved()
	})
}

// Values gives what [Find] does and, among it, all else that may be a detail: any long row of
// digits, a word in capitals, a handle, a street address. They are in order, and may overlap.
func (p *Passage) Values() []Found {
	sure := p.scan()
	all := slices.Concat(sure, p.guess(sure))
	slices.SortStableFunc(all, func(a, b Found) int { return a.Start - b.Start })
	return p.locate(all)
}

// locate turns offsets into the plain text into offsets into the text as it was written.
func (p *Passage) locate(found []Found) []Found {
	for i := range found {
		f := &found[i]
		f.Start, f.End = p.original(f.Start, f.End)
		f.Text = p.text[f.Start:f.End]
	}
	return found
}

// startsValue reports whether a detail can start at s[i], which is not inside a word.
func startsValue(s string, i int) bool {
	return isAlnum(s[i]) || s[i] >= 0xC0 || strings.IndexByte("$+(@", s[i]) >= 0
}

func nextWord(s string, i int) int { return i + max(1, span(s[i:], isAlnum)) }

func (p *Passage) scan() []Found {
	var found []Found
	for i := 0; i < len(p.plain); {
		d, size := place{Passage: p, at: i, end: len(p.plain)}.scanAny()
		// One character may be read as several, and so end one detail and start the next.
		if size == 0 || len(found) > 0 && p.from[i] == p.from[found[len(found)-1].End-1] {
			i = nextWord(p.plain, i)
			continue
		}
		found = append(found, Found{Detail: d, Start: i, End: i + size})
		i += size
	}
	return found
}

func (p place) scanAny() (Detail, int) {
	if !startsValue(p.plain, p.at) {
		return Detail{}, 0
	}
	for i := range kinds {
		if kinds[i].scan == nil {
			continue
		}
		if d, size := kinds[i].scan(p); size > 0 {
			return d, size
		}
	}
	return Detail{}, 0
}

// guess lets each kind read the text between the sure details that it cannot be part of.
func (p *Passage) guess(sure []Found) []Found {
	var guesses []Found
	for _, k := range kinds {
		if k.guess == nil {
			continue
		}
		start := 0
		for _, f := range sure {
			if !slices.Contains(k.guessInside, f.Kind) {
				guesses = p.guessBetween(guesses, k.guess, start, f.Start)
				start = f.End
			}
		}
		guesses = p.guessBetween(guesses, k.guess, start, len(p.plain))
	}
	return guesses
}

func (p *Passage) guessBetween(guesses []Found, guess scanner, start, end int) []Found {
	for i := start; i < end; {
		if startsValue(p.plain, i) {
			if d, size := guess(place{Passage: p, at: i, end: end}); size > 0 {
				guesses = append(guesses, Found{Detail: d, Start: i, End: i + size, Guess: true})
				i += size
				continue
			}
		}
		i = nextWord(p.plain, i)
	}
	return guesses
}

// Figure gives what a bare number stands for in a JSON field with this key. It is surely each of
// the first: "total": 25 is an amount. It may be any of the second: "limit": 25 may be one too.
// Both are empty for a text that is not a number, and for "quantity": 25.
func Figure(key, text string) (sure, possible []Detail) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "-")
	if text == "" || !isDigit(text[0]) || !json.Valid([]byte(text)) {
		return nil, nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || number >= 1e12 {
		return nil, nil
	}
	// Eight decimals are enough for any price, and drop the noise of arithmetic: 3.759999999999991.
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(number, 'f', 8, 64), ".")
	n := newDecimal(whole, fraction)
	names := keyWords(key)
	counts := len(names) > 0 && hasRole(names[len(names)-1], countWord)
	for _, k := range kinds {
		if k.figure == nil {
			continue
		}
		values, isSure := k.figure(names, n)
		for i := range values {
			values[i].Text = text
		}
		if isSure {
			sure = append(sure, values...)
		} else {
			possible = append(possible, values...)
		}
	}
	if counts {
		return slices.DeleteFunc(sure, func(d Detail) bool { return d.Kind == Amount }), nil
	}
	if slices.ContainsFunc(sure, func(d Detail) bool { return d.Kind != Amount }) {
		// A unit says more than a topic: "refund_days" is no amount.
		return slices.DeleteFunc(sure, func(d Detail) bool { return d.Kind == Amount }), nil
	}
	if sure != nil && n.fraction == "" {
		return sure, nil
	}
	return sure, possible
}

func anyHasRole(names []string, part role) bool {
	return slices.ContainsFunc(names, func(name string) bool { return hasRole(name, part) })
}

// A place is the start of a word in a passage's plain text. A scanner may read up to end.
type place struct {
	*Passage
	at, end int
}

func (p place) rest() string { return p.plain[p.at:p.end] }

// written gives the next size bytes with their capitals.
func (p place) written(size int) string { return p.cased[p.at:min(p.at+size, p.end)] }

func (p place) restWritten() string { return p.cased[p.at:p.end] }

// isSetOff reports whether the place opens a quotation or an emphasis.
func (p place) isSetOff() bool {
	start, _ := p.original(p.at, p.at+1)
	last, _ := utf8.DecodeLastRuneInString(p.text[:start])
	return strings.ContainsRune("\"'`*“„«‘", last)
}

// before gives the byte before the place, or 0.
func (p place) before() byte { return byteAt(p.plain, p.at-1) }

// wordBefore skips a linking word, as in "the code is" and "set the PIN to".
// At the start of a field, it is the last word of the key.
func (p place) wordBefore() string {
	const reach = 32
	before := segments(p.plain[max(p.at-reach, 0):p.at])
	if len(before) == 0 && p.at < reach {
		before = p.key
	}
	n := len(before)
	switch {
	case n > 1 && hasRole(before[n-1], linkWord):
		return before[n-2]
	case n > 0:
		return before[n-1]
	}
	return ""
}
