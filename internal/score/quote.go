package score

import (
	"iter"
	"strings"

	"example.com/hearsay/internal/detail/fold"
)

// firstQuote returns the first words of the reply that match a pattern, as the customer saw them.
func (r reply) firstQuote(pattern string) (string, error) {
	re, err := fold.Compile(pattern)
	if err != nil {
		return "", err
	}
	for words := range r.quotes(fold.Map(r.shown), re.FindStringSubmatchIndex) {
		// A copy, so that a verdict does not keep a long reply in memory.
		return strings.Clone(words), nil
	}
	return "", nil
}

// quotes yields the words that [fold.Locate] would point at, but searches only as far as it is asked to.
func (r reply) quotes(mapping fold.Mapping, firstMatch func(folded string) []int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := 0; at < len(mapping.Folded); {
			match := firstMatch(mapping.Folded[at:])
			if match == nil {
				return
			}
			start, end := detailOf(match)
			if start < end {
				original := mapping.Original(at+start, at+end)
				if !yield(r.shown[original[0]:original[1]]) {
					return
				}
			}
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
