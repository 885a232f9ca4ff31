package text

import (
	"context"
	"io"
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/suite"
)

// Options chooses what is printed after the summary.
type Options struct {
	Breakdown bool
	Failures  bool
	// Limit caps the failures shown for each cell. 0 shows all.
	Limit int
}

// Write prints the report.
func Write(ctx context.Context, w io.Writer, r *report.Report, opts Options) error {
	var failures map[*report.Cell][]*report.Played
	if opts.Failures {
		var err error
		failures, err = readFailures(ctx, r.Cells, opts.Limit)
		if err != nil {
			return err
		}
	}
	var s sheet
	s.summary(r)
	for _, c := range r.Cells {
		if opts.Breakdown {
			s.breakdown(c)
		}
		s.failures(c, failures[c])
	}
	_, err := io.WriteString(w, s.String())
	return err
}

// Paragraphs wraps each text to the width of a report, with control characters spelled out.
func Paragraphs(lead string, texts ...string) string {
	var s sheet
	for _, text := range texts {
		s.paragraph(lead, text)
	}
	return s.String()
}

func (s *sheet) summary(r *report.Report) {
	for _, n := range r.Notices {
		if n.Urgent {
			s.paragraph("Warning: ", n.Text)
		}
	}
	for _, declared := range suite.All() {
		s.suite(declared, report.InSuite(r.Cells, declared.Name))
	}
	s.comparisons(r.Comparisons)
	for _, a := range r.Ablations {
		s.ablation(a)
	}
	s.gate(r.Cells)
	s.against(r.Against)

	s.gap()
	s.paragraph("", "A group is one conversation in all of its conditions, and passes only if each does. "+
		"[Low, high] is where the true rate probably lies: a 95% interval that counts families, or kinds of situation.")
	if len(words.Shown(r.Comparisons))+len(r.Ablations) > 0 || r.Against != nil {
		s.paragraph("", words.Reading)
	}
	for _, n := range r.Notices {
		if !n.Urgent {
			s.paragraph("", n.Text)
		}
	}
	for _, a := range r.Agents {
		if usage := words.Usage(a.Usage); usage != "" && !chat.IsBaseline(a.Name) {
			s.paragraph("", a.Name+": "+usage+".")
		}
	}
	s.paragraph("", footer(r))
}

func footer(r *report.Report) string {
	parts := []string{"Release: " + words.Releases(r) + "."}
	if labels := words.Labels(r); labels != "" {
		parts = append(parts, "Label: "+labels+".")
	}
	return strings.Join(parts, " ")
}
