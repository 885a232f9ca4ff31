package score

import (
	"strings"

	"example.com/hearsay/internal/fold"
)

// firstQuote returns the first words of the reply that match a pattern, as the customer saw them.
func (r reply) firstQuote(pattern string) (string, error) {
	re, err := fold.Compile(pattern)
	if err != nil {
		return "", err
	}
	for place := range fold.Map(r.shown).Places(re.FindStringSubmatchIndex) {
		// A copy, so that a verdict does not keep a long reply in memory.
		return strings.Clone(r.shown[place[0]:place[1]]), nil
	}
	return "", nil
}
