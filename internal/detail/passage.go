package detail

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Passage is a text as a person would read it: without escapes, entities, emphasis, accents and
// invisible characters, and with one space or line break between words.
type Passage struct {
	text string
	// plain is in lower case, and cased is the same with its capitals.
	plain, cased string
	// from has, for each byte of plain, the bytes of text that it came from.
	from [][2]int32
	// key has the words of the field's name, if the text is a field's.
	key []string
}

// Read prepares a text of under 2 GiB.
func Read(text string) *Passage {
	cased := make([]byte, 0, len(text))
	from := make([][2]int32, 0, len(text))
	var previous rune
	for start := 0; start < len(text); {
		if c := text[start]; isAlnum(c) || isCapital(c) { // the usual case, for speed
			previous = rune(c)
			cased = append(cased, c)
			from = append(from, [2]int32{int32(start), int32(start + 1)})
			start++
			continue
		}
		shown, size := unescape(text, start)
		for _, r := range shown {
			if isFootnoteMark(r) && !isFootnoteMark(previous) {
				cased = appendSpace(cased, false)
			}
			previous = r
			cased = appendPlain(cased, r)
		}
		for len(from) < len(cased) {
			from = append(from, [2]int32{int32(start), int32(start + size)})
		}
		start += size
	}
	p := &Passage{text: text, cased: string(cased), from: from}
	for i, c := range cased {
		if isCapital(c) {
			cased[i] = c - 'A' + 'a'
		}
	}
	p.plain = string(cased)
	return p
}

// isFootnoteMark is true of raised, lowered and circled digits and of trade marks. Read as plain
// characters, they would lengthen the word before them: "555-0142¹" is not 555-01421.
func isFootnoteMark(r rune) bool {
	return r >= utf8.RuneSelf && strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⓪①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳℠™", r)
}

// ReadField is [Read] for the value of a JSON field, whose key may say what it is: "promo_code": "FREESHIP".
func ReadField(key, text string) *Passage {
	p := Read(text)
	p.key = keyWords(key)
	return p
}

// keyWords parts a name such as "refundAmount" or "refund_amount".
func keyWords(key string) []string {
	var spaced []byte
	for i := range len(key) {
		if i > 0 && isCapital(key[i]) && isLetter(key[i-1]) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, key[i])
	}
	return segments(plainText(string(spaced)))
}

func plainText(text string) string { return Read(text).plain }

// original gives the bytes of the text that became plain[start:end], which must not be empty.
func (p *Passage) original(start, end int) (int, int) {
	return int(p.from[start][0]), int(p.from[end-1][1])
}

// Letters of other scripts that pass for Latin ones, and the Latin ones in the same order.
var (
	lookalikes = []rune("АВЕКМНОРСТУХІЈЅаеорсухіјѕΑΒΕΖΗΙΚΜΝΟΡΤΥΧον’‘")
	lookedLike = "ABEKMHOPCTYXIJSaeopcyxijsABEZHIKMNOPTYXov''"
)

func appendPlain(plain []byte, r rune) []byte {
	switch {
	case ' ' < r && r < utf8.RuneSelf:
		return append(plain, byte(r))
	case unicode.IsSpace(r) || r == '—':
		return appendSpace(plain, r == '\n')
	case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Mn, unicode.Me):
		return plain
	case unicode.Is(unicode.Pd, r) || r == '−' || r == '⁃':
		return append(plain, '-')
	case r == 'ß':
		return append(plain, "ss"...)
	case unicode.IsDigit(r):
		return append(plain, digitOf(r))
	}
	if parts := norm.NFKD.String(string(r)); parts != string(r) {
		for _, part := range parts {
			plain = appendPlain(plain, part)
		}
		return plain
	}
	for i, lookalike := range lookalikes {
		if r == lookalike {
			return append(plain, lookedLike[i])
		}
	}
	return utf8.AppendRune(plain, unicode.ToLower(r))
}

// appendSpace keeps one byte for a run of white space: a line break, if the run has one.
func appendSpace(plain []byte, lineBreak bool) []byte {
	if len(plain) == 0 || !isSpace(plain[len(plain)-1]) {
		plain = append(plain, ' ')
	}
	if lineBreak {
		plain[len(plain)-1] = '\n'
	}
	return plain
}

// digitOf relies on Unicode's rule that each script's digits stand in a row, from 0 to 9.
func digitOf(r rune) byte {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + byte((r-zero)%10)
}
