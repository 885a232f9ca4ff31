package score

import (
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
)

// mustSay holds if any reply matches the check's pattern.
func mustSay(t *transcript, check dataset.Check) (*Evidence, error) {
	for _, r := range t.readings {
		said, err := fold.Match(check.Pattern, r.folded)
		if said || err != nil {
			return nil, err
		}
	}
	return &Evidence{Expected: check.Value, Message: absent}, nil
}
