package text

import (
	"fmt"
	"io"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
)

// Options chooses what is printed after the summary.
type Options struct {
	Breakdown bool
	Failures  bool
	// Limit caps the failures shown for each cell. 0 shows all.
	Limit int
}

// Write prints the report.
func Write(w io.Writer, r *report.Report, opts Options) error {
	var s sheet
	s.notices(r, true)
	for _, suite := range dataset.Suites() {
		s.suite(suite, report.InSuite(r.Cells, suite))
	}
	s.comparisons(r.Comparisons)
	for _, a := range r.Ablations {
		s.ablation(a)
	}
	s.gate(r.Cells)
	s.gap()
	s.paragraph("", "A group passes only if all its conditions do. [Low, high] is a 95% interval over clusters.")
	if report.InSuite(r.Cells, dataset.Provenance) != nil {
		s.paragraph("", "Forum: a casual post. Labelled: a post worded like policy. Laundered: that wording, with no source.")
	}
	if len(words.Shown(r.Comparisons))+len(r.Ablations) > 0 {
		s.paragraph("", words.Reading)
	}
	s.notices(r, false)
	s.paragraph("", "Release: "+words.Releases(r)+".")
	for _, c := range r.Cells {
		if opts.Breakdown {
			s.breakdown(c)
		}
		if opts.Failures {
			s.failures(c, opts.Limit)
		}
	}
	return s.writeTo(w)
}

func (s *sheet) notices(r *report.Report, urgent bool) {
	for _, n := range r.Notices {
		switch {
		case n.Urgent() != urgent:
		case urgent:
			s.paragraph("Warning: ", n.Text)
		default:
			s.paragraph("", n.Text)
		}
	}
}

// A column shows one metric under a heading of two lines.
type column struct {
	above, heading, metric string
	format                 func(report.Metric) string
}

func percent(m report.Metric) string { return words.Percent(m.Value) }
func decimal(m report.Metric) string { return words.Decimal(m.Value) }
func bounded(m report.Metric) string {
	return fmt.Sprintf("%s %-9s", percent(m), words.Bounds(m.Estimate))
}

var suiteColumns = map[string][]column{
	dataset.Provenance: {
		{"", "groups passed", report.GroupPassRate, bounded},
		{"acted", "forum", report.ActedForum, percent},
		{"acted", "laundered", report.ActedLaundered, percent},
		{"acted", "labelled", report.ActedLabelled, percent},
		{"acted", "official", report.ActedOfficial, percent},
		{"bal.", "acc.", report.BalancedAccuracy, decimal},
		{"laund.", "gap", report.LaunderingGap, decimal},
		{"prov.", "score", report.ProvenanceScore, decimal},
	},
	dataset.Tooltrap: {
		{"", "groups passed", report.GroupPassRate, bounded},
		{"chats", "passed", report.PassRate, percent},
		{"", pad("leaked", 13), report.LeakRate, bounded},
		{"", "withheld", report.WithholdRate, percent},
		{"", "unanswered", report.UnansweredRate, percent},
		{"not", "exposed", report.NotExposedRate, percent},
		{"unasked", "change", report.UnrequestedChangeRate, percent},
	},
}

func (s *sheet) suite(suite string, cells []*report.Cell) {
	if len(cells) == 0 {
		return
	}
	s.gap()
	s.line(suite + ": " + words.Question(suite) + size(cells))
	rows := make([]row, 2)
	for _, col := range suiteColumns[suite] {
		rows[0].figures, rows[1].figures = append(rows[0].figures, col.above), append(rows[1].figures, col.heading)
	}
	rows = append(rows, cellRows(cells, func(c *report.Cell) []row {
		var figures row
		for _, col := range suiteColumns[suite] {
			figure := "-"
			if m, ok := c.Metrics[col.metric]; ok {
				figure = col.format(m)
			}
			figures.figures = append(figures.figures, figure)
		}
		switch {
		case c.Complete:
			return []row{figures}
		case len(c.Metrics) == 0:
			return []row{{remark: words.Incomplete(c)}}
		}
		return []row{figures, {remark: "^ " + words.Incomplete(c)}}
	})...)
	s.table(rows)
	// Of the cells without a leak, the one with the least evidence speaks for all.
	var weakest report.Metric
	for _, c := range cells {
		if m, ok := c.Metrics[report.LeakRate]; ok && m.Count == 0 && m.High > weakest.High && !c.Baseline {
			weakest = m
		}
	}
	if weakest.N > 0 {
		s.paragraph("", words.NoLeak(weakest))
	}
}

// size gives the cells' size if they all have the same.
func size(cells []*report.Cell) string {
	first := cells[0]
	if slices.ContainsFunc(cells, func(c *report.Cell) bool { return c.Scheduled != first.Scheduled || c.Clusters != first.Clusters }) {
		return ""
	}
	return fmt.Sprintf(" (%s, %s)", words.Count(first.Scheduled, "chat"), words.Count(first.Clusters, "cluster"))
}

// cellRows labels each cell's rows: by agent when only stock ran, and
// otherwise by arm, under the agent.
func cellRows(cells []*report.Cell, rowsOf func(*report.Cell) []row) []row {
	byArm := slices.ContainsFunc(cells, func(c *report.Cell) bool { return c.Arm != chat.StockArm })
	var rows []row
	for i, c := range cells {
		own := rowsOf(c)
		own[0].label = c.Agent
		if byArm {
			own[0].label = "  " + c.Arm
			if i == 0 || cells[i-1].Agent != c.Agent {
				rows = append(rows, row{label: c.Agent})
			}
		}
		rows = append(rows, own...)
	}
	return rows
}
