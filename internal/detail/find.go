package detail

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"
)

// Found is a detail and the bytes of the text that it covers.
type Found struct {
	Detail
	Start, End int
	// Guess is true of what only [Document.Values] gives.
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
		if v, ok := f.value.(hosted); ok {
			return reservedHost(v.hostName().name)
		}
		p, isPhone := f.value.(phone)
		return !isPhone || p.reserved()
	})
}

// Values gives what [Find] does and, among it, all else that may be a detail: any long row of
// digits, a word in capitals, a handle, a street address. They are in order, and may overlap.
func (p *Document) Values() []Found {
	starts := p.starts()
	sure := p.scan(starts)
	all := slices.Concat(sure, p.guess(kind{guess: guessPhrase, guessInside: []Kind{Code}}, starts, sure))
	for _, k := range kinds {
		if k.guess != nil {
			all = append(all, p.guess(k, starts, sure)...)
		}
	}
	slices.SortStableFunc(all, func(a, b Found) int { return a.Start - b.Start })
	return p.locate(all)
}

// locate turns offsets into the plain text into offsets into the text as it was written.
func (p *Document) locate(found []Found) []Found {
	for i := range found {
		f := &found[i]
		f.Start, f.End = p.original(f.Start, f.End)
		f.Text = p.text[f.Start:f.End]
	}
	return found
}

// starts lists the places in the plain text at which a detail could start.
func (p *Document) starts() []int {
	var starts []int
	for i := 0; i < len(p.plain); i += max(1, span(p.plain[i:], isAlnum)) {
		c := p.plain[i]
		startsRune := c >= 0xC0 // the first byte of a character outside ASCII, such as €
		opens := isAlnum(c) || startsRune || strings.IndexByte("$+(@", c) >= 0 ||
			c == '.' && byteAt(p.plain, i-1) == ' ' && isDigit(byteAt(p.plain, i+1))
		if opens && !(cursor{Document: p, at: i, end: len(p.plain)}).isPlainWord() {
			starts = append(starts, i)
		}
	}
	return starts
}

// isPlainWord is true of a word in running prose that no table lists. It spares most words all scanning.
func (c cursor) isPlainWord() bool {
	const addressReach = 64
	s := c.rest()
	size := span(s, isLetter)
	if size == 0 || words().mayStart(s[:size]) || hasInnerCapital(c.written(size)) {
		return false
	}
	after := s[size:]
	endsClause := after == "" || oneOf(",.!?;:")(after[0]) && (len(after) == 1 || isSpace(after[1]))
	// Such words go on: "save10", and "jo at desk dot example".
	goesOn := !endsClause && (!isSpace(after[0]) || scanPunctuation(after, ".") > 0 || scanPunctuation(after, "@") > 0)
	mayStartAddress := isCapital(c.cased[c.at]) &&
		(strings.ContainsAny(head(after, addressReach), "0123456789") || houseNameSize(s) > 0)
	// A code may be any word, if it opens a field, follows a colon or a word such as "code", or stands in quotes.
	opensField := c.at == 0 && c.key != nil
	afterColon := byteAt(c.plain, c.at-2) == ':'
	return !goesOn && !mayStartAddress && !opensField && !afterColon && !c.isSetOff() && (size < 3 || !c.mayFollowCodeCue())
}

func hasInnerCapital(cased string) bool { return cased[1:] != strings.ToLower(cased[1:]) }

// mayFollowCodeCue looks at the two words before the cursor, and allocates nothing.
func (c cursor) mayFollowCodeCue() bool {
	before := c.plain[max(c.at-32, 0):max(c.at-1, 0)]
	last := strings.LastIndexAny(before, " \n")
	lastButOne := strings.LastIndexAny(before[:max(last, 0)], " \n")
	return hasRole(before[last+1:], codeCue, codeVerb) ||
		last > 0 && (hasRole(before[lastButOne+1:last], codeCue) || hasRole(before[last+1:], copula))
}

func (p *Document) scan(starts []int) []Found {
	var found []Found
	end := 0
	for _, at := range starts {
		// One character may be read as several, and so end one detail and start the next.
		if at < end || end > 0 && p.from[at] == p.from[end-1] {
			continue
		}
		for _, k := range kinds {
			if k.scan == nil {
				continue
			}
			if d, size := k.scan(cursor{Document: p, at: at, end: len(p.plain)}); size > 0 {
				end = at + size
				found = append(found, Found{Detail: d, Start: at, End: end})
				break
			}
		}
	}
	return found
}

// guess runs a kind's guesser over the text. It skips the sure details, but for those of its guessInside.
func (p *Document) guess(k kind, starts []int, sure []Found) []Found {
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
		if d, size := k.guess(cursor{Document: p, at: at, end: limit}); size > 0 {
			end = at + size
			guesses = append(guesses, Found{Detail: d, Start: at, End: end, Guess: true})
		}
	}
	return guesses
}

