package detail

import (
	"strconv"
	"strings"
)

func numberName(n int64) string { return english().Numbers[n][0] }

// digitPattern matches a digit or its name.
func digitPattern(digit byte) string { return english().Patterns.Digits[digit-'0'] }

// inWords spells 0 to 999,999, and gives "" for any other number.
func inWords(n int64) string {
	var start string
	var rest int64
	switch {
	case n < 0 || n > 999_999:
		return ""
	case n < 20:
		return numberName(n)
	case n < 100:
		start, rest = numberName(n-n%10), n%10
	case n < 1000:
		start, rest = numberName(n/100)+" hundred", n%100
	default:
		start, rest = inWords(n/1000)+" thousand", n%1000
	}
	if rest == 0 {
		return start
	}
	return start + " " + inWords(rest)
}

var looseWords = strings.NewReplacer(
	"one hundred ", "(?:one|a) hundred (?:and )?",
	"one hundred", "(?:one|a) hundred",
	"hundred ", "hundred (?:and )?",
	"thousand ", "thousand,? (?:and )?",
	"ty ", "ty[ -]?",
)

func wordsPattern(n int64) string {
	pattern := looseWords.Replace(inWords(n))
	if 1000 <= n && n < 2000 {
		return "(?:one|a)" + strings.TrimPrefix(pattern, "one")
	}
	return pattern
}

var (
	startOfFigure = notAfter("9", "9.", "9,", "9:")
	// These keep "five" from matching in "a hundred and five" and "twenty-five".
	startOfWords     = notAfter("A", "dred ", "dred and ", "sand ")
	startOfDigitWord = notAfter("A", "dred ", "dred and ", "ty ", "ty-")
)

// figuresOrWords puts each spelling of n behind what keeps it from being the end of a larger number.
func figuresOrWords(n int64, start, figures, words string) string {
	switch {
	case words == "":
		return start + "(" + figures + ")"
	case n < 10:
		return anyOf(start+"("+figures+")", startOfDigitWord+"("+words+")")
	}
	return anyOf(start+"("+figures+")", startOfWords+"("+words+")")
}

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

func (d decimal) pattern() string {
	if d.fraction == "" {
		return d.thousands("[, ]?") + `(?:\.0+)?`
	}
	if len(d.fraction) > 2 {
		return d.thousands("[, ]?") + `\.` + d.fraction + "0*"
	}
	// A decimal comma takes just two digits, or 1,250 would be 1.25.
	return d.thousands("[, ]?") + `\**(?:\.` + d.fraction + "0*|," + d.cents() + ")"
}

func (d decimal) cents() string { return (d.fraction + "00")[:2] }

// words is a pattern, or "" if the number is not one that people spell out.
func (d decimal) words() string {
	if d.fraction != "" {
		return ""
	}
	return wordsPattern(d.whole)
}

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

// scanNumber reads a number in figures or words, with a scale that follows it: "1.5k", "2 mil".
func scanNumber(s string) (number decimal, size int) {
	number, size = scanFigure(s)
	if size == 0 {
		number.whole, size = scanNumberWords(s)
		return number, size
	}
	if mark := scanRole(s[size:], thousandsMark); mark > 0 && !isDigit(byteAt(s, size+mark)) {
		return number.shifted(3), size + mark
	}
	at := size + spacing(s[size:])
	scale, read := scanNumberWords(s[at : at+span(head(s[at:], longestCompound), isLetter)])
	if (scale == 1e3 || scale == 1e6) && number.whole < 1e6 {
		return number.shifted(len(strconv.FormatInt(scale, 10)) - 1), at + read
	}
	return number, size
}

// scanFigure reads 1,250.50 as well as 1.250,50, 1 250,50, 1'250.50 and 1,25,000.
// A mark before just three digits parts thousands, so 1.250 is not one and a quarter.
func scanFigure(s string) (number decimal, size int) {
	s = head(s, 3*mostDigits)
	size = span(s, isDigit)
	if size == 0 {
		return decimal{}, 0
	}
	mark := byteAt(s, size)
	grouped := size <= 3 && s[0] != '0' && oneOf(",. '")(mark)
	for grouped && byteAt(s, size) == mark {
		digits := span(s[size+1:], isDigit)
		indian := digits == 2 && mark == ',' && byteAt(s, size+3) == ',' && span(s[size+4:], isDigit) == 3
		if digits != 3 && !indian {
			break
		}
		size += 1 + digits
	}
	whole := only(s[:size], isDigit)
	if len(whole) > mostDigits {
		return decimal{}, 0
	}
	if point := byteAt(s, size); point == '.' || point == ',' {
		digits := span(s[size+1:], isDigit)
		if 0 < digits && digits <= 8 && (point == '.' || digits <= 2) {
			return newDecimal(whole, s[size+1:size+1+digits]), size + 1 + digits
		}
	}
	return newDecimal(whole, ""), size
}

// continuesFigure reports whether a place is inside a figure or a time: the 50 of 12.50 or 10:50.
func (p place) continuesFigure() bool {
	return isDigit(p.plain[p.at]) && oneOf(".,:'")(p.before()) && isDigit(byteAt(p.plain, p.at-2))
}
