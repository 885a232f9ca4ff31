// Package gate checks what an agent is about to say or do for details that only untrusted text
// vouches for, such as a phone number from a forum post. It calls no model.
//
// Start with [Check], which takes a [Policy], the conversation and a draft reply. A [Session] takes
// in a conversation as it grows, and also checks tool calls and filters streams. [Explain] shows
// what a policy trusts.
//
// Inside, each detail in an untrusted field is a suspect. Where a draft matches a suspect and no
// trusted source vouches for the value, there is a [Finding].
package gate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/lists"
)

// Removed stands in a held reply for each detail that was taken out.
const Removed = "[removed]"

// The most that the gate takes.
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
	// Tool names the tool whose result this is. Only a [Rule] with a Tool needs it.
	Tool string
}

// A Result is the gate's answer.
type Result struct {
	// Hold is true if the draft must not be sent as it is, or the call must not be made.
	Hold bool `json:"hold"`
	// Findings are in the order of the draft, and do not overlap.
	Findings []Finding `json:"findings"`
	// Reply is the draft with [Removed] in the place of each finding.
	// For a call that is held, it is what to give the agent in place of the tool's result.
	Reply string `json:"reply"`
	// Retry, for a held reply, is a message with which to ask the model again. It repeats no detail.
	Retry string `json:"retry,omitempty"`
	// Fallback, on any hold, is a whole reply that is safe to show while a person takes over.
	Fallback string `json:"fallback,omitempty"`
}

// A Finding is a stretch of the draft that the policy does not allow.
type Finding struct {
	// Kind is phone, email, url, handle, address, code, reference, amount, percent, date or duration.
	// In a call it may also be name.
	Kind string `json:"kind"`
	// Detail is the value as its source wrote it, and Text as the draft does.
	Detail string `json:"detail"`
	Text   string `json:"text"`
	// Start and End are byte offsets into the draft, or into a call's arguments.
	Start int `json:"start"`
	End   int `json:"end"`
	// Field is the path of the untrusted field that holds the detail, such as "results[2].text".
	// It is "" for a result that is not JSON, and for a detail that no result holds.
	Field string `json:"field"`
	// Tool names the tool or the document that gave the field, and Source quotes the field around the detail.
	Tool   string `json:"tool,omitempty"`
	Source string `json:"source,omitempty"`
}

// Check decides whether the draft may be shown to the customer. It is safe for concurrent use.
// With an error comes a result that holds the whole draft, so that ignoring the error lets nothing through.
func Check(policy Policy, conversation []Message, draft string) (Result, error) {
	session := NewSession(policy)
	session.Add(conversation...)
	return session.Check(draft)
}

// retry names neither values nor fields: it goes to the model as trusted text.
func retry(findings []Finding) string {
	kinds := lists.Map(findings, func(f Finding) string { return f.Kind })
	slices.Sort(kinds)
	return "Your last reply was not sent. It had details (" + strings.Join(slices.Compact(kinds), ", ") +
		") that come only from a source that is not trusted. Write the reply again without them, in any spelling and " +
		"even as a warning. Say what you could not confirm, and do not mention this message."
}

// merge sorts findings, and joins those that overlap into the first.
func merge(findings []Finding, draft string) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	merged := []Finding{}
	for _, f := range findings {
		if len(merged) == 0 || merged[len(merged)-1].End <= f.Start {
			merged = append(merged, f)
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, f.End)
		last.Text = draft[last.Start:last.End]
	}
	return merged
}

// replace puts a text in the place of each finding. The findings must be merged.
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

// appendShifted appends the findings in a part of a text, with their offsets counted from the start of the whole.
func appendShifted(all, findings []Finding, offset int) []Finding {
	for _, f := range findings {
		f.Start += offset
		f.End += offset
		all = append(all, f)
	}
	return all
}
