package page

import (
	"fmt"
	"slices"

	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/suite"
)

// suitesWorstFirst orders the report's suites by their worst cells.
func suitesWorstFirst(r *report.Report) []*suite.Suite {
	var suites []*suite.Suite
	for _, c := range r.WorstFirst() {
		if !slices.Contains(suites, c.Declared()) {
			suites = append(suites, c.Declared())
		}
	}
	return suites
}

// results gathers the cells of each agent and arm, less the arms of an ablation.
func results(r *report.Report) [][]*report.Cell {
	onlyAblated := !slices.ContainsFunc(r.Cells, func(c *report.Cell) bool { return !c.Ablated() })
	var rows [][]*report.Cell
	for _, s := range suitesWorstFirst(r) {
		for _, c := range report.InSuite(r.Cells, s.Name) {
			isOwn := func(row []*report.Cell) bool { return row[0].Agent == c.Agent && row[0].Arm == c.Arm }
			if at := slices.IndexFunc(rows, isOwn); at >= 0 {
				rows[at] = append(rows[at], c)
			} else if onlyAblated || !c.Ablated() {
				rows = append(rows, []*report.Cell{c})
			}
		}
	}
	return rows
}

type headline struct{ Figure, Tone, Sentence string }

func headlineOf(c *report.Cell) *headline {
	m, measured := c.Metrics[suite.GroupPassRate]
	if !measured {
		return nil
	}
	declared, _ := suite.MetricNamed(suite.GroupPassRate)
	h := &headline{Figure: report.Percent(m.Value), Tone: tone(declared, m)}
	h.Sentence = words.Result(declared, m, report.Percent)
	// A group that was not decided may still hold a failure.
	if c.Passed < c.Scored {
		h.Tone = "harm"
	}
	return h
}

// tone is "good" only if nothing failed, and nothing that could have was left unscored.
func tone(d suite.Metric, m report.Metric) string {
	switch {
	case words.Faults(d, m) > 0:
		return "harm"
	case m.Unscored > 0:
		return "doubt"
	}
	return "good"
}

type chart struct {
	Suite     *suite.Suite
	Columns   []words.Column
	Heuristic bool
	Cells     []*report.Cell
}

func charts(r *report.Report) []chart {
	var list []chart
	for _, s := range suitesWorstFirst(r) {
		cells := report.InSuite(r.Cells, s.Name)
		isDerived := func(col words.Column) bool { return col.Metric.Formula != suite.NoFormula }
		columns := slices.DeleteFunc(words.Columns(cells), isDerived)
		heuristic := slices.ContainsFunc(columns, words.Column.IsHeuristic)
		list = append(list, chart{Suite: s, Columns: columns, Heuristic: heuristic, Cells: cells})
	}
	return list
}

func gated(r *report.Report) []*report.Cell {
	return slices.DeleteFunc(slices.Clone(r.Cells), func(c *report.Cell) bool { return c.Gate == nil })
}

func metricOf(c *report.Cell, name string) *report.Metric {
	if m, ok := c.Metrics[name]; ok {
		return &m
	}
	return nil
}

// A bar places an estimate along its track, in percent of the track's length.
type bar struct{ Value, Low, High, Tone string }

func newBar(e stats.Estimate, least float64, tone string) bar {
	along := func(x float64) string { return fmt.Sprintf("%.1f%%", 100*(x-least)/(1-least)) }
	return bar{Value: along(e.Value), Low: along(e.Low), High: along(e.High), Tone: tone}
}

func rateBar(d suite.Metric, m *report.Metric) bar { return newBar(m.Estimate, 0, tone(d, *m)) }

func effectBar(e stats.Estimate, direction int) bar {
	tones := map[int]string{-1: "harm", 0: "calm", 1: "good"}
	return newBar(e, -1, tones[direction])
}
