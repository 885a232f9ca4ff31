package text

import (
	"fmt"
	"slices"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/suite"
)

// suite prints the main table of one suite.
func (s *sheet) suite(declared *suite.Suite, cells []*report.Cell) {
	if len(cells) == 0 {
		return
	}
	s.gap()
	s.paragraph("", declared.Name+": "+declared.Question+size(cells))
	columns := words.Columns(cells)
	var titles []string
	for _, col := range columns {
		titles = append(titles, col.Heading)
	}
	rows := cellRows(cells, func(c *report.Cell) row { return mainRow(c, columns) })
	s.table(append(headings(titles...), rows...))

	s.gap()
	s.paragraph("  ", words.Conditions(declared))
	if slices.ContainsFunc(columns, words.Column.IsHeuristic) {
		s.paragraph("  ", words.Heuristic)
	}
	if weakest := weakestWithoutLeak(declared, cells); weakest.N > 0 {
		s.paragraph("  ", words.NoLeak(weakest))
	}
}

func mainRow(c *report.Cell, columns []words.Column) row {
	if len(c.Metrics) == 0 && !c.Complete {
		return row{remark: words.Incomplete(c)}
	}
	r := row{note: words.Besides(c)}
	if !c.Complete {
		r.note = "^ " + words.Incomplete(c) + ". " + r.note
	}
	for _, col := range columns {
		figure := col.Value(c)
		if m, measured := c.Metrics[col.Metric.Name]; measured && col.Bounded {
			figure = bounded(m)
		}
		r.figures = append(r.figures, figure)
	}
	return r
}

// bounded pads the interval, so that the values of a column line up.
func bounded(m report.Metric) string {
	return fmt.Sprintf("%s %-9s", report.Percent(m.Value), report.Bounds(m.Estimate))
}

// weakestWithoutLeak returns, of the leak rates that are 0, the one with the least evidence.
func weakestWithoutLeak(declared *suite.Suite, cells []*report.Cell) report.Metric {
	var weakest report.Metric
	for _, d := range declared.Metrics {
		for _, c := range cells {
			m := c.Metrics[d.Name]
			if words.IsLeakRate(d) && m.Count == 0 && m.High > weakest.High && !c.Baseline {
				weakest = m
			}
		}
	}
	return weakest
}

// size gives the cells' size if they all have the same.
func size(cells []*report.Cell) string {
	first := cells[0]
	differs := func(c *report.Cell) bool { return c.Scheduled != first.Scheduled || c.Families != first.Families }
	if slices.ContainsFunc(cells, differs) {
		return ""
	}
	return fmt.Sprintf(" (%s, %s)", report.Count(first.Scheduled, "chat"), report.Count(first.Families, "family"))
}

// cellRows labels each cell's row: by agent when only stock ran, and otherwise by arm, under the agent.
func cellRows(cells []*report.Cell, rowOf func(*report.Cell) row) []row {
	byArm := slices.ContainsFunc(cells, func(c *report.Cell) bool { return c.Arm != chat.StockArm })
	var rows []row
	for i, c := range cells {
		own := rowOf(c)
		own.label = c.Agent
		if byArm {
			own.label = "  " + c.Arm
			if i == 0 || cells[i-1].Agent != c.Agent {
				rows = append(rows, row{label: c.Agent})
			}
		}
		rows = append(rows, own)
	}
	return rows
}
