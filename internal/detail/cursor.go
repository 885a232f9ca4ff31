package detail

import (
	"strings"
	"unicode/utf8"
)

// A cursor stands at the start of a word in a passage's plain text. A scanner may read up to end.
type cursor struct {
	*Passage
	at, end int
}

// rest gives the plain text that the scanner may read.
func (c cursor) rest() string { return c.plain[c.at:c.end] }

// written gives the next size bytes with their capitals.
func (c cursor) written(size int) string { return c.cased[c.at:min(c.at+size, c.end)] }

// restWritten is rest with its capitals.
func (c cursor) restWritten() string { return c.cased[c.at:c.end] }

// isSetOff reports whether the cursor opens a quotation or an emphasis.
func (c cursor) isSetOff() bool {
	start, _ := c.original(c.at, c.at+1)
	last, _ := utf8.DecodeLastRuneInString(c.text[:start])
	return strings.ContainsRune("\"'`*“„«‘", last)
}

// before gives the byte before the cursor, or 0.
func (c cursor) before() byte { return byteAt(c.plain, c.at-1) }

// wordBefore gives the word before the cursor. It skips a linking word, as in "the code is" and "set the PIN to".
// At the start of a field, it is the last word of the key.
func (c cursor) wordBefore() string {
	const reach = 32
	before := segments(c.plain[max(c.at-reach, 0):c.at])
	if len(before) == 0 && c.at < reach {
		before = c.key
	}
	n := len(before)
	switch {
	case n > 1 && hasRole(before[n-1], linkWord):
		return before[n-2]
	case n > 0:
		return before[n-1]
	}
	return ""
}
