package render

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/report"
)

// mostExamples keeps the summary of a usual run short enough for a comment on a pull request.
const mostExamples = 5

// A summary gathers Markdown. Whatever a user or a model wrote goes into code
// spans and blocks, the only places where no link, image or @mention comes alive.
type summary struct{ strings.Builder }

// Markdown writes a summary for a job's page or a pull request.
func Markdown(ctx context.Context, w io.Writer, v *report.View) error {
	failures := report.Failures(v.Groups())
	examples := failures[:min(len(failures), mostExamples)]
	if err := report.ReadChats(ctx, examples); err != nil {
		return err
	}

	var s summary
	s.answer(v)
	for _, section := range v.Sections {
		for _, p := range section.Panels {
			s.panel(p)
		}
		s.paragraph(section.Help)
	}
	if len(failures) > 0 {
		const title = "### %d of the %s that failed, ended in error or were disputed"
		s.paragraph(fmt.Sprintf(title, len(examples), report.Count(len(failures), "chat")))
	}
	for _, c := range examples {
		s.paragraph(span(c.Group.Cell))
		s.block(excerpt(c))
	}
	var tested strings.Builder
	for _, fact := range slices.Concat(v.Tested...) {
		tested.WriteString(wrapped(fact.Name+": ", fact.Text))
	}
	s.paragraph("### What was tested")
	s.block(tested.String() + wrapped("Note: ", v.Notes...))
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

func (s *summary) answer(v *report.View) {
	s.paragraph("## Hearsay")
	headline := v.Answer.Headline
	if subject := v.Answer.Subject; subject != "" {
		headline = strings.Replace(headline, subject, span(subject), 1)
	}
	s.paragraph("**" + headline + "**")
	s.block(wrapped("! ", slices.Concat(v.Answer.Remarks, v.Warnings)...))
	for _, o := range v.Answer.Checks() {
		state := "Met: "
		if !o.Met {
			state = "**Missed:** "
		}
		s.paragraph(state + span(o.Require))
		s.block(wrapped("- ", o.Misses...))
	}
}

func (s *summary) panel(p report.Panel) {
	title := "### " + p.Title
	if p.Subject != "" {
		title += " " + span(p.Subject)
	}
	s.paragraph(title)
	s.table(p.Table)
	for _, item := range p.Items {
		switch {
		case item.Verdict.Text != "":
			s.paragraph(span(item.Title) + ": **" + item.Verdict.Text + "**")
		case item.Title != "":
			s.paragraph(span(item.Title))
		}
		s.block(wrapped("", item.Lines...))
	}
	if p.Help != "" {
		s.paragraph(p.Help)
	}
}

func (s *summary) table(t report.Table) {
	if len(t.Rows) == 0 {
		return
	}
	// All rows of a table have the same labels.
	labels := func(rank, agent, label string) []string {
		var kept []string
		for i, has := range []string{t.Rows[0].Rank, t.Rows[0].Agent, t.Rows[0].Label} {
			if has != "" {
				kept = append(kept, []string{rank, agent, label}[i])
			}
		}
		return kept
	}
	titles := labels("rank", "agent", t.Label)
	for _, column := range t.Columns {
		titles = append(titles, column.Heading)
	}
	s.row(titles...)
	s.row(slices.Repeat([]string{"---"}, len(titles))...)
	var notes []string
	for _, r := range t.Rows {
		cells := labels(r.Rank, span(r.Agent), span(r.Label))
		for _, figure := range r.Figures {
			cells = append(cells, strings.ReplaceAll(strings.TrimSpace(figure.Text+" "+figure.Interval), "<", "&lt;"))
		}
		s.row(append(cells, slices.Repeat([]string{"-"}, len(titles)-len(cells))...)...)
		if r.Note != "" {
			notes = append(notes, r.Agent+" under "+r.Label+": "+r.Note)
		}
	}
	s.WriteString("\n")
	s.block(wrapped("- ", notes...))
}
