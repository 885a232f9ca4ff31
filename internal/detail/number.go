package detail

import (
	"strconv"
	"strings"
)

// A decimal is a number whose fraction holds the digits after the point, without trailing zeros.
type decimal struct {
	whole    int64
	fraction string
}

func (d decimal) plain() string {
	if d.fraction == "" {
		return strconv.FormatInt(d.whole, 10)
	}
	return strconv.FormatInt(d.whole, 10) + "." + d.fraction
}

// thousands writes the whole part with a separator between its thousands.
func (d decimal) thousands(separator string) string {
	digits := strconv.FormatInt(d.whole, 10)
	for i := len(digits) - 3; i > 0 && d.whole > 0; i -= 3 {
		digits = digits[:i] + separator + digits[i:]
	}
	return digits
}

func (d decimal) cents() string { return (d.fraction + "00")[:2] }

const mostDigits = 15

func newDecimal(whole, fraction string) decimal {
	return decimal{whole: wholeNumber(whole), fraction: strings.TrimRight(fraction, "0")}
}

// shifted multiplies by a power of ten, which may be negative.
func (d decimal) shifted(places int) decimal {
	padding := strings.Repeat("0", max(places, -places))
	digits := padding + strconv.FormatInt(d.whole, 10)
	point := len(digits) + places
	digits += d.fraction + padding
	return newDecimal(digits[:point], digits[point:])
}

// scanNumber reads a number in figures or words, with a scale that follows it: "1.5k", "2 mil", "half a million".
func scanNumber(s string) (number decimal, size int) {
	if number, size = scanFigure(s); size == 0 {
		number.whole, size = scanNumberWords(s)
		if n, _, read := splitCompound(s, func(rest string) bool { return words().fractions.get(rest) == "5" }); read > 0 {
			number, size = decimal{whole: n, fraction: "5"}, read
		}
	} else if mark := scanRole(s[size:], thousandsMark); mark > 0 && !isDigit(byteAt(s, size+mark)) {
		return number.shifted(3), size + mark
	}
	if fraction, read := scanShare(s); read > size {
		number, size = decimal{fraction: fraction}, read
	} else if size == 0 {
		return number, 0
	} else if fraction, read := scanFractionAfter(s[size:]); read > 0 && number.fraction == "" {
		number.fraction, size = fraction, size+read
		for _, places := range []int{6, 3} { // "two million and a half"
			if scaled := (decimal{whole: number.whole}).shifted(-places); scaled.whole > 0 && scaled.fraction == "" {
				return decimal{whole: scaled.whole, fraction: fraction}.shifted(places), size
			}
		}
	}
	at := size + spacing(s[size:])
	scale, read := scanNumberWords(s[at : at+span(head(s[at:], longestCompound), isLetter)])
	if digits := strconv.FormatInt(scale, 10); scale >= 1e3 && strings.Trim(digits, "0") == "1" && number.whole < 1e6 {
		return number.shifted(len(digits) - 1), at + read
	}
	return number, size
}

// scanShare reads a fraction with the words that tie it to a unit: "half an", "a quarter of a".
func scanShare(s string) (fraction string, size int) {
	if fraction, size = words().fractions.scan(s); size == 0 {
		return "", 0
	}
	for _, part := range []role{streetLink, article} {
		gap := skip(s[size:], " -'", 1)
		if read := scanRole(s[size+gap:], part); read > 0 {
			size += gap + read
		}
	}
	return fraction, size
}

var hundredths = lazy(`^\d\d/100\b`)

