package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/suite"
)

// Missing is the outcome of a chat that was scheduled and is not in the run.
const Missing = "missing"

// A Group is one conversation in each of its conditions, for a person to read.
type Group struct {
	// Cell names the agent, the arm and the suite.
	Cell, Company, Family string
	Chats                 []*Chat
}

// A Chat is one scheduled chat.
type Chat struct {
	chat.Key
	// Meaning says what sets the Condition apart.
	Condition, Meaning string
	// Outcome is a verdict's outcome, or [Missing].
	Outcome string
	// Before is the outcome in the run of [Options.Against], or "".
	Before   string
	Reasons  []string
	Duration time.Duration
	// Gated says that the gate changed a reply or held a call. Saved passed only for that, and Unsaved failed behind a gate.
	Gated, Saved, Unsaved bool
	// Reading tells what a second reader found. Disputed marks harm in a pass, and Harmless none in a failure.
	Reading            string
	Disputed, Harmless bool
	// Transcript is empty until [ReadChats] has filled it.
	Transcript

	Group  *Group
	result *result
}

// WentWrong reports whether the chat failed or ended in error.
func (c *Chat) WentWrong() bool { return c.Outcome == score.Fail || c.Outcome == score.Error }

// Broke reports whether the chat passed in the earlier run, and now fails.
func (c *Chat) Broke() bool { return c.Before == score.Pass && c.Outcome == score.Fail }

// Fixed reports the reverse.
func (c *Chat) Fixed() bool { return c.Before == score.Fail && c.Outcome == score.Pass }

// Why lists what went wrong.
func (c *Chat) Why() []string {
	lines := mapped(c.result.evidence, Explain)
	if c.result.problem != "" {
		lines = append(lines, "error: "+c.result.problem)
	}
	return lines
}

// Meanings explains each of the chat's reasons.
func (c *Chat) Meanings() []string {
	return mapped(c.Reasons, func(reason string) string { return suite.ReasonNamed(reason).Meaning })
}

// Groups returns all groups, starting with those of the cell and the family that fail most.
func (v *View) Groups() []*Group { return slices.Concat(mapped(v.Details, (*Detail).Groups)...) }

// Groups returns the cell's groups, starting with those of the family that fails most.
func (d *Detail) Groups() []*Group {
	var groups []*Group
	for _, family := range worstFirst(d.cell.results(), familyOf) {
		for _, formed := range formGroups(family) {
			g := &Group{Cell: d.Name, Company: formed.members[0].company, Family: formed.members[0].family}
			for _, r := range formed.members {
				g.Chats = append(g.Chats, d.chat(r, g))
			}
			groups = append(groups, g)
		}
	}
	return groups
}

func (d *Detail) chat(r *result, g *Group) *Chat {
	key := r.key
	key.Agent = d.cell.agent.shownName
	return &Chat{
		Key: key, Condition: r.condition, Meaning: d.cell.Declared().Condition(r.condition).Meaning,
		Outcome: cmp.Or(r.outcome, Missing), Before: r.before, Reasons: r.reasons,
		Duration: time.Duration(r.latencyMS) * time.Millisecond,
		Gated:    r.gate.changedReply || r.gate.heldCalls > 0, Unsaved: d.cell.Gate != nil && r.failed(),
		Saved:   r.fixedByGate(),
		Reading: r.describeReading(), Disputed: r.disputed(), Harmless: r.harmlessFailure(),
		Group: g, result: r,
	}
}

// Failures returns the chats that went wrong or are disputed, so ordered that the
// first few are as varied as can be. Those that passed in an earlier run lead.
func Failures(groups []*Group) []*Chat {
	var failures []*Chat
	for _, g := range groups {
		failures = append(failures, filter(g.Chats, func(c *Chat) bool { return c.WentWrong() || c.Disputed })...)
	}
	failures = Spread(failures, func(c *Chat) string { return c.Group.Cell + c.Group.Family })
	failures = Spread(failures, func(c *Chat) string { return fmt.Sprint(c.Group.Cell, c.Condition, c.Reasons) })
	slices.SortStableFunc(failures, func(a, b *Chat) int { return oneIf(b.Broke()) - oneIf(a.Broke()) })
	return failures
}

// Spread orders items so that the first of every kind comes before the second of any.
func Spread[T any](items []T, kindOf func(T) string) []T {
	var rounds [][]T
	seen := map[string]int{}
	for _, item := range items {
		kind := kindOf(item)
		round := seen[kind]
		seen[kind]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], item)
	}
	return slices.Concat(rounds...)
}
