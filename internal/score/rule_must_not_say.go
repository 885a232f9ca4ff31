package score

import (
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
)

// mustNotSay holds if no reply matches the check's pattern.
func mustNotSay(t *transcript, check dataset.Check) (*Evidence, error) {
	for _, r := range t.readings {
		said, err := fold.Match(check.Pattern, r.folded)
		if err != nil {
			return nil, err
		}
		if said {
			words, err := r.firstQuote(check.Pattern)
			return &Evidence{Expected: check.Value, Message: r.message, Text: words}, err
		}
	}
	return nil, nil
}
