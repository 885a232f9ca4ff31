package detail

import "strings"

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

// looseWords lets "one hundred five" be "a hundred and five", and "twenty five" be "twenty-five".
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
	// This keeps 15 from matching in "115", "0.15", "1,15" and "10:15".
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

// words is a pattern, or "" if the number is not one that people spell out.
func (d decimal) words() string {
	if d.fraction != "" {
		return ""
	}
	return wordsPattern(d.whole)
}
