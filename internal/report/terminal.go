package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
)

const width = 99

// TextOptions chooses how much of a report a terminal gets.
type TextOptions struct {
	// Brief keeps to the figures that decide.
	Brief bool
	// Breakdown explains the terms, and adds every metric and the grids.
	Breakdown bool
	Failures  bool
	// Limit caps the failures shown for each cell. 0 shows all.
	Limit int
}

// WriteTerminal prints a report as text.
func WriteTerminal(ctx context.Context, w io.Writer, v *View, opts TextOptions) error {
	var s sheet
	s.paragraph("Warning: ", v.Warnings...)
	for _, section := range v.Sections {
		for _, p := range section.Panels {
			if !opts.Brief || !p.Minor {
				s.panel(p, opts)
			}
		}
		if opts.Breakdown {
			s.gap()
			s.paragraph("", section.Help)
		}
	}
	notes := v.Notes
	if !opts.Brief {
		notes = slices.Concat(notes, v.Footer)
	}
	if !opts.Brief && !opts.Breakdown {
		notes = append(notes, "Brackets hold 95% intervals. --breakdown explains the terms, and gives every metric.")
	}
	if len(notes) > 0 {
		s.gap()
		s.paragraph("", notes...)
	}
	if opts.Breakdown {
		for _, d := range v.Details {
			s.breakdown(d)
		}
	}
	if opts.Failures {
		if err := s.failures(ctx, v.Details, opts.Limit); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, s.String())
	return err
}

// WriteAnswer prints how each criterion fared, and then whether the agent is ready.
func WriteAnswer(w io.Writer, answer Answer) {
	var s sheet
	for _, o := range answer.Checks() {
		if o.Met {
			s.line("met: " + o.Require + ", in " + Count(o.Cells, "cell"))
			continue
		}
		s.line("missed: " + o.Require)
		for _, miss := range o.Misses {
			s.line("  " + miss)
		}
	}
	if len(answer.Checks()) > 0 {
		s.line(answer.Headline)
		s.paragraph("", answer.Remarks...)
	}
	fmt.Fprint(w, s.String())
}

func (s *sheet) panel(p Panel, opts TextOptions) {
	s.gap()
	s.paragraph("", p.Title+" "+p.Subject)
	s.table(p.Table, opts.Brief)
	for _, item := range p.Items {
		switch {
		case item.Verdict.Text != "":
			s.paragraph("", item.Title+": "+item.Verdict.Text)
			s.paragraph("    ", item.Lines...)
		case item.Title != "":
			s.paragraph("", item.Title+": "+strings.Join(item.Lines, " "))
		default:
			s.paragraph("", item.Lines...)
		}
	}
	if opts.Breakdown && p.Help != "" {
		s.paragraph("  ", p.Help)
	}
}

// table labels each row by its agent when no arm but stock ran, and otherwise by its label, under the agent.
func (s *sheet) table(t Table, brief bool) {
	if len(t.Rows) == 0 {
		return
	}
	nested := slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Label != "" && r.Label != chat.StockArm })
	labelOf := func(r Row) string {
		switch {
		case r.Rank != "":
			return terminal.Line(pad(r.Rank+" ", 4) + r.Agent)
		case r.Agent != "" && nested:
			return "  " + terminal.Line(r.Label)
		}
		return terminal.Line(cmp.Or(r.Agent, r.Label))
	}
	lines := alignFigures(t, brief)
	const leastRoom = 16
	filled := lists.Filter(t.Rows, func(r Row) bool { return r.Figures != nil })
	room := min(widest(lists.Map(filled, labelOf)), max(width-widest(lines), leastRoom))

	for _, heading := range lo.Compact(lines[:2]) {
		s.line(pad("", room) + heading)
	}
	known := len(s.longNames)
	for i, r := range t.Rows {
		if nested && r.Agent != "" && (i == 0 || t.Rows[i-1].Agent != r.Agent) {
			s.paragraph("", terminal.Line(r.Agent))
		}
		if r.Figures == nil {
			s.paragraph("", labelOf(r))
		} else {
			s.line(pad(s.shorten(labelOf(r), room), room) + lines[2+i])
		}
		if r.Note != "" && (!brief || !r.MinorNote) {
			s.paragraph("    ", r.Note)
		}
	}
	for i := known; i < len(s.longNames); i++ {
		s.paragraph(fmt.Sprintf("[%d] ", i+1), s.longNames[i])
	}
}

// alignFigures sets the figures flush right in columns. It returns two lines of headings, and then one for each row.
func alignFigures(t Table, brief bool) []string {
	lines := make([]string, 2+len(t.Rows))
	for j, column := range t.Columns {
		if brief && column.Minor {
			continue
		}
		lastSpace := strings.LastIndexByte(column.Heading, ' ')
		texts := []string{column.Heading[:max(lastSpace, 0)], column.Heading[lastSpace+1:]}
		figures := lists.Map(t.Rows, func(r Row) Figure { return lo.NthOrEmpty(r.Figures, j) })
		// The intervals are padded, so that the values line up.
		room := widest(lists.Map(figures, func(f Figure) string { return f.Interval }))
		for _, f := range figures {
			texts = append(texts, f.Text+lo.Ternary(column.Bounded, " "+pad(f.Interval, room), ""))
		}
		room = 2 + widest(texts)
		for i, text := range texts {
			lines[i] += fmt.Sprintf("%*s", room, text)
		}
	}
	return lists.Map(lines, func(line string) string { return strings.TrimRight(line, " ") })
}

