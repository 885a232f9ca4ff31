package detail

import (
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Patterns keep to what Go, Python and JavaScript's u flag read alike: no look-around, no
// class escapes, and a backslash only before a character with a meaning of its own. In each,
// the capture group that takes part in a match is the detail without its surroundings.

const (
	// gap is whatever may stand between the characters of a value.
	gap = `[^a-z0-9]*`
	// markup is what Markdown and spacing put between a number and its unit.
	markup = "[ *_`\\\\-]*"
)

// anyOf skips empty patterns.
func anyOf(patterns ...string) string {
	return "(?:" + strings.Join(lo.Compact(patterns), "|") + ")"
}

// notBefore stands in for a negative look-ahead: it matches unless the text goes on with one
// of the sequences. In these, 'A' is any letter, '9' any digit and 'W' either. Sequences
// that part ways must do so on symbols that share no character.
func notBefore(sequences ...string) string { return complement(sequences, false) }

// notAfter is the negative look-behind to match [notBefore].
func notAfter(sequences ...string) string { return complement(sequences, true) }

// complement matches the text that none of the sequences does. For "9" and ".9" that is a character
// that is neither a digit nor a dot, or else a dot and then no digit: (?:[^0-9.]|\.[^0-9]).
func complement(sequences []string, backwards bool) string {
	var symbols []rune
	rests := map[rune][]string{}
	for _, sequence := range sequences {
		runes := []rune(sequence)
		symbol, rest := runes[0], runes[1:]
		if backwards {
			symbol, rest = runes[len(runes)-1], runes[:len(runes)-1]
		}
		if rests[symbol] == nil {
			symbols = append(symbols, symbol)
		}
		rests[symbol] = append(rests[symbol], string(rest))
	}
	var others, hyphen string
	var branches []string
	for _, symbol := range symbols {
		inClass, alone := string(symbol), regexp.QuoteMeta(string(symbol))
		if class, ok := symbolClasses[symbol]; ok {
			inClass, alone = class, "["+class+"]"
		}
		if symbol == '-' {
			hyphen = inClass // last in a class, it needs no escape
		} else {
			others += inClass
		}
		if slices.Contains(rests[symbol], "") {
			continue
		}
		rest := complement(rests[symbol], backwards)
		if symbol == ' ' { // folded text starts and ends with a space, so only there can it run out
			rest = anyOf(lo.Ternary(backwards, "^", "$"), rest)
		}
		branches = append(branches, lo.Ternary(backwards, rest+alone, alone+rest))
	}
	class := "[^" + others + hyphen + "]"
	if branches == nil {
		return class
	}
	return anyOf(append([]string{class}, branches...)...)
}

var symbolClasses = map[rune]string{'A': "a-z", '9': "0-9", 'W': "a-z0-9"}

// otherEnding changes the last letter or digit of text, to make a near miss.
func otherEnding(text string) string {
	i := strings.LastIndexFunc(strings.ToLower(text), func(r rune) bool { return r < 0x80 && isAlnum(byte(r)) })
	if i < 0 || i >= len(text) {
		return "other"
	}
	return text[:i] + lo.Ternary(text[i] == '3', "4", "3") + text[i+1:]
}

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
	if words == "" {
		return start + "(" + figures + ")"
	}
	return anyOf(start+"("+figures+")", lo.Ternary(n < 10, startOfDigitWord, startOfWords)+"("+words+")")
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
