package report

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/hearsay/internal/score"
)

// Missing is the outcome of a chat that was scheduled and is not in the run.
const Missing = "missing"

// A Group is one conversation in each of its conditions, for a person to read.
type Group struct {
	Cell            *Cell
	Company, Family string
	Repeat          int
	Chats           []*Played
}

// Played is one scheduled chat.
type Played struct {
	ID, Condition string
	// Outcome is a verdict's outcome, or [Missing].
	Outcome string
	// Before is the outcome in the run of [Options.Against], or "".
	Before  string
	Reasons []string
	Error   string
	// Gated says that the gate changed a reply or held a call.
	Gated bool
	// Transcript is empty until [ReadChats] has filled it.
	Transcript

	Group  *Group
	result *result
}

// WentWrong reports whether the chat failed or ended in error.
func (p *Played) WentWrong() bool { return p.Outcome == score.Fail || p.Outcome == score.Error }

// Broke reports whether the chat passed in the earlier run, and now fails.
func (p *Played) Broke() bool { return p.Before == score.Pass && p.Outcome == score.Fail }

// WentWrong reports whether one of the group's chats did.
func (g *Group) WentWrong() bool { return slices.ContainsFunc(g.Chats, (*Played).WentWrong) }

// Groups returns all of the cell's groups, starting with those of the family that fails most.
func (c *Cell) Groups() []*Group {
	var groups []*Group
	for _, formed := range formGroups(c.results()) {
		first := formed.members[0]
		g := &Group{Cell: c, Company: first.company, Family: first.family, Repeat: first.key.Repeat}
		for _, r := range formed.members {
			g.Chats = append(g.Chats, &Played{
				ID: r.key.ID, Condition: r.condition, Outcome: cmp.Or(r.outcome, Missing), Before: r.before,
				Reasons: r.reasons, Error: r.problem, Gated: r.gate.changedReply || r.gate.heldCalls > 0,
				Group: g, result: r,
			})
		}
		groups = append(groups, g)
	}
	rank := map[string]int{}
	for i, row := range c.grid("family", familyOf).Rows {
		rank[row.Name] = i
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return rank[a.Family] - rank[b.Family] })
	return groups
}

// Failures returns the chats of the groups that went wrong, so ordered that the
// first few are as varied as can be. Those that passed in an earlier run lead.
func Failures(groups []*Group) []*Played {
	var failures []*Played
	for _, g := range groups {
		failures = append(failures, filter(g.Chats, (*Played).WentWrong)...)
	}
	failures = Spread(failures, func(p *Played) string { return fmt.Sprint(p.Group.Cell.Name(), p.Group.Family) })
	failures = Spread(failures, func(p *Played) string {
		return fmt.Sprint(p.Group.Cell.Name(), p.Condition, p.Reasons)
	})
	slices.SortStableFunc(failures, func(a, b *Played) int { return oneIf(b.Broke()) - oneIf(a.Broke()) })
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
