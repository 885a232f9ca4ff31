package text

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/suite"
)

func (s *sheet) heading(text string) {
	s.gap()
	s.paragraph("== ", text)
}

func (s *sheet) breakdown(c *report.Cell) {
	s.heading(c.Name())
	if !c.Complete {
		s.line(words.Incomplete(c))
	}
	if len(c.Metrics) == 0 {
		return
	}
	if m, measured := c.Metrics[suite.GroupPassRate]; measured {
		headline, _ := suite.MetricNamed(suite.GroupPassRate)
		s.paragraph("- ", words.Result(headline, m, report.Percent))
	}
	for _, finding := range words.Findings(c) {
		s.paragraph("- ", finding.Text)
	}
	for _, observation := range words.Observations(c) {
		s.paragraph("- ", observation)
	}
	if usage := words.Usage(c.Usage); usage != "" && !c.Baseline {
		s.paragraph("- ", strings.ToUpper(usage[:1])+usage[1:]+".")
	}
	s.gap()
	s.metrics(c)
	for _, grid := range c.Grids() {
		s.gap()
		s.grid(grid)
	}
}

func (s *sheet) metrics(c *report.Cell) {
	titles := []string{"value [low, high]", "count", "families", "by cluster", "clusters"}
	rows := []row{{label: "metric", figures: titles}}
	for _, d := range c.Declared().AllMetrics() {
		m, measured := c.Metrics[d.Name]
		if !measured {
			continue
		}
		narrow := fmt.Sprintf("[%s, %s]", report.Decimal(m.ByCluster.Low), report.Decimal(m.ByCluster.High))
		figures := []string{
			report.Exact(m.Estimate), words.Ratio(m), strconv.Itoa(m.N), narrow, strconv.Itoa(m.ByCluster.N),
		}
		rows = append(rows, row{label: d.Name, figures: figures})
	}
	s.table(rows)
	s.paragraph("", words.ByCluster)
}

func (s *sheet) grid(grid report.Grid) {
	rows := []row{{label: "chats passed, by " + grid.By, figures: append([]string{"all"}, grid.Conditions...)}}
	for _, r := range grid.Rows {
		line := row{label: "  " + r.Name, figures: []string{words.Square(r.All)}}
		for _, square := range r.Squares {
			line.figures = append(line.figures, words.Square(square))
		}
		if r.All.Unscored > 0 {
			line.remark = fmt.Sprintf("%d not scored", r.All.Unscored)
		}
		rows = append(rows, line)
	}
	s.table(rows)
}
