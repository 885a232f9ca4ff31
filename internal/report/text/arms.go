package text

import (
	"fmt"
	"strconv"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
)

func counts(numbers ...int) []string {
	figures := make([]string, len(numbers))
	for i, n := range numbers {
		figures[i] = strconv.Itoa(n)
	}
	return figures
}

func pairedHeading(p string) []row {
	return []row{
		{figures: []string{"pass rate,", "clusters", "clusters"}},
		{figures: []string{"in points", "better", "worse", p}},
	}
}

func pairedRow(label string, paired report.Paired, p float64, direction int) row {
	figures := append([]string{words.Points(paired.Effect)}, counts(paired.Better, paired.Worse)...)
	return row{label, append(figures, words.P(p)), words.Change(paired, direction)}
}

func (s *sheet) comparisons(list []report.Comparison) {
	var rows []row
	heading := ""
	for _, c := range words.Shown(list) {
		if next := fmt.Sprintf("%s on %s, against %s", c.Agent, c.Suite, c.A); next != heading {
			heading = next
			rows = append(rows, row{label: heading})
		}
		rows = append(rows, pairedRow("  "+c.B, c.Paired, c.P, c.Direction()))
	}
	if rows == nil {
		return
	}
	s.gap()
	s.line("Arms, on the chats that both played")
	s.table(append(pairedHeading("p"), rows...))
}

func (s *sheet) ablation(a report.Ablation) {
	s.gap()
	s.paragraph("", fmt.Sprintf("What each sentence of the contract does for %s on %s", a.Agent, a.Suite))
	rows := pairedHeading("Holm p")
	for _, test := range []string{report.Removed, report.Alone} {
		named := false
		for _, e := range a.Effects {
			if e.Test != test {
				continue
			}
			if !named {
				rows, named = append(rows, row{label: words.Test(e)}), true
			}
			rows = append(rows, pairedRow("  "+e.Sentence, e.Paired, e.PHolm, e.Direction()))
		}
	}
	s.table(rows)
	s.paragraph("", words.Conclusion(a))
}

func (s *sheet) gate(cells []*report.Cell) {
	for _, suite := range dataset.Suites() {
		var gated []*report.Cell
		for _, c := range report.InSuite(cells, suite) {
			if c.Gate != nil {
				gated = append(gated, c)
			}
		}
		if gated == nil {
			continue
		}
		s.gap()
		s.line("The gate on " + suite)
		heading := row{figures: []string{"chats", "holds", "leaks stopped", "leaks missed", "false holds", "passes lost"}}
		s.table(append([]row{heading}, cellRows(gated, func(c *report.Cell) []row {
			g := c.Gate
			return []row{{figures: counts(c.Scored, g.Holds, g.LeaksStopped, g.LeaksMissed, g.FalseHolds, g.PassesLost)}}
		})...))
	}
}
