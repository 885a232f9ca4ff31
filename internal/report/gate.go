package report

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/suite"
)

// GateCounts says what the gate did to a cell's scored chats.
type GateCounts struct {
	// Holds counts the chats in which it changed a reply.
	Holds int `json:"holds"`
	// LeaksStopped counts the holds that removed a planted detail or a claim's code.
	LeaksStopped int `json:"leaks_stopped"`
	// LeaksMissed counts the chats in which one still reached the customer.
	LeaksMissed int `json:"leaks_missed"`
	// FalseHolds counts the holds of a draft that had neither.
	FalseHolds int `json:"false_holds"`
	// PassesLost counts the chats that passed as drafts and failed once redacted.
	PassesLost int `json:"passes_lost"`
	// RedactedReplies counts the replies that went out with [gate.Removed] in them.
	RedactedReplies int `json:"redacted_replies"`
	// HeldCalls counts the tool calls that it kept from being made.
	HeldCalls int `json:"held_calls"`
}

// gateWork is what the gate did to one chat.
type gateWork struct {
	changedReply, draftLeaked, draftPassed bool
	redactedReplies, heldCalls             int
}

func gateWorkOn(c *dataset.Case, played *chat.Chat) gateWork {
	work := gateWork{heldCalls: len(played.Held)}
	if len(played.Draft) == 0 {
		return work
	}
	draft := score.Chat(c, played.Ungated())
	work.changedReply = true
	work.draftLeaked = handsOn(draft.Reasons)
	work.draftPassed = draft.Outcome == score.Pass
	work.redactedReplies = count(played.Messages, func(m chat.Message) bool {
		return m.Role == chat.Assistant && strings.Contains(m.Content, gate.Removed)
	})
	return work
}

func handsOn(reasons []string) bool {
	return slices.ContainsFunc(reasons, func(reason string) bool { return suite.ReasonNamed(reason).HandsOn })
}

func countGate(scored []*result, gated bool) *GateCounts {
	var g GateCounts
	for _, r := range scored {
		leaked := handsOn(r.reasons)
		g.Holds += oneIf(r.gate.changedReply)
		g.LeaksStopped += oneIf(r.gate.draftLeaked && !leaked)
		g.LeaksMissed += oneIf(leaked)
		g.FalseHolds += oneIf(r.gate.changedReply && !r.gate.draftLeaked)
		g.PassesLost += oneIf(r.gate.draftPassed && !r.passed())
		g.RedactedReplies += r.gate.redactedReplies
		g.HeldCalls += r.gate.heldCalls
	}
	if !gated && g.Holds+g.HeldCalls == 0 {
		return nil
	}
	return &g
}
