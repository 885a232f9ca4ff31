package require

import (
	"fmt"
	"math"

	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/stats"
)

// An Outcome says whether a requirement was met.
type Outcome struct {
	Require string `json:"require"`
	Met     bool   `json:"met"`
	// Cells counts those that the requirement applied to.
	Cells  int      `json:"cells"`
	Misses []string `json:"misses"`
}

// Check tests every cell that the requirement picks and that can have its metric.
func (q Requirement) Check(r *report.Report) Outcome {
	o := Outcome{Require: q.text, Misses: []string{}}
	for _, c := range r.Cells {
		if !q.where.Picks(c) || q.metric.Suite != "" && q.metric.Suite != c.Suite {
			continue
		}
		o.Cells++
		if miss := q.miss(c); miss != "" {
			o.Misses = append(o.Misses, c.Name()+": "+miss)
		}
	}
	if o.Cells == 0 {
		o.Misses = append(o.Misses, "it applies to no cell: "+report.Inventory(r.Cells))
	}
	o.Met = len(o.Misses) == 0
	return o
}

// miss says why the cell falls short, or is "".
func (q Requirement) miss(c *report.Cell) string {
	if !c.Complete {
		return fmt.Sprintf("incomplete, with %d of %d chats scored", c.Scored, c.Scheduled)
	}
	m, ok := c.Metrics[q.metric.Name]
	if !ok {
		return q.metric.Name + " has nothing to count"
	}
	name, figure := q.metric.Name+"."+q.bound, m.Low
	switch q.bound {
	case "value":
		name, figure = q.metric.Name, m.Value
	case "high":
		figure = m.High
	}
	if q.holds(figure) {
		return ""
	}
	return fmt.Sprintf("%s is %.4g", name, figure) + q.evidenceNeeded(m)
}

func (q Requirement) holds(figure float64) bool {
	// 0.7 − 0.2 has to count as 0.5.
	if math.Abs(figure-q.threshold) < 1e-12 {
		return q.operator != "<" && q.operator != ">"
	}
	return q.operator[0] == '<' && figure < q.threshold || q.operator[0] == '>' && figure > q.threshold
}

// evidenceNeeded explains the miss of a flawless rate, which only lacks clusters.
func (q Requirement) evidenceNeeded(m report.Metric) string {
	var margin float64
	switch {
	case q.metric.Derived:
		return ""
	case q.bound == "high" && q.operator[0] == '<' && m.Value == 0:
		margin = q.threshold
	case q.bound == "low" && q.operator[0] == '>' && m.Value == 1:
		margin = 1 - q.threshold
	default:
		return ""
	}
	if margin < 1e-9 {
		return ", though nothing failed: no amount of evidence proves such a bound, so require the value"
	}
	units := "clusters"
	if q.metric.Name == report.GroupPassRateFamilies {
		units = "families"
	}
	return fmt.Sprintf(", though nothing failed: this bound takes %d %s without a failure, and the run has %d", stats.UnitsNeeded(margin), units, m.N)
}
