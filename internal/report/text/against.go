package text

import (
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
)

func (s *sheet) against(a *report.Against) {
	if a == nil {
		return
	}
	s.gap()
	s.paragraph("", "Against "+words.Earlier(a))
	for _, change := range a.Changes {
		s.paragraph("", change.Name()+": "+words.Trend(change))
		for _, sentence := range words.Changes(change) {
			s.paragraph("    ", sentence)
		}
	}
	for _, skipped := range a.Skipped {
		s.paragraph("Not compared: ", skipped)
	}
}
