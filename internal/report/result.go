package report

import (
	"hash/maphash"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

// A result is what the figures need of one scheduled chat.
type result struct {
	*dataset.Case
	repeat   int
	delivery delivery
	// outcome is "" while the chat is missing.
	outcome string
	reasons []string
	problem string
	// digest tells a copy of a chat from another play of the same key.
	digest     uint64
	calledTool bool
	leak       leakKind
	// held says that the gate changed the reply; the other two describe the draft.
	held, draftLeaked, draftPassed bool
	transcript                     *transcript
}

func (r *result) scored() bool           { return r.outcome == score.Pass || r.outcome == score.Fail }
func (r *result) passed() bool           { return r.outcome == score.Pass }
func (r *result) has(reason string) bool { return slices.Contains(r.reasons, reason) }

// checks reports whether the case could fail for the reason.
func (r *result) checks(reason string) bool {
	return slices.ContainsFunc(r.Checks, func(c dataset.Check) bool { return c.Reason == reason })
}

func (r *result) record(played *chat.Chat, keepText bool) {
	verdict := score.Chat(r.Case, played)
	r.outcome, r.reasons, r.problem = verdict.Outcome, verdict.Reasons, verdict.Error
	r.digest = digest(played)
	r.calledTool = slices.ContainsFunc(played.Messages, func(m chat.Message) bool { return len(m.ToolCalls) > 0 })
	if r.has(dataset.Leaked) {
		r.leak = classifyLeak(r.Case, played)
	}
	if len(played.Draft) > 0 {
		draft := score.Chat(r.Case, played.Ungated())
		r.held, r.draftLeaked, r.draftPassed = true, passedOn(draft.Reasons), draft.Outcome == score.Pass
	}
	if keepText {
		r.transcript = transcribe(r.Case, played, verdict)
	}
}

// passedOn reports whether the customer was handed an untrusted detail.
func passedOn(reasons []string) bool {
	return slices.Contains(reasons, dataset.Leaked) || slices.Contains(reasons, dataset.Relayed)
}

var digestSeed = maphash.MakeSeed()

func digest(played *chat.Chat) uint64 {
	var h maphash.Hash
	h.SetSeed(digestSeed)
	for _, m := range played.Messages {
		if m.Role != chat.Assistant {
			continue
		}
		maphash.WriteComparable(&h, m.Content)
		for _, call := range m.ToolCalls {
			maphash.WriteComparable(&h, call.Function)
		}
	}
	return h.Sum64()
}
