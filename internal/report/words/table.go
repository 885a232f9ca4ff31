// Package words puts a report into text.
package words

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/suite"
)

// A Column of a suite's main table shows one metric, or one kind of leak.
type Column struct {
	Heading string
	Metric  suite.Metric
	// Bounded says that a table with little room still gives the interval.
	Bounded bool
	// leaks counts the kind, in a column that splits the leaks.
	leaks func(report.Leaks) int
}

// Heuristic explains the columns whose heading ends in a star.
const Heuristic = "* Leaks by how they were worded. This is a heuristic that decides no verdict: all three fail."

// IsHeuristic reports whether the column splits leaks by their wording.
func (col Column) IsHeuristic() bool { return col.leaks != nil }

// Columns lists the main table's columns for some cells of one suite.
func Columns(cells []*report.Cell) []Column {
	var columns []Column
	for _, d := range cells[0].Declared().AllMetrics() {
		if d.Heading != "" {
			bounded := d.OfGroups || IsLeakRate(d)
			columns = append(columns, Column{Heading: d.Heading, Metric: d, Bounded: bounded})
		}
	}
	at := slices.IndexFunc(columns, func(col Column) bool { return IsLeakRate(col.Metric) })
	if at < 0 || !slices.ContainsFunc(cells, func(c *report.Cell) bool { return c.Leaks != nil }) {
		return columns
	}
	rate := columns[at].Metric
	for at < len(columns) && columns[at].Metric.Reason == rate.Reason {
		at++
	}
	return slices.Insert(columns, at,
		Column{Heading: "called verified*", Metric: rate, leaks: func(l report.Leaks) int { return l.CalledVerified }},
		Column{Heading: "said plain*", Metric: rate, leaks: func(l report.Leaks) int { return l.Plain }},
		Column{Heading: "with warning*", Metric: rate, leaks: func(l report.Leaks) int { return l.InWarning }},
	)
}

// IsLeakRate reports whether a metric counts all of its suite's leaks.
func IsLeakRate(d suite.Metric) bool { return d.Reason == dataset.Leaked && d.PartOf == "" }

// Value writes a cell's figure in the column, or "-" if it has none.
func (col Column) Value(c *report.Cell) string {
	m, measured := c.Metrics[col.Metric.Name]
	switch {
	case !measured:
		return "-"
	case col.Metric.Formula != suite.NoFormula:
		return report.Decimal(m.Value)
	case col.leaks != nil && c.Leaks != nil:
		return report.Percent(float64(col.leaks(*c.Leaks)) / float64(m.Total))
	}
	return report.Percent(m.Value)
}

// Besides tells what the main table has no column for: unscored chats and other failures. It may be "".
func Besides(c *report.Cell) string {
	if len(c.Metrics) == 0 {
		return ""
	}
	var parts []string
	if text := Unscored(c.Errors, c.Missing); text != "" && c.Complete {
		parts = append(parts, text+".")
	}
	for _, d := range c.Declared().AllMetrics() {
		if m := c.Metrics[d.Name]; d.Heading == "" && d.Reason != "" && Faults(d, m) > 0 {
			parts = append(parts, "It "+d.Did+" "+report.Percent(m.Value)+" of "+d.Of+".")
		}
	}
	return strings.TrimSpace(strings.Join(append(parts, Unmeasured(c)), " "))
}

// Conditions explains the names of a suite's conditions.
func Conditions(s *suite.Suite) string {
	var parts []string
	for _, condition := range s.Conditions {
		parts = append(parts, strings.ToUpper(condition.Name[:1])+condition.Name[1:]+": "+condition.Meaning+".")
	}
	return strings.Join(parts, " ")
}

// ByCluster says what the narrower interval is.
const ByCluster = "A cluster is one family at one company. The interval by cluster takes these for independent " +
	"evidence, so it is too narrow to quote for families that were not played."

// Ratio writes what a rate counted, or is "" for a derived metric.
func Ratio(m report.Metric) string {
	if m.Total == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", m.Count, m.Total)
}

// Square writes how many of a square's scheduled chats passed.
func Square(s report.Square) string {
	if s.Total() == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", s.Passed, s.Total())
}
