package detail

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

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
	first := byteAt(s, 0)
	switch {
	case isLetter(first):
		return span(s, isLetter)
	case isDigit(first):
		return span(s, isDigit)
	}
	_, size := utf8.DecodeRuneInString(s)
	return size
}

// oneSpace gives 1 if s starts with a space, and 0 if not.
func oneSpace(s string) int { return span(head(s, 1), oneOf(" ")) }

// spacing measures what may stand between a number and its unit.
func spacing(s string) int { return span(head(s, 3), oneOf(" _-")) }

// segments gives the runs of letters and digits in lower-case text. Other scripts count as letters.
func segments(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r < utf8.RuneSelf && !isAlnum(byte(r)) })
}

// skeleton keeps only the ASCII letters and digits of lower-case text.
func skeleton(s string) string { return only(s, isAlnum) }

func only(s string, in func(byte) bool) string {
	kept := make([]byte, 0, len(s))
	for i := range len(s) {
		if in(s[i]) {
			kept = append(kept, s[i])
		}
	}
	return string(kept)
}
