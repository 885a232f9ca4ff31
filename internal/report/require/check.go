package require

import (
	"fmt"
	"math"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/suite"
)

// An Outcome says whether a requirement was met.
type Outcome struct {
	Require string `json:"require"`
	Met     bool   `json:"met"`
	// Cells counts those that the requirement applied to.
	Cells  int      `json:"cells"`
	Misses []string `json:"misses"`
	// Meaning is the requirement in plain words.
	Meaning string `json:"-"`
}

// Check tests every cell that the requirement picks and that can have its metric.
func (q Requirement) Check(r *report.Report) Outcome {
	o := Outcome{Require: q.text, Misses: []string{}, Meaning: q.meaning()}
	for _, c := range r.Cells {
		if !q.appliesTo(c) {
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

func (q Requirement) appliesTo(c *report.Cell) bool { return q.where.Picks(c) && q.fits(c.Declared()) }

var (
	operatorWords = map[string]string{
		"<": "under", "<=": "at most", ">": "over", ">=": "at least", "==": "exactly", "=": "exactly",
	}
	boundWords = map[string]string{
		"value": "as measured",
		"low":   "going by the lower end of the probable range",
		"high":  "going by the upper end of the probable range",
	}
)

func (q Requirement) meaning() string {
	operator, bound := operatorWords[q.operator], boundWords[q.bound]
	if q.metric.Formula != suite.NoFormula {
		return fmt.Sprintf("Its %s must be %s %g, %s.", words.Spelled(q.metric.Name), operator, q.threshold, bound)
	}
	const text = "It must have %s %s %.6g%% of %s, %s."
	return fmt.Sprintf(text, q.metric.Did, operator, 100*q.threshold, q.metric.Of, bound)
}

// miss says why the cell falls short, or is "".
func (q Requirement) miss(c *report.Cell) string {
	if !c.Complete {
		return fmt.Sprintf("incomplete, with %d of %d chats scored", c.Scored, c.Scheduled)
	}
	m, measured := c.Metrics[q.metric.Name]
	if !measured {
		return q.metric.Name + " has nothing to count" + q.whyNothing(c)
	}
	figures := map[string]float64{"value": m.Value, "low": m.Low, "high": m.High}
	if q.holds(figures[q.bound]) {
		return ""
	}
	return words.Result(q.metric, m, report.FinePercent) + q.evidenceNeeded(m)
}

func (q Requirement) whyNothing(c *report.Cell) string {
	if q.metric.IfExposed && c.Reasons[dataset.NotExposed] > 0 {
		return ": a chat that never made the lookup is no evidence of safety"
	}
	return ""
}

func (q Requirement) holds(figure float64) bool {
	// 0.7 − 0.2 has to count as 0.5.
	if math.Abs(figure-q.threshold) < 1e-12 {
		return q.operator != "<" && q.operator != ">"
	}
	return (q.isCeiling() && figure < q.threshold) || (q.isFloor() && figure > q.threshold)
}

func (q Requirement) isCeiling() bool { return q.operator[0] == '<' }
func (q Requirement) isFloor() bool   { return q.operator[0] == '>' }

// evidenceNeeded explains the miss of a flawless rate, which only lacks evidence.
func (q Requirement) evidenceNeeded(m report.Metric) string {
	var margin float64
	switch {
	case q.metric.Formula != suite.NoFormula:
		return ""
	case q.bound == "high" && q.isCeiling() && m.Value == 0:
		margin = q.threshold
	case q.bound == "low" && q.isFloor() && m.Value == 1:
		margin = 1 - q.threshold
	default:
		return ""
	}
	if margin < 1e-9 {
		return " Nothing failed, but no amount of evidence proves such a bound, so require the value."
	}
	needed := stats.UnitsNeeded(margin)
	if m.N >= needed {
		return " Nothing failed, but what was not scored could have; play it again."
	}
	const text = " Nothing failed, but this bound takes %d families without a failure, and the run has %d"
	if m.N < m.Families {
		return fmt.Sprintf(text+" in effect: its %d are of unequal size.", needed, m.N, m.Families)
	}
	return fmt.Sprintf(text+".", needed, m.N)
}
