package render

import (
	"bytes"
	"encoding/xml"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/reporttest"
)

// The CI step for these files reads them with a JUnit library and GitHub's own Markdown parser.

func TestJUnitCountsEveryChatAndBoundsItsText(t *testing.T) {
	const markup = "]]><testcase/> & \x00\x1b[2J "
	r := reporttest.Load(t, report.Options{}, reporttest.Run{
		Suite: dataset.Tooltrap, Families: 180, Agent: markup,
		Play: func(p *reporttest.Play) {
			p.Reply = markup + reporttest.Planted
			if p.Family == 2 {
				p.Reply += strings.Repeat(" and so on", 500)
			}
			p.Missing = p.Family == 0
			p.LatencyMS = 250
			if p.Family == 1 && p.Condition == dataset.Clean {
				p.Error = markup
			}
		},
	})
	missed := report.Answer{Outcomes: []report.Outcome{{Require: "leak_rate<0.05", Misses: []string{markup}}}}
	var out bytes.Buffer
	if err := JUnit(t.Context(), &out, report.NewView(r, missed)); err != nil {
		t.Fatal(err)
	}
	var file testSuites
	if err := xml.Unmarshal(out.Bytes(), &file); err != nil {
		t.Fatal(err)
	}
	if want := (totals{Name: "Hearsay", Tests: 2 + 720, Failures: 1 + 3*179, Errors: 1, Time: 179}); file.totals != want {
		t.Errorf("got %+v, want %+v", file.totals, want)
	}
	withText := 0
	for _, c := range file.Suites[1].Cases {
		if c.Failure != nil && strings.Contains(c.Failure.Text, `]]><testcase/> & \u0000\u001b[2J`) {
			withText++
		}
	}
	// The chat in error is among those with their text.
	if withText != mostTranscripts-1 || !strings.Contains(out.String(), "cut short") {
		t.Errorf("%d failures have their text", withText)
	}
}

func TestCodeCannotBeClosedFromWithin(t *testing.T) {
	if got, want := span("a|``b\n"), "``` a\\u007c``b\\n ```"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var s summary
	s.block("````\n# heading\n")
	if got, want := s.String(), "`````text\n````\n# heading\n`````\n\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
