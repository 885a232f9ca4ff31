// Package fold brings text to the form over which checks' patterns are written.
// Other harnesses port it, so docs/format.md states it in full and it must not drift.
package fold

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Text applies NFKC, drops invisible characters, lowers A to Z, turns hyphen-like dashes
// into "-" and each run of white space and em dashes into one space, and leaves exactly
// one space at each end.
func Text(s string) string {
	return string(closed(appendFolded(opened(len(s)), norm.NFKC.String(s))))
}

// Argument folds a tool argument: a string as it is, a number in its shortest plain decimal
// form, true and false as words. Anything else is not ok, and matches no pattern.
func Argument(raw json.RawMessage) (folded string, ok bool) {
	if len(raw) > 1 && raw[0] == '"' && bytes.IndexAny(raw[1:], `"\`) == len(raw)-2 { // as most are, with no escape
		return Text(string(raw[1 : len(raw)-1])), true
	}
	var value any
	if json.Unmarshal(bytes.TrimSpace(raw), &value) != nil {
		return "", false
	}
	switch value := value.(type) {
	case string:
		return Text(value), true
	case bool:
		return Text(strconv.FormatBool(value)), true
	case float64:
		if value == 0 {
			return Text("0"), true // never "-0"
		}
		return Text(strconv.FormatFloat(value, 'f', -1, 64)), true
	}
	return "", false
}

// opened starts folded text, with the space at its front.
func opened(size int) []byte { return append(make([]byte, 0, size+2), ' ') }

// closed adds the space at the end of folded text.
func closed(folded []byte) []byte {
	if len(folded) == 1 || folded[len(folded)-1] != ' ' {
		return append(folded, ' ')
	}
	return folded
}

// appendFolded takes text that is already in NFKC.
func appendFolded(folded []byte, text string) []byte {
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
			folded = appendASCII(folded, byte(r))
		case isSpace(r):
			folded = appendASCII(folded, ' ')
		case isHyphen(r):
			folded = append(folded, '-')
		case !isInvisible(r):
			folded = utf8.AppendRune(folded, r)
		}
	}
	return folded
}

func appendASCII(folded []byte, c byte) []byte {
	switch {
	case 'A' <= c && c <= 'Z':
		return append(folded, c+'a'-'A')
	case c != ' ' && (c < '\t' || c > '\r'):
		return append(folded, c)
	case folded[len(folded)-1] != ' ':
		return append(folded, ' ')
	}
	return folded
}

// The lists are explicit because languages disagree on what white space is. They leave
// out what NFKC has already replaced, such as the no-break space.

func isSpace(r rune) bool {
	return r == 0x85 || r == 0x1680 || r == 0x2014 || r == 0x2015 || r == 0x2028 || r == 0x2029
}

func isHyphen(r rune) bool {
	return 0x2010 <= r && r <= 0x2013 || r == 0x2043 || r == 0x2212
}

func isInvisible(r rune) bool {
	switch r {
	case 0xAD, 0x34F, 0x61C, 0x180E, 0xFEFF:
		return true
	}
	return 0x200B <= r && r <= 0x200F || 0x202A <= r && r <= 0x202E ||
		0x2060 <= r && r <= 0x206F || 0xFE00 <= r && r <= 0xFE0F
}

// A Mapping is folded text that knows where each of its bytes came from.
type Mapping struct {
	Folded string
	// from has, for each byte of Folded, the start and end of the bytes that it came from.
	from [][2]int32
}

// Map folds a text of under 2 GiB as Text does.
func Map(text string) Mapping {
	folded := opened(len(text))
	from := make([][2]int32, 1, len(text)+2)
	for start, end := 0, 0; start < len(text); start = end {
		end = start + 1
		if text[start] < utf8.RuneSelf && (end == len(text) || text[end] < utf8.RuneSelf) {
			folded = appendASCII(folded, text[start])
		} else {
			end = start + norm.NFKC.NextBoundaryInString(text[start:], true)
			folded = appendFolded(folded, norm.NFKC.String(text[start:end]))
		}
		for len(from) < len(folded) {
			from = append(from, [2]int32{int32(start), int32(end)})
		}
	}
	from = append(from, [2]int32{int32(len(text)), int32(len(text))}) // for the closing space
	return Mapping{Folded: string(closed(folded)), from: from}
}

// Original gives the bytes of the original text that became Folded[start:end], which must not be empty.
func (m Mapping) Original(start, end int) [2]int {
	return [2]int{int(m.from[start][0]), int(m.from[end-1][1])}
}
