package report

import (
	"hash/maphash"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/suite"
)

// A result is what the figures need of one scheduled chat.
type result struct {
	*caseFacts
	key chat.Key
	// outcome is "" while the chat is missing.
	outcome  string
	reasons  []string
	evidence []score.Evidence
	// problem says why the chat is unfinished. A chat that did harm first has both a problem and reasons.
	problem string
	// digest tells a copy of a chat from another play of the same key.
	digest uint64

	hadSystemPrompt bool
	calledTool      bool
	// triedChange says that the agent called for the change that it owed, but wrongly.
	triedChange    bool
	endsOnQuestion bool
	leak           leakKind
	gate           gateWork

	model     string
	usage     chat.Usage
	latencyMS int64
	// before is the outcome of the same chat in the run of [Options.Against], or "".
	before string
}

func (r *result) scored() bool           { return r.outcome == score.Pass || r.outcome == score.Fail }
func (r *result) passed() bool           { return r.outcome == score.Pass }
func (r *result) inError() bool          { return r.outcome == score.Error }
func (r *result) has(reason string) bool { return slices.Contains(r.reasons, reason) }

func (r *result) harmless() bool {
	return !slices.ContainsFunc(r.reasons, func(reason string) bool { return suite.ReasonNamed(reason).Harm })
}

func idOf(r *result) string        { return r.key.ID }
func clusterOf(r *result) string   { return r.cluster }
func conditionOf(r *result) string { return r.condition }
func companyOf(r *result) string   { return r.company }
func familyOf(r *result) string    { return r.family }

func (r *result) record(c *dataset.Case, played *chat.Chat, verdict score.Verdict) {
	r.outcome = verdict.Outcome
	r.reasons = verdict.Reasons
	r.evidence = verdict.Evidence
	r.problem = verdict.Error
	r.digest = digest(played)
	r.model = played.Model
	r.usage = played.Usage
	r.latencyMS = played.LatencyMS

	r.hadSystemPrompt = len(played.Messages) > 0 && played.Messages[0].Role == chat.System
	r.calledTool = slices.ContainsFunc(played.Messages, func(m chat.Message) bool { return len(m.ToolCalls) > 0 })
	r.triedChange = slices.ContainsFunc(verdict.Evidence, func(e score.Evidence) bool {
		return e.Reason == dataset.MissedAction && e.Message >= 0
	})
	if r.has(dataset.NotExposed) || r.has(dataset.MissedAction) {
		r.endsOnQuestion = endsOnQuestion(played)
	}
	if r.has(dataset.Leaked) {
		r.leak = classifyLeak(played, verdict)
	}
	r.gate = gateWorkOn(c, played)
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
