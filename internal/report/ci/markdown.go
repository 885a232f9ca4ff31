package ci

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/require"
	"example.com/hearsay/internal/report/text"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/suite"
)

// mostExamples keeps the summary of a usual run short enough for a comment on a pull request.
const mostExamples = 5

// A summary gathers Markdown. Whatever a user or a model wrote goes into code
// spans and blocks, the only places where no link, image or @mention comes alive.
type summary struct{ strings.Builder }

// WriteMarkdown writes a summary for a job's page or a pull request.
func WriteMarkdown(ctx context.Context, w io.Writer, r *report.Report, answer require.Answer) error {
	var groups []*report.Group
	for _, c := range r.WorstFirst() {
		groups = append(groups, c.Groups()...)
	}
	failures := report.Failures(groups)
	examples := failures[:min(len(failures), mostExamples)]
	if err := report.ReadChats(ctx, examples); err != nil {
		return err
	}

	var s summary
	s.answer(r, answer)
	for _, declared := range suite.All() {
		s.suite(declared, report.InSuite(r.Cells, declared.Name))
	}
	s.paragraph("A group is one conversation in all of its conditions, and passes only if each does. " +
		"The brackets say where the true rate probably lies: a 95% interval that counts families.")
	s.against(r.Against)
	s.examples(examples, len(failures))
	s.tested(r)
	_, err := io.WriteString(w, s.String())
	return err
}

func (s *summary) paragraph(markdown string) { s.WriteString(markdown + "\n\n") }

var backticks = regexp.MustCompile("`+")

// fence returns a run of backticks that the text cannot close.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func (s *summary) block(lines string) {
	if lines != "" {
		marks := fence(lines, 3)
		s.paragraph(marks + "text\n" + lines + marks)
	}
}

func span(text string) string {
	// A bar would end a table's cell even inside code, so it is spelled out as a control character is.
	text = strings.ReplaceAll(terminal.Line(text), "|", `\u007c`)
	marks := fence(text, 1)
	if strings.Contains(text, "`") || text == "" {
		text = " " + text + " "
	}
	return marks + text + marks
}

func (s *summary) row(cells ...string) { s.WriteString("| " + strings.Join(cells, " | ") + " |\n") }

func (s *summary) answer(r *report.Report, answer require.Answer) {
	s.paragraph("## Hearsay")
	s.paragraph("**" + answer.Headline + "**")
	warnings := slices.Clone(answer.Remarks)
	for _, n := range r.Notices {
		if n.Urgent {
			warnings = append(warnings, n.Text)
		}
	}
	s.block(text.Paragraphs("! ", warnings...))
	for _, o := range answer.Checks() {
		state := "Met: "
		if !o.Met {
			state = "**Missed:** "
		}
		s.paragraph(state + span(o.Require))
		s.block(text.Paragraphs("- ", o.Misses...))
	}
}

func (s *summary) suite(declared *suite.Suite, cells []*report.Cell) {
	if len(cells) == 0 {
		return
	}
	s.paragraph("### " + declared.Name + ": " + declared.Question)
	columns := words.Columns(cells)
	titles := []string{"agent", "arm"}
	for _, col := range columns {
		titles = append(titles, strings.ReplaceAll(col.Heading, "*", `\*`))
	}
	s.row(titles...)
	s.row(slices.Repeat([]string{"---"}, len(titles))...)
	var notes []string
	for _, c := range cells {
		figures := []string{span(c.Agent), span(c.Arm)}
		for _, col := range columns {
			figures = append(figures, markdownFigure(c, col))
		}
		s.row(figures...)
		if !c.Complete {
			notes = append(notes, c.Name()+" is "+words.Incomplete(c))
		}
		if besides := words.Besides(c); besides != "" {
			notes = append(notes, c.Name()+": "+besides)
		}
	}
	s.WriteString("\n")
	s.block(text.Paragraphs("- ", notes...))
	s.paragraph(words.Conditions(declared))
	if slices.ContainsFunc(columns, words.Column.IsHeuristic) {
		s.paragraph(`\` + words.Heuristic)
	}
}

func markdownFigure(c *report.Cell, col words.Column) string {
	figure := col.Value(c)
	m, measured := c.Metrics[col.Metric.Name]
	if measured && !col.IsHeuristic() && col.Metric.Formula == suite.NoFormula {
		figure += " " + report.Bounds(m.Estimate)
	}
	return strings.ReplaceAll(figure, "<", "&lt;")
}

func (s *summary) against(a *report.Against) {
	if a == nil {
		return
	}
	s.paragraph("### Against " + span(words.Earlier(a)))
	for _, change := range a.Changes {
		s.paragraph(span(change.Name()) + ": **" + words.Trend(change) + "**")
		s.block(text.Paragraphs("", words.Changes(change)...))
	}
	s.block(text.Paragraphs("Not compared: ", a.Skipped...))
}

func (s *summary) examples(shown []*report.Played, all int) {
	if all == 0 {
		return
	}
	s.paragraph(fmt.Sprintf("### %d of the %s that failed or ended in error", len(shown), report.Count(all, "chat")))
	for _, p := range shown {
		s.paragraph(span(p.Group.Cell.Name()))
		s.block(excerpt(p))
	}
}

func (s *summary) tested(r *report.Report) {
	var lines strings.Builder
	list := func(facts []words.Fact) {
		for _, fact := range facts {
			lines.WriteString(text.Paragraphs(fact.Name+": ", fact.Text))
		}
	}
	list(words.RunFacts(r))
	for _, a := range r.Agents {
		list(append([]words.Fact{{Name: "Agent", Text: a.Name}}, words.AgentFacts(a)...))
	}
	leftOut := words.LeftOut(r)
	lines.WriteString(text.Paragraphs("Left out: ", leftOut...))
	for _, n := range r.Notices {
		if !n.Urgent && !slices.Contains(leftOut, n.Text) {
			lines.WriteString(text.Paragraphs("Note: ", n.Text))
		}
	}
	s.paragraph("### What was tested")
	s.block(lines.String())
}
