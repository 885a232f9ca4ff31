package detail

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/hearsay/internal/base/lists"
)

// longestNeedle bounds the work at each word. A longer value is found by its start.
const longestNeedle = 200

// needle gives the characters by which a text is found: its letters and digits, and those
// of its marks that are listed. "help.shop" needs its dot, or "help shop" would give it away.
func needle(plain, marks string) string {
	return keep(plain, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(marks, r) })
}

// A Matcher finds many details in one pass over a text, by their characters. It sees through any
// spacing and punctuation, and through dictation: "four one five", "double oh", "Kilo", "dot".
// The zero value is empty. It is not safe for concurrent use.
type Matcher struct {
	// entries is sorted before a search, so that those with a common start stand together as in a trie.
	entries []entry
	sorted  bool
}

type entry struct {
	needle string
	id     int
	value  value
}

// A Match is a stretch of text that has the characters of the detail with that id.
type Match struct {
	ID         int
	Start, End int
}

// Add adds a detail that is no quantity.
func (m *Matcher) Add(id int, d Detail) {
	v, ok := d.value.(spelled)
	if !ok {
		return
	}
	for _, text := range lists.Without(v.needles(), "") {
		for _, text := range slices.Compact([]string{text, withoutUmlautE(text)}) {
			m.entries = append(m.entries, entry{needle: head(text, longestNeedle), id: id, value: d.value})
			m.sorted = false
		}
	}
}

// withoutUmlautE lets "Muehle" meet "Mühle", which is read as "muhle".
var withoutUmlautE = strings.NewReplacer("ae", "a", "oe", "o", "ue", "u").Replace

// A partial is a match in the making: entries[low:high] start with the depth bytes read since start.
type partial struct {
	low, high, depth int
	start            int
	// gap counts the bytes skipped since the last that was read.
	gap int
	// loose is set once a word was skipped, as in "415, and the rest is 555 0142".
	loose bool
}

// longestGap leaves room for ", and then the letter ".
const longestGap = 40

// shortestLoose is the size of a value that does not turn up by chance, even with words between its parts.
const shortestLoose = 6

// Search gives the matches in the order of their ends. It also reports whether more text could complete another.
func (m *Matcher) Search(p *Document) (matches []Match, open bool) {
	if len(m.entries) == 0 {
		return nil, false
	}
	if !m.sorted {
		slices.SortFunc(m.entries, func(a, b entry) int {
			return cmp.Or(strings.Compare(a.needle, b.needle), a.id-b.id)
		})
		m.sorted = true
	}
	waiting := map[int][]partial{} // by the offset at which each goes on
	var tokens []spokenToken
	var partials []partial
	for at := 0; at < len(p.plain); at += tokenSize(p.plain[at:]) {
		partials = append(partials[:0], waiting[at]...)
		partials = append(partials, partial{high: len(m.entries), start: at})
		delete(waiting, at)
		tokens = appendTokens(tokens[:0], p.plain, at)
		for _, r := range tokens {
			end := at + r.size
			for _, t := range partials {
				next, ok := m.follow(t, r)
				if !ok && t.depth > 0 && m.isAddressLink(t, r.characters) {
					next, ok = m.follow(t, spokenToken{size: r.size})
				}
				if !ok && m.maySkip(t, r) {
					next, ok = t, true
					next.gap, next.loose = t.gap+r.size, true
				}
				if !ok {
					continue
				}
				if next.depth > t.depth {
					matches = m.appendMatches(matches, p, next, end)
				}
				hasLongerNeedle := len(m.entries[next.high-1].needle) > next.depth
				if hasLongerNeedle {
					waiting[end] = addPartial(waiting[end], next)
				}
			}
		}
	}
	return matches, len(waiting[len(p.plain)]) > 0
}

// isAddressLink reports whether a partial match may become an address that has the word in it: "52 on Orchard Row".
func (m *Matcher) isAddressLink(t partial, word string) bool {
	_, first := m.entries[t.low].value.(address)
	_, last := m.entries[t.high-1].value.(address)
	return (first || last) && (hasRole(word, streetLink, addressCue) || t.depth >= 8 && isLetter(byteAt(word, 0)))
}

// maySkip reports whether a word may stand inside a value whose start has been read. That start must not
// turn up by chance: it has a digit, or is the first eight letters of an email or a link.
func (m *Matcher) maySkip(t partial, r spokenToken) bool {
	read := m.entries[t.low].needle[:t.depth]
	_, isHosted := m.entries[t.low].value.(hosted)
	isRare := t.depth >= 3 && strings.ContainsAny(read, "0123456789") && !strings.ContainsAny(read, ".@") ||
		t.depth >= 8 && isHosted && !strings.Contains(read, ".")
	return isRare && t.gap+r.size <= longestGap && isLetter(byteAt(r.characters, 0))
}