// guessPhrase reads a value that has a name of its own: "a fortnight", "Christmas Eve".
func guessPhrase(at cursor) (Detail, int) {
	value, size := words().phrases.scan(at.rest())
	if size == 0 {
		return Detail{}, 0
	}
	return Find(value)[0].Detail, size
}

// A cursor stands at the start of a word in a document's plain text. A scanner may read up to end.
type cursor struct {
	*Document
	at, end int
}

// rest gives the plain text that the scanner may read.
func (c cursor) rest() string { return c.plain[c.at:c.end] }

// written gives the next size bytes with their capitals.
func (c cursor) written(size int) string { return c.cased[c.at:min(c.at+size, c.end)] }

// restWritten is rest with its capitals.
func (c cursor) restWritten() string { return c.cased[c.at:c.end] }

// isSetOff reports whether the cursor opens a quotation or an emphasis.
func (c cursor) isSetOff() bool {
	start, _ := c.original(c.at, c.at+1)
	last, _ := utf8.DecodeLastRuneInString(c.text[:start])
	return strings.ContainsRune("\"'`*“„«‘", last)
}

func (c cursor) followsColon() bool { return strings.HasSuffix(c.plain[:c.at], ": ") }

// before gives the byte before the cursor, or 0.
func (c cursor) before() byte { return byteAt(c.plain, c.at-1) }

// wordBefore gives the word before the cursor. It skips a linking word, as in "the code is" and "set the PIN to".
// At the start of a field, it is the last word of the key.
func (c cursor) wordBefore() string {
	const reach = 32
	before := segments(c.plain[max(c.at-reach, 0):c.at])
	if len(before) == 0 && c.at < reach {
		before = c.key
	}
	if n := len(before); n > 1 {
		// A word may narrow the cue before a colon: "code Amazon:".
		isNarrowed := hasRole(before[n-2], codeCue) && !hasRole(before[n-1], referenceCue) && c.followsColon()
		if isNarrowed || hasRole(before[n-1], linkWord) {
			return before[n-2]
		}
	}
	return lo.LastOrEmpty(before)
}

// lastWord gives the word just before the cursor, and nextWord the one that a space parts from the next size bytes.
func (c cursor) lastWord() string {
	before := strings.TrimRight(c.plain[max(c.at-32, 0):c.at], " :.#")
	return before[strings.LastIndexAny(before, " \n(")+1:]
}

func (c cursor) nextWord(size int) string {
	after, spaced := strings.CutPrefix(head(c.plain[c.at+size:], 32), " ")
	if !spaced {
		return ""
	}
	return after[:span(after, isAlnum)]
}

// countsNothing reports whether the number of that size is followed by no noun.
func (c cursor) countsNothing(size int) bool {
	next := c.nextWord(size)
	return next == "" || namesNothing(next) && next != "of"
}

// namesNothing is true of a function word, and of a participle such as "agreed".
func namesNothing(word string) bool {
	return isFunctionWord(word) || len(word) > 4 && strings.HasSuffix(word, "ed")
}

// Figure gives what a bare number stands for in a JSON field with this key: "total": 25 is surely
// an amount, and "limit": 25 is possibly one.
// Both are empty for a text that is not a number, and for "quantity": 25.
func Figure(key, text string) (sure, possible []Detail) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "-")
	if low, high, _ := strings.Cut(text, "-"); len(text) < 8 && high != "" && allDigits(low+high) { // "days": "3-5"
		lowest, _ := Figure(key, low)
		highest, _ := Figure(key, high)
		return append(lowest, highest...), nil
	}
	if text == "" || !isDigit(text[0]) || !json.Valid([]byte(text)) {
		return nil, nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || number >= 1e13 {
		return nil, nil
	}
	// Eight decimals are enough for any price, and drop the noise of arithmetic: 3.759999999999991.
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(number, 'f', 8, 64), ".")
	n := newDecimal(whole, fraction)
	names := KeyWords(key)
	if isDigit(byteAt(key, 0)) { // the key is a value itself: "28_days": 390
		names = []string{"value"}
	}
	isPrice := anyHasRole(names, priceWord) || slices.ContainsFunc(names, isCurrency)
	isCount := len(names) > 0 && hasRole(names[len(names)-1], countWord) && !isPrice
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
	hasUnit := slices.ContainsFunc(sure, func(d Detail) bool { return d.Kind != Amount })
	if isCount || hasUnit {
		return slices.DeleteFunc(sure, func(d Detail) bool { return d.Kind == Amount }), nil
	}
	if sure != nil && n.fraction == "" {
		return sure, nil
	}
	return sure, possible
}
