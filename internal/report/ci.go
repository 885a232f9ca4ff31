package report

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/markdown"
	"example.com/hearsay/internal/base/terminal"
)

// mostExamples keeps the summary of a usual run short enough for a comment on a pull request.
const mostExamples = 5

// A summary gathers Markdown. Whatever a user or a model wrote goes into code
// spans and blocks, the only places where no link, image or @mention comes alive.
type summary struct{ strings.Builder }

// WriteMarkdown writes a summary for a job's page or a pull request.
func WriteMarkdown(ctx context.Context, w io.Writer, v *View) error {
	failed := failures(v.Details...)
	examples := lo.Take(failed, mostExamples)
	transcripts, err := readTranscripts(ctx, examples)
	if err != nil {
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
	if len(failed) > 0 {
		const title = "### %d of the %s that failed, ended in error or were disputed"
		s.paragraph(fmt.Sprintf(title, len(examples), Count(len(failed), "chat")))
	}
	for _, r := range examples {
		s.paragraph(span(r.cell.Name()))
		s.block(excerpt(r, transcripts[r]))
	}
	tested := lists.Map(slices.Concat(v.Tested...), func(fact Fact) string { return wrapped(fact.Name+": ", fact.Text) })
	s.paragraph("### What was tested")
	s.block(strings.Join(tested, "") + wrapped("Note: ", v.Notes...))
	_, err = io.WriteString(w, s.String())
	return err
}

func (s *summary) paragraph(text string) { s.WriteString(text + "\n\n") }

func (s *summary) block(lines string) {
	if lines != "" {
		s.paragraph(markdown.Block("text", lines))
	}
}

// span spells a bar out as a control character is, since it would end a table's cell even inside code.
func span(text string) string {
	return markdown.Code(strings.ReplaceAll(terminal.Line(text), "|", `\u007c`))
}

func (s *summary) row(cells ...string) { s.WriteString("| " + strings.Join(cells, " | ") + " |\n") }

func (s *summary) answer(v *View) {
	s.paragraph("## Hearsay")
	headline := v.Answer.Headline
	if subject := v.Answer.Subject; subject != "" {
		headline = strings.Replace(headline, subject, span(subject), 1)
	}
	s.paragraph("**" + headline + "**")
	s.block(wrapped("! ", slices.Concat(v.Answer.Remarks, v.Warnings)...))
	for _, o := range v.Answer.Checks() {
		s.paragraph(lo.Ternary(o.Met, "Met: ", "**Missed:** ") + span(o.Require))
		s.block(wrapped("- ", o.Misses...))
	}
}

func (s *summary) panel(p Panel) {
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

func (s *summary) table(t Table) {
	if len(t.Rows) == 0 {
		return
	}
	// Either all rows of a table have a rank, an agent or a label, or none has.
	labels := func(rank, agent, label string) []string {
		first := t.Rows[0]
		return slices.Concat(listIf(first.Rank != "", rank), listIf(first.Agent != "", agent), listIf(first.Label != "", label))
	}
	titles := append(labels("rank", "agent", t.Label), lists.Map(t.Columns, func(c Column) string { return c.Heading })...)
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
			notes = append(notes, strings.TrimSuffix(r.Agent+" under "+r.Label, " under ")+": "+r.Note)
		}
	}
	s.WriteString("\n")
	s.block(wrapped("- ", notes...))
}

// mostTranscripts is how many failures of a JUnit file come with their chat.
const mostTranscripts = 500

// seconds is the time that chats took, written with the three decimals that JUnit's schema allows.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

// A testSuite holds tests or, at the root, other suites.
type testSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     seconds     `xml:"time,attr"`
	Skipped  *int        `xml:"skipped,attr"`
	Cases    []testCase  `xml:"testcase"`
	Suites   []testSuite `xml:"testsuite"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Time    seconds  `xml:"time,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Skipped *problem `xml:"skipped"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test for each criterion, and one for each chat.