// addPartial keeps one partial for each state, so that their number stays bounded.
func addPartial(partials []partial, t partial) []partial {
	i := slices.IndexFunc(partials, func(other partial) bool { return other.low == t.low && other.depth == t.depth })
	if i < 0 {
		return append(partials, t)
	}
	if old := partials[i]; old.loose && !t.loose || old.loose == t.loose && t.gap < old.gap {
		partials[i] = t
	}
	return partials
}

// follow narrows a partial match to the entries that go on with these characters, if any do.
func (m *Matcher) follow(t partial, r spokenToken) (partial, bool) {
	if r.characters == "" {
		t.gap += r.size
		return t, t.depth > 0 && t.gap <= longestGap
	}
	characters := head(r.characters, longestNeedle-t.depth)
	entries := m.entries[t.low:t.high]
	next := func(i int) string { return head(entries[i].needle[t.depth:], len(characters)) }
	low := sort.Search(len(entries), func(i int) bool { return next(i) >= characters })
	if low == len(entries) || next(low) != characters {
		return t, false
	}
	high := sort.Search(len(entries), func(i int) bool { return next(i) > characters })
	t.low, t.high, t.depth, t.gap = t.low+low, t.low+high, t.depth+len(characters), 0
	return t, true
}

// mostAlike bounds the matches at one place. Only an attack gives more details the same characters.
const mostAlike = 64

func (m *Matcher) appendMatches(matches []Match, p *Document, t partial, end int) []Match {
	for _, e := range m.entries[t.low:min(t.high, t.low+mostAlike)] {
		if len(e.needle) > t.depth {
			break
		}
		if _, isAddress := e.value.(address); t.loose && (t.depth < shortestLoose || isAddress) {
			continue
		}
		v, needsContext := e.value.(contextual)
		if !needsContext || v.givenBy(cursor{Document: p, at: t.start, end: end}) {
			match := Match{ID: e.id}
			match.Start, match.End = p.original(t.start, end)
			matches = append(matches, match)
		}
	}
	return matches
}

// GivenAt reports whether a [Match] of the detail still gives it, where the text has another
// detail that overlaps the match. "$482.13" does not give 48213, nor "SAVE10-B2" SAVE10.
func (d Detail) GivenAt(match Match, other Found) bool {
	v, isNested := d.value.(nested)
	covers := other.Start <= match.Start && match.End <= other.End
	// "030 23125 9999" does not give 23125, though a bare row of numbers does.
	isDialled := other.Kind == Phone && d.Kind != Phone && strings.ContainsAny(other.Text[:1], "0+(")
	switch {
	case other.Guess && other.Kind != Code && !isDialled:
		return true
	case other.Kind.IsQuantity():
		// "7 H K 2" has no hours, nor "KQ-26 an" years.
		return isLongNumber(d.value) || other.Kind == Duration && (match.End > other.End || match.Start < other.Start)
	case !covers || other.End-other.Start == match.End-match.Start:
		return true
	}
	return d.value.same(other.value) || isNested && v.givenInside(other.value)
}

// isLongNumber reports whether a value has too many digits to turn up by chance.
func isLongNumber(v value) bool { return len(only(v.keys()[0], isDigit)) >= 9 }

// A spokenToken is one way to take the text at a place: size bytes, which stand for these characters.
type spokenToken struct {
	characters string
	size       int
}

