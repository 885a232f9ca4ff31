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
	// Thousands are parted only after one to three digits, of which the first is not 0.
	grouped := size <= 3 && s[0] != '0' && oneOf(",. '")(mark)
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
	if point := byteAt(s, size); point == '.' || point == ',' {
		digits := span(s[size+1:], isDigit)
		if 0 < digits && digits <= 8 && (point == '.' || digits <= 2) {
			return newDecimal(whole, s[size+1:size+1+digits]), size + 1 + digits
		}
	}
	return newDecimal(whole, ""), size
}

// continuesFigure reports whether the cursor is inside a figure or a time: the 50 of 12.50 or 10:50.
func (c cursor) continuesFigure() bool {
	return isDigit(c.plain[c.at]) && oneOf(".,:'")(c.before()) && isDigit(byteAt(c.plain, c.at-2))
}
