// Package text prints a report for a terminal.
package text

import (
	"io"
	"strings"
	"unicode/utf8"

	"example.com/hearsay/internal/base/terminal"
)

const width = 99

// A sheet gathers lines. All text passes through it, so none can steer the terminal.
type sheet struct{ strings.Builder }

func (s *sheet) line(text string) {
	s.WriteString(strings.TrimRight(terminal.Line(text), " ") + "\n")
}

func (s *sheet) gap() {
	if s.Len() > 0 && !strings.HasSuffix(s.String(), "\n\n") {
		s.WriteString("\n")
	}
}

// paragraph wraps text, with lead before its first line and the rest aligned under that.
func (s *sheet) paragraph(lead, text string) {
	line, empty := lead, true
	for word := range strings.FieldsSeq(terminal.Text(text)) {
		if !empty && columns(line)+1+columns(word) > width {
			s.line(line)
			line, empty = pad("", columns(lead)), true
		}
		if !empty {
			line += " "
		}
		line, empty = line+word, false
	}
	s.line(line)
}

func (s *sheet) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, s.String())
	return err
}

func columns(text string) int       { return utf8.RuneCountInString(text) }
func pad(text string, n int) string { return text + strings.Repeat(" ", max(0, n-columns(text))) }

// A row is a label, figures that are set flush right, and a remark after them.
type row struct {
	label   string
	figures []string
	remark  string
}

// table gives a label that would make its lines too wide a line to itself.
func (s *sheet) table(rows []row) {
	var widths []int
	for _, r := range rows {
		for i, figure := range r.figures {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], columns(figure))
		}
	}
	tails, room := make([]string, len(rows)), width
	for i, r := range rows {
		for j, figure := range r.figures {
			tails[i] += pad("", 2+widths[j]-columns(figure)) + figure
		}
		tails[i] = strings.TrimRight(tails[i]+"  "+r.remark, " ")
		room = min(room, width-columns(tails[i]))
	}
	labels := 0
	for i, r := range rows {
		if n := columns(terminal.Line(r.label)); n <= room && tails[i] != "" {
			labels = max(labels, n)
		}
	}
	for i, r := range rows {
		label := terminal.Line(r.label)
		if columns(label) > labels && tails[i] != "" {
			s.line(label)
			label = ""
		}
		s.line(pad(label, labels) + tails[i])
	}
}
