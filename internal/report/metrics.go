package report

import (
	"maps"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/suite"
)

// A Metric is a figure with its 95% interval, which counts families.
type Metric struct {
	stats.Estimate
	// N is the effective number of families behind the interval.
	N int `json:"n"`
	// Count ÷ Total is the value of a rate. Both are 0 for a derived metric.
	Count int `json:"count"`
	Total int `json:"total"`
	// Unscored counts the chats or groups that a rate would have counted, had they been scored.
	Unscored  int      `json:"unscored"`
	ByCluster Interval `json:"by_cluster"`
	// Families counts those behind a rate, whatever their sizes.
	Families int `json:"-"`
}

// An Interval counts clusters. It takes a family's companies for independent
// evidence, which they are not, so it says nothing of families that were not played.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	N    int     `json:"n"`
}

// chats is a set of scheduled chats to measure.
type chats struct {
	results []*result
	groups  []group
	// absentShare is the part of the schedule that lies in shards that were not given.
	absentShare float64
}

// metrics returns each of the declared metrics that has something to count.
func (c chats) metrics(declared []suite.Metric) map[string]Metric {
	tallies := map[string]*tally{}
	metrics := map[string]Metric{}
	for _, d := range declared {
		parts := []string{d.Name}
		if d.Formula == suite.NoFormula {
			tallies[d.Name] = c.tally(d)
		} else {
			parts = append([]string{d.First}, d.Rest...)
		}
		if m, ok := combine(d.Formula, parts, tallies); ok {
			metrics[d.Name] = m
		}
	}
	return metrics
}

// A finding is what one chat or group adds to a rate.
type finding int

const (
	leftOut finding = iota
	miss
	hit
	// unknown could have been a hit or a miss.
	unknown
)

func hitIf(b bool) finding {
	if b {
		return hit
	}
	return miss
}

func (c chats) tally(d suite.Metric) *tally {
	t := &tally{absentShare: c.absentShare, families: map[string]int{}, clusters: map[string]int{}}
	if d.OfGroups {
		for _, g := range c.groups {
			t.add(g.members[0], g.finding())
		}
		return t
	}
	for _, r := range c.results {
		t.add(r, r.finding(d))
	}
	return t
}

func (g group) finding() finding {
	if !g.decided {
		return unknown
	}
	return hitIf(g.passed)
}

func (r *result) finding(d suite.Metric) finding {
	failed := r.has(d.Reason)
	switch {
	case d.Conditions != nil && !slices.Contains(d.Conditions, r.condition):
		return leftOut
	case d.IfChecked && !failed && !r.checks(d.Reason):
		return leftOut
	case !r.scored():
		return unknown
	case d.Reason == "":
		return hitIf(r.passed() == d.Good)
	case r.problem != "" && !failed:
		// The chat did some other harm and broke off, so we cannot tell how it would have ended.
		return unknown
	}
	// A good rate counts doing what was owed, and a bad one doing harm.
	did := failed != d.Good
	tried := did || d.Good && r.triedChange
	if d.IfExposed && r.has(dataset.NotExposed) && !tried {
		return leftOut
	}
	return hitIf(did)
}

// A tally counts towards a rate, and weighs the families and clusters that it came from.
type tally struct {
	hits, known, unknown int
	absentShare          float64
	families, clusters   map[string]int
}

func (t *tally) add(r *result, f finding) {
	if f == leftOut {
		return
	}
	t.hits += one(f == hit)
	t.known += one(f != unknown)
	t.unknown += one(f == unknown)
	t.families[r.family]++
	t.clusters[r.cluster]++
}

func (t *tally) reading(units map[string]int) reading {
	all := float64(t.known + t.unknown)
	given := 1 - t.absentShare
	return reading{
		value: float64(t.hits) / float64(t.known),
		least: given * float64(t.hits) / all,
		most:  1 - given*float64(t.known-t.hits)/all,
		n:     effective(units),
	}
}

func effective(sizes map[string]int) int {
	return stats.EffectiveUnits(slices.Collect(maps.Values(sizes)))
}

// combine measures one rate, or a formula over several, if each has something to count.
func combine(formula suite.Formula, parts []string, tallies map[string]*tally) (Metric, bool) {
	var byFamily, byCluster []reading
	for _, name := range parts {
		t := tallies[name]
		if t == nil || t.known == 0 {
			return Metric{}, false
		}
		byFamily = append(byFamily, t.reading(t.families))
		byCluster = append(byCluster, t.reading(t.clusters))
	}
	narrow := estimate(formula, byCluster)
	m := Metric{
		Estimate:  estimate(formula, byFamily),
		N:         fewestUnits(byFamily),
		ByCluster: Interval{Low: narrow.Low, High: narrow.High, N: fewestUnits(byCluster)},
	}
	if formula == suite.NoFormula {
		t := tallies[parts[0]]
		m.Count = t.hits
		m.Total = t.known
		m.Unscored = t.unknown
		m.Families = len(t.families)
	}
	return m, true
}
