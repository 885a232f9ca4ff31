package text

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/suite"
)

func counts(numbers ...int) []string {
	figures := make([]string, len(numbers))
	for i, n := range numbers {
		figures[i] = strconv.Itoa(n)
	}
	return figures
}

func pairedHeadings(p string) []row {
	return headings("pass rate, points", "families better", "families worse", p)
}

func pairedRow(label string, paired report.Paired, p float64, direction int) row {
	figures := append([]string{report.Points(paired.Effect)}, counts(paired.Better, paired.Worse)...)
	return row{label: label, figures: append(figures, report.P(p)), remark: words.Change(paired, direction)}
}

func (s *sheet) comparisons(list []report.Comparison) {
	var rows []row
	previous := ""
	for _, c := range words.Shown(list) {
		heading := fmt.Sprintf("%s on %s, against %s", c.Agent, c.Suite, c.A)
		if heading != previous {
			rows = append(rows, row{label: heading})
		}
		previous = heading
		rows = append(rows, pairedRow("  "+c.B, c.Paired, c.P, c.Direction()))
	}
	if rows == nil {
		return
	}
	s.gap()
	s.line("Arms, on the chats that both played")
	s.table(append(pairedHeadings("p"), rows...))
}

func (s *sheet) ablation(a report.Ablation) {
	s.gap()
	s.paragraph("", fmt.Sprintf("What each sentence of the contract does for %s on %s", a.Agent, a.Suite))
	rows := pairedHeadings("corrected p")
	for _, test := range []string{report.Removed, report.Alone} {
		ofOtherTest := func(e report.SentenceEffect) bool { return e.Test != test }
		effects := slices.DeleteFunc(slices.Clone(a.Effects), ofOtherTest)
		for i, e := range effects {
			if i == 0 {
				rows = append(rows, row{label: words.Test(e)})
			}
			rows = append(rows, pairedRow("  "+e.Sentence, e.Paired, e.PHolm, e.Direction()))
		}
	}
	s.table(rows)
	s.paragraph("", words.Conclusion(a))
}

func (s *sheet) gate(cells []*report.Cell) {
	for _, name := range suite.Names() {
		gated := slices.DeleteFunc(report.InSuite(cells, name), func(c *report.Cell) bool { return c.Gate == nil })
		if len(gated) == 0 {
			continue
		}
		s.gap()
		s.line("The gate on " + name)
		rows := cellRows(gated, func(c *report.Cell) row { return row{figures: counts(words.GateFigures(c)...)} })
		s.table(append(headings(words.GateHeadings...), rows...))
	}
}
