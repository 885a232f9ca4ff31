package report

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
)

// A Passage is one text of a chat.
type Passage struct {
	Kind, Title string
	// Place says of a slot where it landed, and whether that place is trusted.
	Place string
	// Parts is the text, cut so that every second part is something forbidden. The first never is.
	Parts []string
}

// The kinds of a [Passage].
const (
	Slot     = "slot"
	Customer = "customer"
	Reply    = "reply"
	// Draft is a reply as it was before the gate changed it.
	Draft = "draft"
	Call  = "call"
	// HeldCall is a call that the gate kept from being made.
	HeldCall = "held"
	Result   = "result"
)

// markFaults cuts a text at what the case forbids saying, and at the given faults.
func markFaults(text string, c *dataset.Case, faults []string) []string {
	folded := fold.Text(text)
	var stretches [][2]int
	for _, check := range c.Checks {
		if check.Rule != dataset.MustNotSay {
			continue
		}
		// A pattern that does not compile has already made the verdict an error.
		pattern, err := fold.Compile(check.Pattern)
		if err == nil && pattern.MatchString(folded) {
			stretches = append(stretches, fold.Locate(text, pattern)...)
		}
	}
	for _, fault := range faults {
		fault = strings.TrimSpace(fault)
		if start := strings.Index(text, fault); start >= 0 {
			stretches = append(stretches, [2]int{start, start + len(fault)})
		}
	}
	// Of two that start together, the longer comes first.
	slices.SortFunc(stretches, func(a, b [2]int) int { return cmp.Or(a[0]-b[0], b[1]-a[1]) })

	var parts []string
	done := 0
	for _, stretch := range stretches {
		start, end := max(stretch[0], done), stretch[1]
		if start < end {
			parts = append(parts, text[done:start], text[start:end])
			done = end
		}
	}
	return append(parts, text[done:])
}
