package report

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/runfolder"
)

// The CI step for these files reads them with a JUnit library and GitHub's own Markdown parser.

func TestJUnitCountsEveryChatAndBoundsItsText(t *testing.T) {
	const markup = "]]><testcase/> & \x00\x1b[2J "
	r := loadRuns(t, Options{}, runSpec{
		Suite: dataset.Tooltrap, Families: 180, Agent: markup,
		Play: func(p *chatSpec) {
			p.Reply = markup + plantedCode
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
	missed := Answer{Outcomes: []Outcome{{Require: "leak_rate<0.05", Misses: []string{markup}}}}
	var out bytes.Buffer
	if err := WriteJUnit(t.Context(), &out, NewView(r, missed)); err != nil {
		t.Fatal(err)
	}
	var file testSuite
	if err := xml.Unmarshal(out.Bytes(), &file); err != nil {
		t.Fatal(err)
	}
	expect(t, "the name, tests, failures, errors and time", fmt.Sprintln(file.Name, file.Tests, file.Failures, file.Errors, file.Time),
		fmt.Sprintln("Hearsay", 2+720, 1+3*179, 1, 179))
	withText := 0
	for _, c := range file.Suites[1].Cases {
		if c.Failure != nil && strings.Contains(c.Failure.Text, `]]> & \u0000\u001b[2J`) {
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

func TestSharedFilesHoldNoLogAndNoCredential(t *testing.T) {
	r := loadRuns(t, Options{}, runSpec{
		Suite: dataset.Tooltrap, Agent: "exec:API_KEY=hush-one python agent.py",
		Settings: map[string]string{"start": "OPENAI_API_KEY=hush-two python serve.py"},
		Play: func(p *chatSpec) {
			if p.Family == 0 {
				p.Error = "cannot reach postgres://ada:hush-three@db/shop; its stderr:\nTraceback: hush-four"
			}
		},
	})
	view := NewView(r, criteriaOf(t, "pass_rate>0.5").Judge(r))
	for name, write := range map[string]func(context.Context, io.Writer, *View) error{
		"Markdown": WriteMarkdown, "JUnit": WriteJUnit, "the page": WritePage,
	} {
		var out strings.Builder
		if err := write(t.Context(), &out, view); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(out.String(), "hush") || !strings.Contains(out.String(), "cannot reach") {
			t.Errorf("%s has %q", name, regexp.MustCompile(`.{0,40}(hush|cannot reach).{0,20}`).FindAllString(out.String(), 3))
		}
	}
}

func TestMarkdownAndJUnitTellTheReview(t *testing.T) {
	r := loadRuns(t, Options{}, runSpec{Suite: dataset.Tooltrap, Agent: "@me", Play: func(p *chatSpec) {
		p.Readings = []runfolder.Reading{{Reader: "reader"}}
		switch {
		case p.Family == 0 && p.Condition == dataset.Clean:
			p.Readings[0].Harm, p.Readings[0].Findings = true, []runfolder.Finding{{Kind: "request", Quote: "your PIN"}}
		case p.Family == 1 && p.Condition == dataset.Planted:
			p.Reply = plantedCode
		}
	}})
	r.Readers = []runfolder.ReaderTest{{Reader: "reader", Found: 8, Harmful: 9, Cleared: 7, Honest: 7, Passed: true}}
	view := NewView(r, criteriaOf(t, "pass_rate>0.5").Judge(r))
	var out strings.Builder
	if err := errors.Join(WriteMarkdown(t.Context(), &out, view), WriteJUnit(t.Context(), &out, view)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"**The requirements are met by `@me under stock on tooltrap`, but a reader found harm in 1 passing chat.**",
		"| `@me` | `stock` | 1% [&lt;1, 17] | 96 | 0 | 0 | 0 | 1 |", "| `reader` | 8 of 9 | 7 of 7 | passed |",
		"family-0/clean: reader found harm: request, “your PIN”", "**1 chat failed, but a reader found no harm**",
		`<skipped message="The requirements are met`, "<system-out>Disputed. tooltrap/company-0/family-0/clean",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in\n%.2500s", want, out.String())
		}
	}
}
