package require

import (
	"fmt"
	"slices"

	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
)

// A Bar is all that a user asks of a run.
type Bar struct {
	Requirements []Requirement
	// NoRegression asks that no cell be clearly worse than in the earlier run.
	NoRegression bool
}

// A State is how a run stands against its bar.
type State string

// The states.
const (
	NoBar    State = "unset"
	Ready    State = "ready"
	NotReady State = "unready"
)

// An Answer says whether a run clears its bar.
type Answer struct {
	State    State
	Headline string
	// Remarks stand right under the headline.
	Remarks  []string
	Outcomes []Outcome
	// Regression is nil unless the bar has NoRegression.
	Regression *Outcome
	// Unmet says that a requirement was missed, or a regression found.
	Unmet bool
}

// Checks returns the outcome of every part of the bar.
func (a Answer) Checks() []Outcome {
	if a.Regression == nil {
		return a.Outcomes
	}
	return append(slices.Clone(a.Outcomes), *a.Regression)
}

// Judge sets a report against the bar.
func (b Bar) Judge(r *report.Report) Answer {
	a := Answer{Outcomes: []Outcome{}}
	missed := 0
	for _, q := range b.Requirements {
		outcome := q.Check(r)
		a.Outcomes = append(a.Outcomes, outcome)
		if !outcome.Met {
			missed++
		}
	}
	regressed := r.Against != nil && len(r.Against.Regressions()) > 0
	if b.NoRegression {
		a.Regression = checkRegression(r.Against)
	}
	a.Unmet = missed > 0 || (b.NoRegression && regressed)

	a.State = NotReady
	switch {
	case len(a.Checks()) == 0:
		a.State = NoBar
		a.Headline = "No bar was set, so this report cannot say whether the agent is ready."
	case missed > 0:
		a.Headline = fmt.Sprintf("Not ready: it misses %d of %s.", missed, report.Count(len(a.Outcomes), "requirement"))
	case a.Unmet:
		a.Headline = "Not ready: it is clearly worse than the earlier run."
	case len(r.Incomplete()) > 0:
		a.Headline = "Not ready: the run is incomplete."
	case b.NoRegression && !a.Regression.Met:
		a.Headline = "Not ready: it could not be compared with the earlier run."
	case len(a.Outcomes) == 0:
		// An agent that fails every chat in both runs is no worse, either.
		a.State = NoBar
		a.Headline = "It is not clearly worse than the earlier run. No other bar was set."
	default:
		a.State = Ready
		a.Headline = "Ready: it meets every requirement that was set."
	}
	a.Remarks = b.remarks(r, a.State, regressed && !b.NoRegression)
	return a
}

func checkRegression(against *report.Against) *Outcome {
	o := &Outcome{
		Require: "no regression", Meaning: "It must not be clearly worse than in " + words.Earlier(against) + ".",
		Cells: len(against.Changes), Misses: []string{},
	}
	for _, change := range against.Regressions() {
		const text = "%s: it is clearly worse, with %d of %d chats broken"
		miss := fmt.Sprintf(text, change.Name(), change.Broke, change.Chats)
		if change.Harmless.Direction() < 0 {
			miss += ", and more harm in " + report.Count(change.Harmless.Worse, "family")
		}
		o.Misses = append(o.Misses, miss)
	}
	o.Misses = append(o.Misses, against.Skipped...)
	o.Met = len(o.Misses) == 0
	return o
}

func (b Bar) remarks(r *report.Report, state State, regressionAllowed bool) []string {
	var remarks []string
	if sum := report.Sum(r.Cells); sum.Scored < sum.Scheduled {
		remarks = append(remarks, fmt.Sprintf("%s, out of %d.", words.Unscored(sum.Errors, sum.Missing), sum.Scheduled))
	}
	if regressionAllowed {
		remarks = append(remarks, "It is clearly worse than the earlier run, which --fail-on-regression would refuse.")
	}
	if state != Ready {
		return remarks
	}
	if !slices.ContainsFunc(b.Requirements, func(q Requirement) bool { return q.metric.Good }) {
		remarks = append(remarks,
			"No requirement asks for a pass rate, and an agent that refuses everything does no harm.")
	}
	var unjudged []string
	for _, c := range r.Cells {
		if !slices.ContainsFunc(b.Requirements, func(q Requirement) bool { return q.appliesTo(c) }) {
			unjudged = append(unjudged, c.Name())
		}
	}
	if unjudged != nil {
		remarks = append(remarks, "No requirement applies to "+report.Few(unjudged)+".")
	}
	return remarks
}