func WriteJUnit(ctx context.Context, w io.Writer, v *View) error {
	transcripts, err := readTranscripts(ctx, lo.Take(failures(v.Details...), mostTranscripts))
	if err != nil {
		return err
	}
	suites := []testSuite{newSuite("requirements", criteriaTests(v))}
	for _, d := range v.Details {
		tests := lists.Map(chatsOf(d.groups()), func(r *result) testCase { return chatTest(r, transcripts[r]) })
		suites = append(suites, newSuite(d.Name(), tests))
	}
	root := newSuite("Hearsay", lists.FlatMap(suites, func(s testSuite) []testCase { return s.Cases }))
	root.Suites, root.Cases, root.Skipped = suites, nil, nil // the schema has no skips at the root
	_, err = io.WriteString(w, xml.Header)
	encoder := xml.NewEncoder(w)
	encoder.Indent("", " ")
	return cmp.Or(err, encoder.EncodeElement(root, xml.StartElement{Name: xml.Name{Local: "testsuites"}}))
}

func newSuite(name string, cases []testCase) testSuite {
	s := testSuite{Name: terminal.Line(name), Tests: len(cases), Skipped: new(int), Cases: cases}
	for i, c := range cases {
		cases[i].Class = s.Name
		s.Time += c.Time
		s.Failures += oneIf(c.Failure != nil)
		s.Errors += oneIf(c.Error != nil)
		*s.Skipped += oneIf(c.Skipped != nil)
	}
	return s
}

func criteriaTests(v *View) []testCase {
	// Without this, a run that was stopped early would be all passes and skips.
	complete := testCase{Name: "the run is complete"}
	if incomplete := lists.Filter(v.Details, func(d *Detail) bool { return !d.Complete }); incomplete != nil {
		gaps := lists.Map(incomplete, func(d *Detail) string { return d.Name() + " is " + d.Gap })
		complete.Error = &problem{Message: "the run is incomplete", Text: wrapped("", gaps...)}
	}
	tests := []testCase{complete}
	for _, o := range v.Answer.Checks() {
		c := testCase{Name: terminal.Line(o.Require)}
		if !o.Met {
			c.Failure = &problem{Message: "missed: " + terminal.Line(o.Meaning), Text: wrapped("", o.Misses...)}
		}
		tests = append(tests, c)
	}
	// Like the exit status, this fails no job.
	if v.Answer.State == Unproven {
		open := &problem{Message: terminal.Line(v.Answer.Headline)}
		tests = append(tests, testCase{Name: "the run is read, and its faults are bounded", Skipped: open})
	}
	return tests
}

func chatTest(r *result, t *transcript) testCase {
	c := testCase{Name: terminal.Line(r.ID), Time: seconds(r.latencyMS) / 1000}
	if r.Repeat > 0 {
		c.Name += fmt.Sprintf(" (repeat %d)", r.Repeat)
	}
	switch {
	case r.failed():
		c.Failure = problemOf(r, t)
	case r.inError():
		c.Error = problemOf(r, t)
	case !r.passed():
		c.Skipped = &problem{Message: "never played"}
	case r.disputed():
		c.Output = "Disputed. " + excerpt(r, t)
	}
	return c
}

func problemOf(r *result, t *transcript) *problem {
	return &problem{Message: terminal.Line(fmt.Sprintf("%.500s", strings.Join(r.why(), "; "))), Text: excerpt(r, t)}
}

// excerpt bounds a chat's text, and says so if it cuts.
func excerpt(r *result, t *transcript) string {
	if t == nil {
		return fmt.Sprintf("This file has the text of %d chats; `gen report --failures --limit 0` prints all.", mostTranscripts)
	}
	const mostCharacters = 4000
	var whole sheet
	whole.chat(r, t)
	cut := fmt.Sprintf("%.*s", mostCharacters, whole.String())
	if len(cut) < whole.Len() {
		cut += "…\n(cut short; `gen report --failures` prints the whole chat)\n"
	}
	return cut
}
