package detail

import (
	"slices"
	"strconv"
	"strings"
)

var (
	smallWords = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve
		thirteen fourteen fifteen sixteen seventeen eighteen nineteen`)
	tensWords = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	// digitPatterns match a digit or its name.
	digitPatterns = [10]string{"(?:0|oh?|zero|nought)", "(?:1|one)", "(?:2|two)", "(?:3|three)", "(?:4|four)",
		"(?:5|five)", "(?:6|six)", "(?:7|seven)", "(?:8|eight)", "(?:9|nine)"}
)

// inWords spells 0 to 999,999, and gives "" for any other number.
func inWords(n int64) string {
	var head string
	var rest int64
	switch {
	case n < 0 || n > 999_999:
		return ""
	case n < 20:
		return smallWords[n]
	case n < 100:
		head, rest = tensWords[n/10-2], n%10
	case n < 1000:
		head, rest = smallWords[n/100]+" hundred", n%100
	default:
		head, rest = inWords(n/1000)+" thousand", n%1000
	}
	if rest == 0 {
		return head
	}
	return head + " " + inWords(rest)
}

var looseWords = strings.NewReplacer("one hundred ", "(?:one|a) hundred (?:and )?", "one hundred", "(?:one|a) hundred",
	"hundred ", "hundred (?:and )?", "thousand ", "thousand,? (?:and )?", "ty ", "ty[ -]?")

func wordsPattern(n int64) string {
	pattern := looseWords.Replace(inWords(n))
	if 1000 <= n && n < 2000 {
		return "(?:one|a)" + strings.TrimPrefix(pattern, "one")
	}
	return pattern
}

var (
	startOfFigure    = notAfter("9", "9.", "9,", "9:")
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

// holdsNumber is false only if the passage has n neither in figures nor in words.
func (p *Passage) holdsNumber(n int64) bool {
	if strings.Contains(p.skeleton, strconv.FormatInt(n, 10)) {
		return true
	}
	words := inWords(n)
	return words != "" && strings.Contains(p.skeleton, words[strings.LastIndexByte(words, ' ')+1:])
}

// holdsDigits is false only if the passage has the digits neither in a row nor with some as words.
func (p *Passage) holdsDigits(digits string) bool {
	return strings.Contains(p.skeleton, digits) || strings.Contains(p.spokenDigits(), digits)
}

// scanNumber reads a number in figures, or in words below a thousand, from the start of folded text.
func scanNumber(s string) (number decimal, size int) {
	size = span(s, isDigit)
	if size == 0 {
		number.whole, size = scanWords(s)
		return number, size
	}
	for size < 16 && strings.HasPrefix(s[size:], ",") && span(s[size+1:], isDigit) == 3 {
		size += 4
	}
	if size > 15 {
		return decimal{}, 0
	}
	number.whole, _ = strconv.ParseInt(strings.ReplaceAll(s[:size], ",", ""), 10, 64) // at most 15 digits
	if size < len(s) && (s[size] == '.' || s[size] == ',') {
		if n := span(s[size+1:], isDigit); 0 < n && n <= 8 && (s[size] == '.' || n == 2) {
			number.fraction = strings.TrimRight(s[size+1:size+1+n], "0")
			size += 1 + n
		}
	}
	return number, size
}

func scanWords(s string) (n int64, size int) {
	room := int64(100) // what is still to come must be less than this
	for at := 0; at < len(s); {
		word := s[at : at+span(s[at:], isAlnum)]
		small, tens := int64(slices.Index(smallWords, word)), int64(slices.Index(tensWords, word))
		switch {
		case small > 0 && small < room:
			n, room = n+small, 0
		case tens >= 0 && room == 100:
			n, room = n+20+10*tens, 10
		case word == "hundred" && 0 < n && n < 10:
			n, room = n*100, 100
		case word == "and" && n >= 100 && room == 100 && at == size+1:
			at += len("and ")
			continue
		default:
			return n, size
		}
		size = at + len(word)
		if size == len(s) || s[size] != ' ' && s[size] != '-' {
			break
		}
		at = size + 1
	}
	return n, size
}

// scanUnit reads one of the units, after any markup, and gives it with the bytes read.
func scanUnit(s string, units ...string) (unit string, size int) {
	at := span(s[:min(len(s), 6)], func(c byte) bool { return strings.IndexByte(" *_`\\-", c) >= 0 })
	for _, unit := range units {
		rest, ok := strings.CutPrefix(s[at:], unit)
		if ok && (rest == "" || !isLetter(unit[0]) || !isAlnum(rest[0])) {
			return unit, at + len(unit)
		}
	}
	return "", 0
}