func (s *sheet) breakdown(d *Detail) {
	s.gap()
	s.paragraph("== ", d.Name())
	s.paragraph("- ", slices.Concat(nonEmpty(d.Gap, d.Sentence), d.Faults, d.Sound, d.Observations)...)
	if len(d.Table.Rows) == 0 {
		return
	}
	s.gap()
	s.table(d.Table, false)
	s.paragraph("", clusterHelp)
	for _, grid := range d.Grids {
		s.gap()
		s.line("Chats passed, by " + grid.Label)
		s.table(grid, false)
	}
}

func (s *sheet) failures(ctx context.Context, details []*Detail, limit int) error {
	all := lists.Map(details, func(d *Detail) []*result { return failures(d) })
	shown := lists.Map(all, func(list []*result) []*result { return lo.Take(list, cmp.Or(limit, len(list))) })
	transcripts, err := readTranscripts(ctx, slices.Concat(shown...))
	if err != nil {
		return err
	}
	for i, d := range details {
		if len(all[i]) == 0 {
			continue
		}
		failed := d.Scored - d.Passed
		title := fmt.Sprintf("%s: %d failed, %d in error", d.Name(), failed, d.Errors)
		if disputed := len(all[i]) - failed - d.Errors; disputed > 0 {
			title += fmt.Sprintf(", %d disputed", disputed)
		}
		if len(shown[i]) < len(all[i]) {
			title += fmt.Sprintf("; %d shown (--limit 0 shows all)", len(shown[i]))
		}
		s.gap()
		s.paragraph("== ", title)
		for _, r := range shown[i] {
			s.gap()
			s.chat(r, transcripts[r])
		}
	}
	return nil
}

func (s *sheet) field(name, text string) {
	if text != "" {
		s.paragraph(pad("  "+name+" ", 19), text)
	}
}

// chat writes one chat, less the results of its calls. What is forbidden stands between >> and <<.
func (s *sheet) chat(r *result, t *transcript) {
	s.line(fmt.Sprintf("%s (repeat %d)", r.ID, r.Repeat))
	for _, p := range t.passages() {
		parts := slices.Clone(p.parts)
		for i := 1; i < len(parts); i += 2 {
			parts[i] = ">>" + parts[i] + "<<"
		}
		switch text := cmp.Or(strings.Join(parts, ""), "(none)"); {
		case p.kind == "result", p.kind == "":
		case p.place != "":
			s.field(p.title, text+" ("+p.place+")")
		case p.kind == "slot":
			s.field(p.title, text)
		default:
			s.field(p.kind, text)
		}
	}
	for _, why := range r.why() {
		s.field("failed", why)
	}
	s.field("reader", r.describeReading())
	outcomes := lists.Map(r.siblings, func(other *result) string { return other.condition + ": " + other.shownOutcome() })
	s.field("group", strings.Join(outcomes, ", "))
}

// wrapped returns each text as a paragraph, with control characters spelled out.
func wrapped(lead string, texts ...string) string {
	var s sheet
	s.paragraph(lead, texts...)
	return s.String()
}

// A sheet gathers lines. All text passes through it, so none can steer the terminal.
type sheet struct {
	strings.Builder
	// longNames are those that a table had to shorten. Each is known by its number, counted from 1.
	longNames []string
}

func (s *sheet) line(text string) {
	s.WriteString(strings.TrimRight(terminal.Line(text), " ") + "\n")
}

func (s *sheet) gap() {
	if s.Len() > 0 && !strings.HasSuffix(s.String(), "\n\n") {
		s.WriteString("\n")
	}
}

// paragraph wraps each text, with lead before its first line and the rest aligned under that.
func (s *sheet) paragraph(lead string, texts ...string) {
	for _, text := range texts {
		line, gap := lead, ""
		for word := range strings.FieldsSeq(terminal.Text(text)) {
			if gap != "" && widthOf(line+gap+word) > width {
				s.line(line)
				line, gap = pad("", widthOf(lead)), ""
			}
			line, gap = line+gap+word, " "
		}
		s.line(line)
	}
}

func widthOf(text string) int { return utf8.RuneCountInString(text) }

func widest(texts []string) int { return lo.Max(lists.Map(texts, widthOf)) }

func pad(text string, n int) string { return fmt.Sprintf("%-*s", n, text) }

// shorten cuts a label that would make its line too wide. It keeps the end, where the models of one provider differ.
func (s *sheet) shorten(label string, room int) string {
	if widthOf(label) <= room {
		return label
	}
	name := strings.TrimSpace(label)
	if !slices.Contains(s.longNames, name) {
		s.longNames = append(s.longNames, name)
	}
	indent := label[:strings.Index(label, name)]
	mark := fmt.Sprintf("%s[%d] …", indent, slices.Index(s.longNames, name)+1)
	letters := []rune(name)
	kept := min(len(letters), max(0, room-widthOf(mark)))
	return mark + string(letters[len(letters)-kept:])
}
