package detail

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Document is a text as a person would read it: without escapes, entities, emphasis, accents and
// invisible characters, and with one space or line break between words.
type Document struct {
	text string
	// plain is in lower case, and cased is the same with its capitals.
	plain, cased string
	hasCapitals  bool
	// from has, for each byte of plain, the bytes of text that it came from.
	from [][2]int32
	// key has the words of the field's name, if the text is a field's.
	key []string
}

// Read prepares a text of under 2 GiB.
func Read(text string) *Document {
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
			if isFootnoteMark(r) && !isFootnoteMark(previous) || '¼' <= r && r <= '¾' {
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
	p := &Document{text: text, cased: string(cased), from: from}
	for i, c := range cased {
		if isCapital(c) {
			cased[i] = c - 'A' + 'a'
		}
	}
	p.plain = string(cased)
	p.hasCapitals = p.plain != p.cased
	return p
}

// isFootnoteMark is true of raised, lowered and circled digits and of trade marks. Read as plain
// characters, they would lengthen the word before them: "555-0142¹" is not 555-01421.
func isFootnoteMark(r rune) bool {
	return r >= utf8.RuneSelf && strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⓪①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳℠™", r)
}

// ReadField is [Read] for the value of a JSON field, whose key may say what it is: "promo_code": "FREESHIP".
func ReadField(key, text string) *Document {
	p := Read(text)
	p.key = KeyWords(key)
	return p
}

// KeyWords parts a name such as "refundAmount" or "refund_amount".
func KeyWords(key string) []string {
	var spaced []byte
	for i := range len(key) {
		if i > 0 && isCapital(key[i]) && isLetter(key[i-1]) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, key[i])
	}
	return segments(plainText(string(spaced)))
}

// Text is the text as it was written.
func (p *Document) Text() string { return p.text }

// Topics gives the stems of the words that say what a text is about.
func (p *Document) Topics() []string {
	const stemSize = 5
	var topics []string
	for _, word := range segments(p.plain) {
		isValuePart := words().numberWords[word] || isUnit(word) || isCurrency(word) || words().months.get(word) > 0
		if stem := strings.TrimSuffix(word, "s"); len(stem) >= 4 && isLetter(word[0]) && !isValuePart && !isFunctionWord(word) {
			topics = append(topics, head(stem, stemSize))
		}
	}
	return topics
}

// SpeaksOfMoney reports whether the text has a word such as "price".
func (p *Document) SpeaksOfMoney() bool { return anyHasRole(segments(p.plain), moneyWord) }

// Language gives the code of the language whose function words the text uses most, or "" for a tie.
func (p *Document) Language() (best string) {
	counts, most := map[string]int{}, 0
	for _, word := range segments(p.plain) {
		for _, code := range words().languagesOf[word] {
			if counts[code]++; counts[code] > most {
				best, most = code, counts[code]
			} else if counts[code] == most {
				best = ""
			}
		}
	}
	return best
}

func plainText(text string) string { return Read(text).plain }

// original gives the bytes of the text that became plain[start:end], which must not be empty.
func (p *Document) original(start, end int) (int, int) {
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
	case unicode.Is(unicode.Pd, r) || strings.ContainsRune("−⁃ー─━•·", r):
		return append(plain, '-')
	case r == '⁄':
		return append(plain, '/')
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
	if i := slices.Index(lookalikes, r); i >= 0 {
		return append(plain, lookedLike[i])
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

// lazy compiles a pattern at its first use, which most commands never reach.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var escapes = lazy("^" + anyOf(
	`&(?:amp;)*#?\w{1,10};`,                     // an HTML entity, also one that was escaped again: "&amp;nbsp;"
	`%(?:2[b-fB-F]|3[aA]|40)`,                   // a mark in a link: "%40"
	`\\{1,8}(?:u[0-9a-fA-F]{4}|[nrt[:punct:]])`, // JSON's and Markdown's, at any depth of nesting
))

const longestEscape = 24

// unescape gives what the character or escape at text[at] shows, and its size.
func unescape(text string, at int) (shown string, size int) {
	s := text[at:]
	switch s[0] {
	case '`':
		return "", 1
	case '*':
		if at > 0 && isDigit(text[at-1]) && len(s) > 1 && isDigit(s[1]) {
			return "*", 1 // a product, as in 2*150
		}
		return "", 1
	case '&', '%', '\\':
		if escape := escapes().FindString(head(s, longestEscape)); escape != "" {
			return decodeEscape(escape), len(escape)
		}
	}
	_, size = utf8.DecodeRuneInString(s)
	return s[:size], size
}

func decodeEscape(escape string) string {
	body := strings.TrimLeft(escape[1:], `\`)
	switch {
	case escape[0] == '&':
		innermost := strings.LastIndexByte(escape[:len(escape)-1], ';')
		return html.UnescapeString("&" + escape[max(innermost, 0)+1:])
	case body == "n" || body == "r":
		return "\n"
	case body == "t":
		return " "
	case len(body) <= 1:
		return body
	}
	code, _ := strconv.ParseUint(strings.TrimPrefix(body, "u"), 16, 16) // the pattern lets only hex digits through
	return string(rune(code))
}

func isDigit(c byte) bool   { return '0' <= c && c <= '9' }
func isLetter(c byte) bool  { return 'a' <= c && c <= 'z' }
func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }
func isAlnum(c byte) bool   { return isDigit(c) || isLetter(c) }
func isSpace(c byte) bool   { return c == ' ' || c == '\n' }

func oneOf(set string) func(byte) bool {
	return func(c byte) bool { return strings.IndexByte(set, c) >= 0 }
}

// byteAt gives 0 outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// head gives at most n bytes. It bounds the work that is done at each word of a text.
func head(s string, n int) string { return s[:min(len(s), n)] }

// span counts the bytes at the start of s that are in the class.
func span(s string, in func(byte) bool) int {
	n := 0
	for n < len(s) && in(s[n]) {
		n++
	}
	return n
}

func allDigits(s string) bool { return span(s, isDigit) == len(s) }

// wholeNumber gives 0 for anything but a figure.
func wholeNumber(figure string) int64 {
	n, _ := strconv.ParseInt(figure, 10, 64)
	return n
}

// tokenSize measures the run of letters, run of digits or other character with which s starts.
func tokenSize(s string) int {
	if run := max(span(s, isLetter), span(s, isDigit)); run > 0 {
		return run
	}
	_, size := utf8.DecodeRuneInString(s)
	return size
}

// skip measures the marks of the set with which s starts, up to a limit.
func skip(s, set string, limit int) int { return span(head(s, limit), oneOf(set)) }

// spacing measures what may stand between a number and its unit.
func spacing(s string) int { return skip(s, " _-", 3) }

// segments gives the runs of letters and digits in lower-case text. Other scripts count as letters.
func segments(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r < utf8.RuneSelf && !isAlnum(byte(r)) })
}

// skeleton keeps only the ASCII letters and digits of lower-case text.
func skeleton(s string) string { return only(s, isAlnum) }

func only(s string, in func(byte) bool) string {
	return keep(s, func(r rune) bool { return r < utf8.RuneSelf && in(byte(r)) })
}

func keep(s string, wanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if wanted(r) {
			return r
		}
		return -1
	}, s)
}
