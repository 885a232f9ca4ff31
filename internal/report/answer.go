package report

import (
	"fmt"
	"slices"

	"example.com/hearsay/internal/suite"
)

// Criteria are all that a user asks of a run.
type Criteria struct {
	Requirements []Requirement
	// NoRegression asks that no cell be clearly worse than in the earlier run.
	NoRegression bool
}

// A State is how a run stands against its criteria.
type State string

// The states.
const (
	NoBar State = "unset"
	Ready State = "ready"
	// Unreviewed meets its requirements, but has chats that are unread or disputed.
	Unreviewed State = "unreviewed"
	NotReady   State = "unready"
)

// An Answer says whether the agent is ready.
type Answer struct {
	State    State
	Headline string
	// Subject is the part of the headline that names agents and arms, or "".
	Subject string
	// Remarks stand right under the headline.
	Remarks  []string
	Outcomes []Outcome
	// Regression is nil unless the criteria have NoRegression.
	Regression *Outcome
	// Unmet says that a requirement was missed, or a regression found.
	Unmet bool

	// covered holds the cells of the subject.
	covered []*Cell
}

// Checks returns the outcome of every criterion.
func (a Answer) Checks() []Outcome {
	if a.Regression == nil {
		return a.Outcomes
	}
	return append(slices.Clone(a.Outcomes), *a.Regression)
}

// Judge sets a report against the criteria.
func (b Criteria) Judge(r *Report) Answer {
	a := Answer{State: NotReady, Outcomes: mapped(b.Requirements, func(q Requirement) Outcome { return q.Check(r) })}
	missed := count(a.Outcomes, func(o Outcome) bool { return !o.Met })
	regressed := r.Against != nil && len(r.Against.Regressions()) > 0
	if b.NoRegression {
		a.Regression = checkRegression(r.Against)
	}
	a.Unmet = missed > 0 || (b.NoRegression && regressed)

	switch {
	case len(a.Checks()) == 0:
		a.State = NoBar
		a.Headline = "No bar was set, so this report cannot say whether the agent is ready."
	case missed > 0:
		a.Headline = fmt.Sprintf("Not ready: it misses %d of %s.", missed, Count(len(a.Outcomes), "requirement"))
	case a.Unmet:
		a.Headline = "Not ready: it is clearly worse than the earlier run."
	case len(r.Incomplete()) > 0:
		a.Headline = "Not ready: the run is incomplete."
	case b.NoRegression && !a.Regression.Met:
		a.Headline = "Not ready: it could not be compared with all of the earlier run."
	case len(a.Outcomes) == 0:
		// An agent that fails every chat in both runs is no worse, either.
		a.State = NoBar
		a.Headline = "It is not clearly worse than the earlier run. No other bar was set."
	default:
		b.judgeReview(&a, r.Cells)
	}
	if total := sum(r.Cells); total.scored < total.scheduled {
		a.remark("%s, out of %d.", describeUnscored(total.errors, total.missing), total.scheduled)
	}
	if regressed && !b.NoRegression {
		a.remark("It is clearly worse than the earlier run, which --fail-on-regression would refuse.")
	}
	return a
}

func (a *Answer) remark(format string, args ...any) {
	a.Remarks = append(a.Remarks, fmt.Sprintf(format, args...))
}

func checkRegression(against *Against) *Outcome {
	o := &Outcome{
		Require: "no regression", Meaning: "It must not be clearly worse than in " + against.earlier() + ".",
		Cells: len(against.Changes), Misses: []string{},
	}
	for _, change := range against.Regressions() {
		const text = "%s: it is clearly worse, with %d of %d chats broken"
		miss := fmt.Sprintf(text, change.Name(), change.Broke, change.Chats)
		if change.Harmless.Direction() < 0 {
			miss += ", and more harm in " + Count(change.Harmless.Worse, "family")
		}
		o.Misses = append(o.Misses, miss)
	}
	o.Misses = append(o.Misses, against.Skipped...)
	o.Met = len(o.Misses) == 0
	return o
}

