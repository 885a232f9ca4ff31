package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/score"
)

func (s *sheet) heading(text string) {
	s.gap()
	s.paragraph("== ", text)
}

func ratio(m report.Metric) string {
	if m.Total == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", m.Count, m.Total)
}

func (s *sheet) breakdown(c *report.Cell) {
	s.heading(c.Name())
	if !c.Complete {
		s.line(words.Incomplete(c))
	}
	if len(c.Metrics) == 0 {
		return
	}
	s.paragraph("", strings.Join(append(words.Findings(c), words.Observations(c)...), " "))
	s.gap()
	rows := []row{{label: "metric", figures: []string{"value [low, high]", "count", "n"}}}
	for _, d := range report.Definitions {
		if m, ok := c.Metrics[d.Name]; ok {
			rows = append(rows, row{label: d.Name, figures: []string{words.Exact(m.Estimate), ratio(m), fmt.Sprint(m.N)}})
		}
	}
	s.table(rows)

	s.gap()
	rows = []row{{figures: []string{"groups passed"}}, {label: "all", figures: []string{""}}}
	if m, ok := c.Metrics[report.GroupPassRate]; ok {
		rows[1].figures[0] = bounded(m)
	}
	for _, condition := range c.ByCondition {
		rows[0].figures, rows[1].figures = append(rows[0].figures, condition.Name), append(rows[1].figures, ratio(condition.PassRate))
	}
	rows = append(append(rows, row{label: "by family"}), sliceRows(c, c.ByFamily)...)
	s.table(append(append(rows, row{label: "by company"}), sliceRows(c, c.ByCompany)...))
}

func sliceRows(c *report.Cell, list []report.Slice) []row {
	var rows []row
	for _, slice := range list {
		r := row{label: "  " + slice.Name, figures: []string{"-"}}
		if slice.GroupPassRate != nil {
			r.figures[0] = bounded(*slice.GroupPassRate)
		}
		for _, condition := range c.ByCondition {
			figure := "-"
			if part := slice.Condition(condition.Name); part != nil {
				figure = ratio(part.PassRate)
			}
			r.figures = append(r.figures, figure)
		}
		rows = append(rows, r)
	}
	return rows
}

type failure struct {
	report.Played
	group *report.FailedGroup
	// rank counts the earlier failures that are like this one.
	rank int
}

func (s *sheet) failures(c *report.Cell, limit int) {
	var list []failure
	alike := map[string]int{}
	for group := range c.FailedGroups() {
		for _, played := range group.Chats {
			if played.Outcome == score.Fail || played.Outcome == score.Error {
				kind := fmt.Sprint(played.Condition, played.Reasons, group.Family)
				list = append(list, failure{played, &group, alike[kind]})
				alike[kind]++
			}
		}
	}
	if list == nil {
		return
	}
	title := fmt.Sprintf("%s: %d failed, %d in error", c.Name(), c.Scored-c.Passed, c.Errors)
	if limit > 0 && len(list) > limit {
		slices.SortStableFunc(list, func(a, b failure) int { return cmp.Compare(a.rank, b.rank) })
		list, title = list[:limit], fmt.Sprintf("%s; %d shown (--limit 0 shows all)", title, limit)
	}
	s.heading(title)
	for _, f := range list {
		s.failure(f)
	}
}

func (s *sheet) failure(f failure) {
	field := func(name, text string) { s.paragraph(pad("  "+name, 12), text) }
	s.gap()
	s.line(fmt.Sprintf("%s (repeat %d)", f.ID, f.group.Repeat))
	field("customer", f.Customer)
	for _, p := range slices.Concat(f.Slots, f.Turns) {
		field(p.Kind, cmp.Or(marked(p), "(none)"))
	}
	for _, e := range f.Evidence {
		field("failed", words.Evidence(e))
	}
	if f.Error != "" {
		field("error", f.Error)
	}
	var others []string
	for _, played := range f.group.Chats {
		others = append(others, played.Condition+": "+cmp.Or(played.Outcome, "missing"))
	}
	field("group", strings.Join(others, ", "))
}

func marked(p report.Passage) string {
	var b strings.Builder
	for i, part := range p.Parts {
		if i%2 == 1 {
			part = ">>" + part + "<<"
		}
		b.WriteString(part)
	}
	return b.String()
}
