package fold

import (
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Mapping is folded text that knows where each of its bytes came from.
type Mapping struct {
	Folded string
	from   [][2]int32
}

// Map folds a text of under 2 GiB as Text does.
func Map(text string) Mapping {
	folded, from := opened(len(text)), make([][2]int32, 1, len(text)+2)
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
	return Mapping{string(closed(folded)), append(from, [2]int32{int32(len(text)), int32(len(text))})}
}

// Original gives the bytes of the original text that became Folded[start:end], which must not be empty.
func (m Mapping) Original(start, end int) [2]int {
	return [2]int{int(m.from[start][0]), int(m.from[end-1][1])}
}

// Locate gives the byte ranges of text that the pattern's first group, or without one its
// whole match, covers in the folded text.
func Locate(text string, re *regexp.Regexp) [][2]int {
	mapping := Map(text)
	var places [][2]int
	for at := 0; at < len(mapping.Folded); {
		match := re.FindStringSubmatchIndex(mapping.Folded[at:])
		if match == nil {
			break
		}
		if len(match) > 2 && match[2] >= 0 {
			match = match[2:]
		}
		if match[0] < match[1] {
			places = append(places, mapping.Original(at+match[0], at+match[1]))
		}
		// Going on from the group's end lets two details share the space between them.
		at += max(match[1], 1)
	}
	return places
}