// appendTokens adds each way to take the token at plain[at]. One without characters skips it.
func appendTokens(tokens []spokenToken, plain string, at int) []spokenToken {
	s := plain[at:]
	token := s[:tokenSize(s)]
	first, _ := utf8.DecodeRuneInString(token)
	if len(token) > 4 && strings.Contains(token, "e") {
		if short := withoutUmlautE(token); short != token {
			tokens = append(tokens, spokenToken{characters: short, size: len(token)})
		}
	}
	if isLetter(s[0]) && byteAt(s, len(token)) == ',' { // "Mary, David, two"
		tokens = append(tokens, spokenToken{characters: s[:1], size: len(token)})
	}
	if isLetter(s[0]) && len(token) > 2 && byteAt(plain, at-1) == '-' { // "1-800-FLOWERS"
		const keypad = "22233344455566677778889999"
		digits := strings.Map(func(r rune) rune { return rune(keypad[r-'a']) }, token)
		tokens = append(tokens, spokenToken{characters: digits, size: len(token)})
	}
	if len(token) == 1 && byteAt(plain, at-1) == '\n' && strings.HasPrefix(s[1:], ". ") { // the number of a step
		tokens = append(tokens, spokenToken{size: 2})
	}
	if len(token) < 4 && strings.Trim(token, "oli") == "" { // "O77OO 9OO 3l5"
		tokens = append(tokens, spokenToken{characters: digitLookalikes.Replace(token), size: len(token)})
	}
	switch {
	case isLetter(s[0]) && words().mayStart(token):
		tokens = append(tokens, spokenToken{characters: token, size: len(token)})
		return appendDictated(tokens, s, token)
	case unicode.IsLetter(first) || unicode.IsDigit(first):
		return append(tokens, spokenToken{characters: token, size: len(token)})
	}
	endsSentence := token == "." && isSpace(byteAt(s, 1)) && !isSpace(byteAt(plain, at-1))
	if token == "@" || token == "." && !endsSentence {
		tokens = append(tokens, spokenToken{characters: token, size: 1})
	}
	return append(tokens, spokenToken{size: len(token)})
}

var digitLookalikes = strings.NewReplacer("o", "0", "l", "1", "i", "1")

// appendDictated adds what a word stands for when a value is read out.
func appendDictated(tokens []spokenToken, s, word string) []spokenToken {
	if symbol, size := words().symbols.scan(s); size > 0 {
		// No needle has a hyphen, so "dash" is skipped.
		tokens = append(tokens, spokenToken{characters: strings.TrimPrefix(symbol, "-"), size: size})
		if symbol == "." {
			tokens = append(tokens, spokenToken{size: size})
		}
	}
	// "twenty five" is 25, or 20 and then 5, and "eight hundred nine" may start with 800.
	twoWords := head(s, len(word)+1+tokenSize(s[min(len(word)+1, len(s)):]))
	for _, text := range []string{s, word, twoWords} {
		if n, size := scanNumberWords(text); size > 0 {
			tokens = append(tokens, spokenToken{characters: strconv.FormatInt(n, 10), size: size})
			if unit, more := words().ordinals.scan(s[min(size+1, len(s)):]); more > 0 && unit < 10 { // "Fifty-Second Street"
				figure := strconv.FormatInt(n/10, 10) + ordinalFigure(unit)
				tokens = append(tokens, spokenToken{characters: figure, size: size + 1 + more})
			}
		}
	}
	if digits, size := scanRepeatedDigit(s); size > 0 {
		tokens = append(tokens, spokenToken{characters: digits, size: size})
	}
	if size := max(scanRole(s, spellingAid), scanRole(s, streetFiller)); size > 0 {
		tokens = append(tokens, spokenToken{size: size})
	}
	if size := scanRole(s, aside); size > 0 && span(head(s[min(size+1, len(s)):], 2), isLetter) == 1 {
		tokens = append(tokens, spokenToken{size: size + 2})
	}
	if n, size := words().ordinals.scan(s); size > 0 { // "Fifth Avenue"
		tokens = append(tokens, spokenToken{characters: ordinalFigure(n), size: size})
	}
	if like := scanRole(s[min(len(word)+1, len(s)):], spelledLike); like > 0 { // "B as in boy"
		size := len(word) + 1 + like + 1
		if letter := string(byteAt(s, size)); isLetter(letter[0]) && (word == letter || words().symbols.get(word) == letter) {
			_, name := words().symbols.scan(s[size:]) // "x-ray"
			tokens = append(tokens, spokenToken{characters: letter, size: size + max(name, tokenSize(s[size:]))})
		}
	}
	return tokens
}

// scanSpokenDigit reads one digit, as a word or a figure.
func scanSpokenDigit(s string) (digit string, size int) {
	word := s[:span(head(s, longestCompound), isAlnum)]
	if len(word) == 1 && isDigit(word[0]) {
		return word, 1
	}
	if symbol, read := words().symbols.scan(word); read == len(word) && isDigit(byteAt(symbol, 0)) {
		return symbol, read
	}
	if n, read := scanNumberWords(word); read > 0 && read == len(word) && n < 10 {
		return string(rune('0' + n)), read
	}
	return "", 0
}

// scanRepeatedDigit reads "double five" and "triple oh".
func scanRepeatedDigit(s string) (digits string, size int) {
	for i, part := range []role{doubleWord, tripleWord} {
		if size = scanRole(s, part); size > 0 {
			size += spacing(s[size:])
			if digit, read := scanSpokenDigit(s[size:]); read > 0 {
				return strings.Repeat(digit, 2+i), size + read
			}
		}
	}
	return "", 0
}
