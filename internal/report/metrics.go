package report

import (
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

// A chatSet is the scheduled chats to measure: a cell's, or a slice of them.
type chatSet struct {
	results []*result
	groups  []group
	// absentShare is the part of the schedule that lies in shards that were not given.
	absentShare float64
}

// metrics returns each of the declared metrics that has something to count.
func (c chatSet) metrics(declared []suite.Metric) map[string]Metric {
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
