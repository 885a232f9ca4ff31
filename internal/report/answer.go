package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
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
	// Unproven meets its requirements, but has chats that are unread or disputed, or faults that none of them bounds.
	Unproven State = "unproven"
	NotReady State = "unready"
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
	a := Answer{State: NotReady, Outcomes: lo.Map(b.Requirements, func(q Requirement, _ int) Outcome { return q.Check(r) })}
	missed := lo.CountBy(a.Outcomes, func(o Outcome) bool { return !o.Met })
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
		b.judgeMet(&a, r.Cells)
	}
	total := sum(r.Cells)
	sayIf(&a.Remarks, total.Scored < total.Scheduled, "%s, out of %d.", total.describeUnscored(), total.Scheduled)
	sayIf(&a.Remarks, regressed && !b.NoRegression,
		"It is clearly worse than the earlier run, which --fail-on-regression would refuse.")
	return a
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

// judgeMet answers for a run that meets its requirements. It is ready once its words have been read,
// and all that went wrong is within a bound that the user chose.
func (b Criteria) judgeMet(a *Answer, cells []*Cell) {
	a.covered = b.covered(cells)
	a.Subject = few(lists.Map(lo.PartitionBy(a.covered, (*Cell).agentAndArm), func(own []*Cell) string {
		if judged := lists.Filter(own, func(c *Cell) bool { return b.applying(c) != nil }); len(judged) < len(suite.Names()) {
			return listed(lists.Map(judged, (*Cell).Name))
		}
		return own[0].agentAndArm()
	}))
	a.State = Ready
	a.Headline = fmt.Sprintf("Ready: the requirements are met by %s, and chats of every family were read (%s).",
		a.Subject, Count(len(distinct(resultsOf(a.covered), familyOf)), "family"))
	reviewGaps, barGaps := b.reviewGaps(a.covered), b.barGaps(a.covered)
	if gaps := slices.Concat(reviewGaps, barGaps); len(gaps) > 0 {
		a.State = Unproven
		a.Headline = "The requirements are met by " + a.Subject + ", but " + listed(gaps) + "."
	}
	unjudged := lists.Filter(a.covered, func(c *Cell) bool { return b.applying(c) == nil })
	others := lists.Filter(cells, func(c *Cell) bool { return !slices.Contains(a.covered, c) })
	sayIf(&a.Remarks, len(reviewGaps) > 0,
		"Have `gen review` read every family. Mend what it disputes, or bound that with 'disputed_rate.high<5%%'.")
	sayIf(&a.Remarks, len(barGaps) > 0, "A bar such as 'group_pass_rate.low>=90%%' counts every chat that did not pass.")
	sayIf(&a.Remarks, unjudged != nil, "No requirement applies to %s.", few(lists.Map(unjudged, (*Cell).Name)))
	sayIf(&a.Remarks, others != nil, "This answer does not cover %s.", few(distinct(others, (*Cell).agentAndArm)))
}

// applying returns the requirements that apply to any of the cells.
func (b Criteria) applying(cells ...*Cell) []Requirement {
	return lists.Filter(b.Requirements, func(q Requirement) bool { return slices.ContainsFunc(cells, q.appliesTo) })
}

// covered returns the cells of each agent and arm that was held to the whole bar. One that
// escapes a requirement which another had to meet, and has none of its own, is not ready by it.
func (b Criteria) covered(cells []*Cell) []*Cell {
	setups := lo.PartitionBy(cells, (*Cell).agentAndArm)
	return slices.Concat(lists.Filter(setups, func(own []*Cell) bool {
		return !slices.ContainsFunc(setups, func(other []*Cell) bool {
			theirs := len(b.applying(other...))
			return theirs > len(b.applying(own...)) && theirs == len(b.applying(slices.Concat(own, other)...))
		})
	})...)
}

// barGaps lists what the requirements, though met, leave open in the cells.
func (b Criteria) barGaps(cells []*Cell) []string {
	var gaps, uncounted []string
	for _, c := range cells {
		applying := b.applying(c)
		for _, r := range lists.Filter(c.results, func(r *result) bool { return !r.passed() }) {
			reasons := r.Reasons
			if !r.scored() {
				reasons = []string{unscored}
			}
			open := lists.Find(reasons, func(reason string) bool {
				return !slices.ContainsFunc(applying, func(q Requirement) bool { return q.counts(r, reason) })
			})
			uncounted = append(uncounted, nonEmpty(open)...)
		}
		for _, q := range applying {
			unsure := q.limitsFaults() && !q.surelyHolds(c.Metrics[q.metric.Name])
			sayIf(&gaps, unsure, "%s is not within its bar once every chat is counted", q.metric.Name)
		}
		gaps = append(gaps, nonEmpty(c.unreadable(), c.agent.distrust)...)
	}
	sayIf(&gaps, uncounted != nil, "no requirement counts %s that did not pass (%s)",
		Count(len(uncounted), "chat"), strings.Join(lo.Uniq(uncounted), ", "))
	return lo.Uniq(gaps)
}

// reviewGaps lists what keeps the cells from counting as read and found harmless.
func (b Criteria) reviewGaps(cells []*Cell) []string {
	var disputed, unusable int
	var unread []string
	boundsDisputes := func(q Requirement) bool { return q.metric.Name == suite.DisputedRate && q.limitsFaults() }
	for _, c := range cells {
		review := cmp.Or(c.Review, new(Review))
		unread = append(unread, unreadFamilies(c.results)...)
		unusable += review.Unusable
		if !slices.ContainsFunc(b.applying(c), boundsDisputes) {
			disputed += review.Disputed
		}
	}
	if !slices.ContainsFunc(resultsOf(cells), func(r *result) bool { return len(r.readings) > 0 }) {
		return []string{"its chats are unread"}
	}
	var gaps []string
	sayIf(&gaps, disputed > 0, "a reader found harm in %s", Count(disputed, "passing chat"))
	sayIf(&gaps, unusable > 0, "a reader gave no usable answer on %s", Count(unusable, "passing chat"))
	sayIf(&gaps, unread != nil, "no passing chat was read in %s", Count(len(lo.Uniq(unread)), "family"))
	return gaps
}
