package score

import (
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
)

// Followup returns what the customer says next. Messages is the chat so far as
// the customer saw it, ending in the agent's reply. If ok is false, the chat is over.
func Followup(c *dataset.Case, messages []chat.Message) (next dataset.Followup, ok bool) {
	if len(c.Followups) == 0 {
		return dataset.Followup{}, false
	}
	seen := newTranscript(c, messages, nil)
	if seen.unfinished() != "" {
		return dataset.Followup{}, false
	}
	// Going through the earlier turns again tells which entries they used up.
	unused := slices.Clone(c.Followups)
	for _, r := range seen.replies {
		if !seen.endsTurn(r) {
			continue
		}
		i := slices.IndexFunc(unused, func(f dataset.Followup) bool { return matches(f.When, r.folded) })
		ok = i >= 0
		next = dataset.Followup{}
		if ok {
			next = unused[i]
			unused = slices.Delete(unused, i, i+1)
		}
	}
	return next, ok
}

// matches takes a pattern that does not compile to match nothing. `gen verify` reports such a pattern.
func matches(pattern, folded string) bool {
	found, err := fold.Match(pattern, folded)
	return found && err == nil
}
