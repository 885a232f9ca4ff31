// Package text prints a report for a terminal.
package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hearsay/internal/base/terminal"
)

const width = 99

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

// paragraph wraps text, with lead before its first line and the rest aligned under that.
func (s *sheet) paragraph(lead, text string) {
	var words []string
	used := widthOf(lead)
	for word := range strings.FieldsSeq(terminal.Text(text)) {
		if len(words) > 0 && used+widthOf(word) > width {
			s.line(lead + strings.Join(words, " "))
			lead = pad("", widthOf(lead))
			words = nil
			used = widthOf(lead)
		}
		words = append(words, word)
		used += widthOf(word) + 1
	}
	s.line(lead + strings.Join(words, " "))
}

func widthOf(text string) int       { return utf8.RuneCountInString(text) }
func pad(text string, n int) string { return text + strings.Repeat(" ", max(0, n-widthOf(text))) }

// A row is a label, figures that are set flush right, and a remark after them.
// A row without figures or a remark is a heading, and may be of any length.
type row struct {
	label   string
	figures []string
	remark  string
	// note goes on lines of its own under the row.
	note string
}

// headings returns two rows that set each heading's last word under its others.
func headings(titles ...string) []row {
	var above, below row
	for _, title := range titles {
		at := strings.LastIndexByte(title, ' ')
		above.figures = append(above.figures, title[:max(at, 0)])
		below.figures = append(below.figures, title[at+1:])
	}
	return []row{above, below}
}

// table shortens a label that would make its line too wide, and gives it in full below.
func (s *sheet) table(rows []row) {
	tails := alignFigures(rows)
	const leastRoom = 16
	room, longest := width, 0
	for i, r := range rows {
		if tails[i] != "" {
			room = min(room, width-widthOf(tails[i]))
			longest = max(longest, widthOf(terminal.Line(r.label)))
		}
	}
	room = min(longest, max(room, leastRoom))

	known := len(s.longNames)
	for i, r := range rows {
		label := terminal.Line(r.label)
		switch {
		case tails[i] != "":
			s.line(pad(s.shorten(label, room), room) + tails[i])
		case label != "":
			s.paragraph("", label)
		}
		if r.note != "" {
			s.paragraph("    ", r.note)
		}
	}
	for i := known; i < len(s.longNames); i++ {
		s.paragraph(fmt.Sprintf("[%d] ", i+1), s.longNames[i])
	}
}

// alignFigures returns all that follows each row's label, set in columns. That is "" for a heading.
func alignFigures(rows []row) []string {
	var widths []int
	for _, r := range rows {
		for i, figure := range r.figures {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], widthOf(figure))
		}
	}
	tails := make([]string, len(rows))
	for i, r := range rows {
		for j, figure := range r.figures {
			tails[i] += pad("", 2+widths[j]-widthOf(figure)) + figure
		}
		tails[i] = strings.TrimRight(tails[i]+"  "+r.remark, " ")
	}
	return tails
}

// shorten keeps a label's end, which is where the models of one provider differ.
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
