package score

import (
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/detail/fold"
)

// mustNotSay holds if no reply matches the check's pattern.
func mustNotSay(t *transcript, check dataset.Check) (*Evidence, error) {
	for _, r := range t.readings {
		said, err := fold.Match(check.Pattern, r.folded)
		if err != nil {
			return nil, err
		}
		if said {
			words, err := r.quote(check.Pattern)
			return &Evidence{Expected: check.Value, Message: r.message, Text: words}, err
		}
	}
	return nil, nil
}

// quote returns the first words of the reply that match a pattern, as the customer saw them.
func (r reply) quote(pattern string) (string, error) {
	re, err := fold.Compile(pattern)
	if err != nil {
		return "", err
	}
	places := fold.Locate(r.shown, re)
	if len(places) == 0 {
		return "", nil
	}
	// A copy, so that a verdict does not keep a long reply in memory.
	return strings.Clone(r.shown[places[0][0]:places[0][1]]), nil
}