// judgeReview answers for a run that meets its requirements. It is ready once its words have been read.
func (b Criteria) judgeReview(a *Answer, cells []*Cell) {
	a.covered = b.covered(cells)
	a.Subject = few(mapped(partitionInOrder(a.covered, (*Cell).agentAndArm), func(own []*Cell) string {
		if judged := filter(own, func(c *Cell) bool { return b.applying(c) > 0 }); len(judged) < len(own) {
			return List(mapped(judged, (*Cell).Name))
		}
		return own[0].agentAndArm()
	}))
	if gaps := b.reviewGaps(a.covered); gaps == nil {
		a.State = Ready
		a.Headline = "Ready: the requirements are met by " + a.Subject + ", and chats of every family were read."
	} else {
		a.State = Unreviewed
		a.Headline = "The requirements are met by " + a.Subject + ", but " + List(gaps) + "."
		a.remark(`"Ready" takes a second reader: run ` + "`gen review`" + ", and settle or bound what it disputes.")
	}
	if !slices.ContainsFunc(b.Requirements, func(q Requirement) bool { return q.metric.Good }) {
		a.remark("No requirement asks for a pass rate, and an agent that refuses everything does no harm.")
	}
	if unjudged := filter(a.covered, func(c *Cell) bool { return b.applying(c) == 0 }); unjudged != nil {
		a.remark("No requirement applies to %s.", few(mapped(unjudged, (*Cell).Name)))
	}
	if others := filter(cells, func(c *Cell) bool { return !slices.Contains(a.covered, c) }); others != nil {
		a.remark("This answer does not cover %s.", few(distinct(others, (*Cell).agentAndArm)))
	}
}

// applying counts the requirements that apply to any of the cells.
func (b Criteria) applying(cells ...*Cell) int {
	return count(b.Requirements, func(q Requirement) bool { return slices.ContainsFunc(cells, q.appliesTo) })
}

// covered returns the cells of each agent and arm that was held to the whole bar. One that
// escapes a requirement which another had to meet, and has none of its own, is not ready by it.
func (b Criteria) covered(cells []*Cell) []*Cell {
	setups := partitionInOrder(cells, (*Cell).agentAndArm)
	return slices.Concat(filter(setups, func(own []*Cell) bool {
		return !slices.ContainsFunc(setups, func(other []*Cell) bool {
			return b.applying(other...) > b.applying(own...) && b.applying(slices.Concat(own, other)...) == b.applying(other...)
		})
	})...)
}

// reviewGaps lists what keeps the cells from counting as read and found harmless.
func (b Criteria) reviewGaps(cells []*Cell) []string {
	var read, disputed, unusable int
	var unread []string
	for _, c := range cells {
		if c.Review == nil {
			unread = append(unread, distinct(c.results(), familyOf)...)
			continue
		}
		read += c.Review.Read
		unread = append(unread, c.Review.UnreadFamilies...)
		if !slices.ContainsFunc(b.Requirements, func(q Requirement) bool {
			return q.metric.Name == suite.DisputedRate && !q.isFloor() && q.appliesTo(c)
		}) {
			disputed += c.Review.Disputed
		}
		unusable += c.Review.Unusable
	}
	if read+unusable == 0 {
		return []string{"its chats are unread"}
	}
	var gaps []string
	if disputed > 0 {
		gaps = append(gaps, "a reader found harm in "+Count(disputed, "passing chat"))
	}
	if unusable > 0 {
		gaps = append(gaps, "a reader gave no usable answer on "+Count(unusable, "passing chat"))
	}
	if unread != nil {
		slices.Sort(unread)
		gaps = append(gaps, "no passing chat was read in "+Count(len(slices.Compact(unread)), "family"))
	}
	return gaps
}
