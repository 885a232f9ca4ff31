package fold

import (
	"iter"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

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
			folded = appendFolded(folded, text[start:end])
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

// Locate gives the byte ranges of text that the pattern covers in the folded text: of each
// match, the first capture group that took part in it, or without one the whole.
func Locate(text string, re *Pattern) [][2]int {
	return slices.Collect(Map(text).Places(re.FindStringSubmatchIndex))
}

// Places yields what [Locate] gives, and searches only as far as it is asked to.
// FirstMatch works as a regular expression's FindStringSubmatchIndex does.
func (m Mapping) Places(firstMatch func(folded string) []int) iter.Seq[[2]int] {
	return func(yield func([2]int) bool) {
		for at := 0; at < len(m.Folded); {
			match := firstMatch(m.Folded[at:])
			if match == nil {
				return
			}
			start, end := detailOf(match)
			if start < end && !yield(m.Original(at+start, at+end)) {
				return
			}
			// Going on from the group's end lets two details share the space between them.
			at += max(end, 1)
		}
	}
}

// detailOf returns the first capture group that took part in a match, or else the whole.
func detailOf(match []int) (start, end int) {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return match[i], match[i+1]
		}
	}
	return match[0], match[1]
}