// scanFractionAfter reads on from a whole number: " and a half", " and 20/100", " point two five".
func scanFractionAfter(s string) (fraction string, size int) {
	if !oneOf(" -")(byteAt(s, 0)) {
		return "", 0
	}
	if fraction, read := words().fractions.scan(s[1:]); read > 0 && isDigit(s[1]) { // "2 1/2"
		return fraction, 1 + read
	}
	if at := 1 + scanRole(s[1:], joiner) + 1; at > 2 && at < len(s) {
		if cents := hundredths().FindString(head(s[at:], 7)); cents != "" {
			return strings.TrimRight(cents[:2], "0"), at + len(cents)
		}
		if fraction, read := words().fractions.scan(s[at:]); read > 0 {
			return fraction, at + read
		}
	}
	for at := 1 + scanRole(s[1:], decimalWord); at > 1 && byteAt(s, at) == ' ' && len(fraction) < 2; at = size {
		n, read := scanNumberWords(s[at+1:])
		if read == 0 || n >= 100 {
			break
		}
		fraction, size = fraction+strconv.FormatInt(n, 10), at+1+read
	}
	return strings.TrimRight(fraction, "0"), size
}

// splitCompound parts a German word into a number and the rest: "sechsmonatige", "zwölfeinhalb".
func splitCompound(s string, isRest func(string) bool) (n int64, rest string, size int) {
	word := s[:span(head(s, longestCompound), isLetter)]
	if !words().compoundStarts[head(word, compoundStartSize)] {
		return 0, "", 0
	}
	for stem := compoundStartSize; stem < len(word); stem++ {
		if isRest(word[stem:]) {
			if n, read := scanNumberWords(word[:stem]); read == stem {
				return n, word[stem:], len(word)
			}
		}
	}
	return 0, "", 0
}

// scanFigure reads 1,250.50 as well as 1.250,50, 1 250,50, 1'250.50 and 1,25,000.
// A mark before just three digits parts thousands, so 1.250 is not one and a quarter.
func scanFigure(s string) (number decimal, size int) {
	s = head(s, 3*mostDigits)
	size = span(s, isDigit)
	if size == 0 && (byteAt(s, 0) != '.' || !isDigit(byteAt(s, 1))) {
		return decimal{}, 0
	}
	mark := byteAt(s, size)
	// Thousands are parted only after one to three digits, of which the first is not 0.
	grouped := 0 < size && size <= 3 && s[0] != '0' && oneOf(",. '")(mark)
	for grouped && byteAt(s, size) == mark {
		digits := span(s[size+1:], isDigit)
		isIndianGroup := digits == 2 && mark == ',' && byteAt(s, size+3) == ',' && span(s[size+4:], isDigit) == 3
		if digits != 3 && !isIndianGroup {
			break
		}
		size += 1 + digits
	}
	whole := only(s[:size], isDigit)
	if len(whole) > mostDigits {
		return decimal{}, 0
	}
	if point := byteAt(s, size); point == '.' || point == ',' || point == '\'' { // Spanish has 1'25
		digits := span(s[size+1:], isDigit)
		if 0 < digits && digits <= 8 && (point == '.' || digits <= 2) {
			return newDecimal(whole, s[size+1:size+1+digits]), size + 1 + digits
		}
	}
	return newDecimal(whole, ""), size
}

// scanRangeStart reads the 3 of "3-5 days", and also gives the quantity that ends the range.
func scanRangeStart(at cursor, scanEnd scanner) (start decimal, end Detail, size int) {
	at.end = len(at.plain)
	start, size = scanNumber(at.rest())
	link := scanRangeLink(at.rest()[size:])
	if size == 0 || link == 0 || size+link == len(at.rest()) || at.continuesFigure() || oneOf("-/#")(at.before()) {
		return start, end, 0
	}
	at.at += size + link
	if end, read := scanEnd(at); read > 0 && start.whole < end.Number && end.Number <= 5*start.whole {
		return start, end, size
	}
	return start, end, 0
}

// continuesFigure reports whether the cursor is inside a figure or a time: the 50 of 12.50 or 10:50.
func (c cursor) continuesFigure() bool {
	return isDigit(c.plain[c.at]) && oneOf(".,:'")(c.before()) && isDigit(byteAt(c.plain, c.at-2))
}

// A numeralSystem is how one language says numbers.
type numeralSystem struct {
	numbers lexicon[int64]
	joiners lexicon[bool]
	// compounds and twenties are as in the language's file.
	compounds, twenties bool
}

const (
	compoundStartSize = 3
	longestCompound   = 80
	longestPart       = 10
)

