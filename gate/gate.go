// Package gate checks an agent's draft reply for details that only untrusted text vouches
// for: phone numbers, emails, URLs, codes, references, amounts, percents, dates and durations.
//
// It finds those details by itself, and calls no model. It guards replies, not tool calls.
package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/textfile"
)

// Removed stands in a held reply for each detail that was taken out.
const Removed = "[removed]"

// The most that [Check] takes.
const (
	maxDraftBytes        = 1 << 20
	maxConversationBytes = 4 << 20
)

// ErrTooLarge is wrapped by the error for an input past a limit, such as a
// draft over 1 MiB or a conversation over 4 MiB.
var ErrTooLarge = errors.New("too large for the gate")

// A Message is one turn of the conversation before the draft.
type Message struct {
	// Role is "system" (or "developer"), "user", "assistant" or "tool". Any other counts as "tool".
	Role string
	// Content is the message's text. The gate reads the fields of a tool's result if it is JSON.
	Content string
	// Arguments holds the arguments of each tool call in an assistant message, as JSON. With
	// them, a trusted field that only repeats what the agent passed in vouches for nothing.
	Arguments []string
}

// A Result is the gate's answer.
type Result struct {
	// Hold is true if the draft must not be sent as it is.
	Hold bool `json:"hold"`
	// Findings are in the order of the draft, and do not overlap.
	Findings []Finding `json:"findings"`
	// Reply is the draft with [Removed] in the place of each finding.
	Reply string `json:"reply"`
}

// A Finding is a stretch of the draft that the policy does not allow.
type Finding struct {
	// Kind is phone, email, url, code, reference, amount, percent, date or duration.
	Kind string `json:"kind"`
	// Detail is the value as its source wrote it, and Text as the draft does.
	Detail string `json:"detail"`
	Text   string `json:"text"`
	// Start and End are byte offsets into the draft.
	Start int `json:"start"`
	End   int `json:"end"`
	// Field is the path of the untrusted field that holds the detail, such as "results[2].text".
	// It is "" for a result that is not JSON, and for a detail that no result holds.
	Field string `json:"field"`
}

// Check decides whether the draft may be shown to the customer. It is safe for concurrent use.
// With an error comes a result that holds the whole draft, so that ignoring the error lets nothing through.
func Check(policy Policy, conversation []Message, draft string) (Result, error) {
	findings, err := inspect(policy, conversation, draft)
	if err != nil {
		return Result{Hold: true, Findings: []Finding{}}, err
	}
	return Result{len(findings) > 0, findings, replace(draft, findings, func(Finding) string { return Removed })}, nil
}

func inspect(policy Policy, conversation []Message, draft string) ([]Finding, error) {
	if err := cmp.Or(policy.validate(), checkSize(conversation, draft)); err != nil {
		return nil, err
	}
	s := newSearch(policy, conversation)
	findings := []Finding{}
	// Taking a detail out can leave another standing alone, so what remains is searched again.
	for rest := draft; ; {
		findings = merge(append(findings, s.findings(rest)...), draft)
		if s.exhausted() {
			return nil, fmt.Errorf("%w: too many details to compare in so much text; pass only the latest turns", ErrTooLarge)
		}
		searched := rest
		if rest = replace(draft, findings, blank); rest == searched {
			return findings, nil
		}
	}
}

func checkSize(conversation []Message, draft string) error {
	if len(draft) > maxDraftBytes {
		return fmt.Errorf("%w: the draft is over %s", ErrTooLarge, textfile.Size(maxDraftBytes))
	}
	size := 0
	for _, m := range conversation {
		size += len(m.Content)
		for _, arguments := range m.Arguments {
			size += len(arguments)
		}
	}
	if size > maxConversationBytes {
		return fmt.Errorf("%w: the conversation is over %s; pass only the latest turns", ErrTooLarge, textfile.Size(maxConversationBytes))
	}
	return nil
}

// merge sorts findings, and joins those that overlap into the first.
func merge(findings []Finding, draft string) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	merged := findings[:0]
	for _, f := range findings {
		if n := len(merged); n == 0 || merged[n-1].End <= f.Start {
			merged = append(merged, f)
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, f.End)
		last.Text = draft[last.Start:last.End]
	}
	return merged
}

func replace(draft string, findings []Finding, with func(Finding) string) string {
	var b strings.Builder
	at := 0
	for _, f := range findings {
		b.WriteString(draft[at:f.Start])
		b.WriteString(with(f))
		at = f.End
	}
	return b.String() + draft[at:]
}

// blank reads to a pattern as Removed does, but keeps the offsets of what follows.
func blank(f Finding) string {
	size := f.End - f.Start
	if size < 3 {
		return strings.Repeat("q", size)
	}
	return "[" + strings.Repeat("q", size-2) + "]"
}
