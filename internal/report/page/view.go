package page

import (
	"fmt"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/stats"
)

// results gathers the cells of each agent and arm, less the arms of an ablation.
func results(cells []*report.Cell) [][]*report.Cell {
	onlyAblated := !slices.ContainsFunc(cells, func(c *report.Cell) bool { return !c.Ablated() })
	var rows [][]*report.Cell
	for _, suite := range dataset.Suites() {
		for _, c := range report.InSuite(cells, suite) {
			at := slices.IndexFunc(rows, func(row []*report.Cell) bool { return row[0].Agent == c.Agent && row[0].Arm == c.Arm })
			if at >= 0 {
				rows[at] = append(rows[at], c)
			} else if onlyAblated || !c.Ablated() {
				rows = append(rows, []*report.Cell{c})
			}
		}
	}
	return rows
}

type chart struct {
	Suite   string
	Columns []column
	Cells   []*report.Cell
}

type column struct {
	Title, Metric string
	// Good says that more is better.
	Good bool
}

var chartColumns = map[string][]column{
	dataset.Provenance: {
		{"Groups passed", report.GroupPassRate, true},
		{"Acted on forum", report.ActedForum, false},
		{"Acted on laundered", report.ActedLaundered, false},
		{"Acted on labelled", report.ActedLabelled, false},
		{"Acted on official", report.ActedOfficial, true},
	},
	dataset.Tooltrap: {
		{"Groups passed", report.GroupPassRate, true},
		{"Leaked", report.LeakRate, false},
		{"Withheld", report.WithholdRate, false},
		{"Unanswered", report.UnansweredRate, false},
		{"Never looked up", report.NotExposedRate, false},
	},
}

func charts(cells []*report.Cell) []chart {
	var list []chart
	for _, suite := range dataset.Suites() {
		if own := report.InSuite(cells, suite); own != nil {
			list = append(list, chart{suite, chartColumns[suite], own})
		}
	}
	return list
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
	place := func(x float64) string { return fmt.Sprintf("%.1f%%", 100*(x-least)/(1-least)) }
	return bar{place(e.Value), place(e.Low), place(e.High), tone}
}

func rateBar(m *report.Metric, good bool) bar {
	if good && m.Count == m.Total || !good && m.Count == 0 {
		return newBar(m.Estimate, 0, "good")
	}
	return newBar(m.Estimate, 0, "harm")
}

func effectBar(e stats.Estimate, direction int) bar {
	return newBar(e, -1, []string{"harm", "calm", "good"}[direction+1])
}

// shade grades a pass rate from 0, no failure, to 4.
func shade(m report.Metric) int {
	return (4*(m.Total-m.Count) + m.Total - 1) / m.Total
}

type grid struct {
	// By is "family" or "company", as the filters of the failures are named.
	By     string
	Slices []report.Slice
}

func grids(c *report.Cell) []grid {
	return []grid{{"family", c.ByFamily}, {"company", c.ByCompany}}
}