func (v *vocabulary) addNumerals(l *language) {
	c := &numeralSystem{compounds: l.Compounds, twenties: l.Twenties}
	c.joiners.add(true, l.Words[joiner]...)
	for n, names := range l.Numbers {
		c.numbers.add(n, v.markSignificant(names)...)
		for _, name := range names {
			first := segments(plainText(name))[0]
			v.numberWords[first] = true
			if l.Compounds {
				v.compoundStarts[head(first, compoundStartSize)] = true
			}
		}
	}
	v.numerals = append(v.numerals, c)
}

// scanNumberWords reads a whole number in words, in the language that reads the most of s.
func scanNumberWords(s string) (n int64, size int) {
	v := words()
	word := s[:span(head(s, longestCompound), isLetter)]
	if !v.numberWords[word] && !v.compoundStarts[head(word, compoundStartSize)] {
		return 0, 0
	}
	for _, c := range v.numerals {
		value, read := c.scan(s)
		if c.compounds && read < len(word) {
			value, read = c.scanCompound(word)
		}
		if read > size {
			n, size = value, read
		}
	}
	return n, size
}

// scanCompound reads a word such as "dreihundertfünfundsechzig", whole or not at all.
func (c *numeralSystem) scanCompound(word string) (n int64, size int) {
	var parts []string
	for rest := word; rest != ""; {
		end := min(len(rest), longestPart)
		for end > 0 && !c.numbers[rest[:end]].whole && !c.joiners[rest[:end]].whole {
			end--
		}
		if end == 0 {
			return 0, 0
		}
		parts = append(parts, rest[:end])
		rest = rest[end:]
	}
	spaced := strings.Join(parts, " ")
	n, size = c.scan(spaced)
	if size < len(spaced) {
		return 0, 0
	}
	return n, len(word)
}

// A partialNumber is a number while its words are being read.
type partialNumber struct {
	total, group int64 // in "two thousand five hundred", 2000 and 500
	room         int64 // the next word must be less than this
	scale        int64 // the last of thousand and million
}

// scan reads number words for as long as they add up to one number.
func (c *numeralSystem) scan(s string) (n int64, size int) {
	t := partialNumber{room: 1000, scale: 1e9}
	joined := false // the last word was a joiner, such as "and"
	for at := 0; at < len(s); {
		word, read := c.numbers.scan(s[at:])
		counted := read > 0 && c.count(&t, word, joined)
		switch {
		case read > 0 && word == 0 && at == 0:
			return 0, read
		case counted:
			joined = false
			size = at + read
		case read > 0 || joined || at == 0:
			return t.total + t.group, size
		default:
			joined, read = c.joiners.scan(s[at:])
		}
		at += read
		if word >= 1000 && strings.HasPrefix(s[at:], ", ") {
			at++
		}
		if read == 0 || byteAt(s, at) != ' ' && byteAt(s, at) != '-' {
			break
		}
		at++
	}
	return t.total + t.group, size
}

// count adds a word to the partialNumber, unless it must start another number.
func (c *numeralSystem) count(t *partialNumber, word int64, joined bool) bool {
	units := t.group % 100
	switch {
	case word >= 1000 && word < t.scale: // five "thousand"
		*t = partialNumber{total: t.total + max(t.group, 1)*word, room: 1000, scale: word}
	case word == 100 && 0 < t.group && t.group < 100 && !joined: // five "hundred"
		t.group *= 100
		t.room = 100
	case c.compounds && joined && 0 < units && units < 10 && 20 <= word && word < 100: // fünf und "sechzig"
		t.group += word
		t.room = 0
	case 0 < word && word < t.room: // twenty "five"
		t.group += word
		t.room = c.roomAfter(word)
	default:
		return false
	}
	return true
}

// roomAfter bounds the next word. It is 20 after 60 in French, which goes on to "soixante-dix-neuf".
func (c *numeralSystem) roomAfter(word int64) int64 {
	switch {
	case word >= 100:
		return 100
	case c.twenties && (word == 60 || word == 80):
		return 20
	case word >= 20 && word%10 == 0:
		return 10
	}
	return 0
}
