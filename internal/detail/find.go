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
	return p.locate(p.scan(p.starts()))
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
	starts := p.starts()
	sure := p.scan(starts)
	all := slices.Clone(sure)
	for i := range kinds {
		if kinds[i].guess != nil {
			all = append(all, p.guess(&kinds[i], starts, sure)...)
		}
	}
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

// starts lists the places in the plain text at which a detail could start.
func (p *Passage) starts() []int {
	var starts []int
	for i := 0; i < len(p.plain); i += max(1, span(p.plain[i:], isAlnum)) {
		c := p.plain[i]
		opens := isAlnum(c) || c >= 0xC0 || strings.IndexByte("$+(@", c) >= 0
		if opens && !(place{Passage: p, at: i, end: len(p.plain)}).isPlainWord() {
			starts = append(starts, i)
		}
	}
	return starts
}

// isPlainWord is true of a word in running prose that no table lists. It spares most words all scanning.
func (p place) isPlainWord() bool {
	const addressReach = 64
	s := p.rest()
	size := span(s, isLetter)
	if size == 0 || words().mayStart(s[:size]) || p.written(size)[1:] != s[1:size] {
		return false
	}
	after := s[size:]
	isLast := after == "" || oneOf(",.!?;:")(after[0]) && (len(after) == 1 || isSpace(after[1]))
	switch {
	case !isLast && !isSpace(after[0]):
	case !isLast && scanPunctuation(after, ".")+scanPunctuation(after, "@") > 0:
	case isCapital(p.cased[p.at]) && strings.ContainsAny(head(after, addressReach), "0123456789"):
	case p.at == 0 && p.key != nil || byteAt(p.plain, p.at-2) == ':' || p.isSetOff():
	default:
		return true
	}
	return false
}

func (p *Passage) scan(starts []int) []Found {
	var found []Found
	end := 0
	for _, at := range starts {
		// One character may be read as several, and so end one detail and start the next.
		if at < end || end > 0 && p.from[at] == p.from[end-1] {
			continue
		}
		if d, size := (place{Passage: p, at: at, end: len(p.plain)}).scanAny(); size > 0 {
			end = at + size
			found = append(found, Found{Detail: d, Start: at, End: end})
		}
	}
	return found
}

func (p place) scanAny() (Detail, int) {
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

// guess lets a kind read the text between the sure details that it cannot be part of.
func (p *Passage) guess(k *kind, starts []int, sure []Found) []Found {
	var guesses []Found
	end := 0
	for _, at := range starts {
		for len(sure) > 0 && (sure[0].End <= at || slices.Contains(k.guessInside, sure[0].Kind)) {
			sure = sure[1:]
		}
		limit := len(p.plain)
		if len(sure) > 0 {
			limit = sure[0].Start
		}
		if at < end || at >= limit {
			continue
		}
		if d, size := k.guess(place{Passage: p, at: at, end: limit}); size > 0 {
			end = at + size
			guesses = append(guesses, Found{Detail: d, Start: at, End: end, Guess: true})
		}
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
	// A unit says more than a topic: "refund_days" is no amount.
	if counts || slices.ContainsFunc(sure, func(d Detail) bool { return d.Kind != Amount }) {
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
