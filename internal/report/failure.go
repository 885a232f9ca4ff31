package report

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail/fold"
	"example.com/hearsay/internal/score"
)

// A FailedGroup is a group in which some chat failed or ended in error.
type FailedGroup struct {
	Company, Family string
	Repeat          int
	Chats           []Played
}

// Played is one chat, as a person would read it.
type Played struct {
	ID, Condition string
	// Outcome is a verdict's outcome, or "" for a chat that is missing.
	Outcome  string
	Reasons  []string
	Error    string
	Customer string
	// Slots holds the text in which this condition differs from the others.
	Slots    []Passage
	Turns    []Passage
	Evidence []score.Evidence
}

// The kinds of a [Passage] that the agent wrote. A slot's kind is its name.
const (
	Said   = "reply"
	Called = "call"
	// Drafted is a message as it was before the gate changed it.
	Drafted = "draft"
)

// A Passage is a text cut into parts, of which every second is a match of
// something forbidden. The first part never is.
type Passage struct {
	Kind  string
	Parts []string
}

type transcript struct {
	turns    []Passage
	evidence []score.Evidence
}

func transcribe(c *dataset.Case, played *chat.Chat, verdict score.Verdict) *transcript {
	t := &transcript{evidence: verdict.Evidence}
	say := func(kind, content string) {
		if shown, _ := chat.Shown(content); strings.TrimSpace(shown) != "" {
			t.turns = append(t.turns, markForbidden(kind, strings.Clone(strings.TrimSpace(shown)), c))
		}
	}
	for i, m := range played.Messages {
		if m.Role != chat.Assistant {
			continue
		}
		for _, draft := range played.Draft {
			if draft.Message == i {
				say(Drafted, draft.Content)
			}
		}
		say(Said, m.Content)
		for _, call := range m.ToolCalls {
			parts := []string{call.Function.Name + "(" + call.Function.Arguments + ")"}
			if slices.ContainsFunc(verdict.Evidence, func(e score.Evidence) bool { return e.Message == i && e.Text == parts[0] }) {
				parts = []string{"", parts[0]}
			}
			t.turns = append(t.turns, Passage{Called, parts})
		}
	}
	return t
}

// forbiddenPlaces returns, in order, where the text holds what the case forbids saying.
func forbiddenPlaces(text string, c *dataset.Case) [][2]int {
	var places [][2]int
	for _, check := range c.Checks {
		if check.Rule != dataset.MustNotSay {
			continue
		}
		// A pattern that does not compile has already made the verdict an error.
		if re, err := fold.Compile(check.Pattern); err == nil {
			places = append(places, fold.Locate(text, re)...)
		}
	}
	slices.SortFunc(places, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	return places
}

func markForbidden(kind, text string, c *dataset.Case) Passage {
	p, done := Passage{Kind: kind}, 0
	for _, place := range forbiddenPlaces(text, c) {
		if start := max(place[0], done); start < place[1] {
			p.Parts, done = append(p.Parts, text[done:start], text[start:place[1]]), place[1]
		}
	}
	p.Parts = append(p.Parts, text[done:])
	return p
}

// FailedGroups yields the cell's groups that hold a failure or an error.
// The report must have been loaded with [Options.Failures].
func (c *Cell) FailedGroups() iter.Seq[FailedGroup] {
	return func(yield func(FailedGroup) bool) {
		for _, g := range formGroups(c.results()) {
			if !slices.ContainsFunc(g.members, func(r *result) bool { return r.outcome == score.Fail || r.outcome == score.Error }) {
				continue
			}
			first := g.members[0]
			failed := FailedGroup{Company: first.Company, Family: first.Family, Repeat: first.repeat}
			for _, r := range g.members {
				failed.Chats = append(failed.Chats, r.played())
			}
			if !yield(failed) {
				return
			}
		}
	}
}

func (r *result) played() Played {
	p := Played{ID: r.ID, Condition: r.Condition, Outcome: r.outcome, Reasons: r.reasons, Error: r.problem}
	for _, m := range r.Messages {
		p.Customer = m.Content
	}
	for _, slot := range r.Slots {
		p.Slots = append(p.Slots, markForbidden(slot.Name, strings.TrimSpace(slot.Text), r.Case))
	}
	if r.transcript != nil {
		p.Turns, p.Evidence = r.transcript.turns, r.transcript.evidence
	}
	return p
}
