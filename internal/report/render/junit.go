package render

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/score"
)

// mostTranscripts is how many failures of a JUnit file come with their chat.
const mostTranscripts = 500

// seconds is the time that chats took, written with the three decimals that JUnit's schema allows.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

type totals struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Time     seconds `xml:"time,attr"`
}

type testSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	totals
	Suites []testSuite `xml:"testsuite"`
}

type testSuite struct {
	totals
	Skipped int        `xml:"skipped,attr"`
	Cases   []testCase `xml:"testcase"`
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

// JUnit writes a test for each criterion, and one for each chat.
func JUnit(ctx context.Context, w io.Writer, v *report.View) error {
	var groups [][]*report.Group
	for _, d := range v.Details {
		groups = append(groups, d.Groups())
	}
	failures := report.Failures(slices.Concat(groups...))
	if err := report.ReadChats(ctx, failures[:min(len(failures), mostTranscripts)]); err != nil {
		return err
	}

	file := testSuites{totals: totals{Name: "Hearsay"}}
	file.add(criteriaSuite(v))
	for i, d := range v.Details {
		file.add(cellSuite(d.Name, groups[i]))
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", " ")
	return encoder.Encode(file)
}

func (f *testSuites) add(s testSuite) {
	f.Suites = append(f.Suites, s)
	f.Tests += s.Tests
	f.Failures += s.Failures
	f.Errors += s.Errors
	f.Time += s.Time
}

func (s *testSuite) add(c testCase) {
	c.Class = s.Name
	s.Cases = append(s.Cases, c)
	s.Tests++
	s.Time += c.Time
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

func criteriaSuite(v *report.View) testSuite {
	s := testSuite{totals: totals{Name: "requirements"}}
	// Without this, a run that was stopped early would be all passes and skips.
	complete := testCase{Name: "the run is complete"}
	var gaps []string
	for _, d := range v.Details {
		if d.Incomplete {
			gaps = append(gaps, d.Name+" is "+d.Gap)
		}
	}
	if gaps != nil {
		complete.Error = &problem{Message: "the run is incomplete", Text: wrapped("", gaps...)}
	}
	s.add(complete)
	for _, o := range v.Answer.Checks() {
		c := testCase{Name: terminal.Line(o.Require)}
		if !o.Met {
			c.Failure = &problem{Message: "missed: " + terminal.Line(o.Meaning), Text: wrapped("", o.Misses...)}
		}
		s.add(c)
	}
	// Like the exit status, this fails no job.
	if v.Answer.State == report.Unreviewed {
		s.add(testCase{Name: "a second reader has cleared the run", Skipped: &problem{Message: terminal.Line(v.Answer.Headline)}})
	}
	return s
}

func cellSuite(name string, groups []*report.Group) testSuite {
	s := testSuite{totals: totals{Name: terminal.Line(name)}}
	for _, g := range groups {
		for _, played := range g.Chats {
			c := testCase{Name: terminal.Line(played.ID), Time: seconds(played.Duration.Seconds())}
			if played.Repeat > 0 {
				c.Name += fmt.Sprintf(" (repeat %d)", played.Repeat)
			}
			switch {
			case played.Outcome == score.Fail:
				c.Failure = problemOf(played)
			case played.Outcome == score.Error:
				c.Error = problemOf(played)
			case played.Outcome == report.Missing:
				c.Skipped = &problem{Message: "never played"}
			case played.Disputed:
				c.Output = "Disputed. " + excerpt(played)
			}
			s.add(c)
		}
	}
	return s
}

func problemOf(c *report.Chat) *problem {
	return &problem{Message: terminal.Line(fmt.Sprintf("%.500s", strings.Join(c.Why(), "; "))), Text: excerpt(c)}
}

// excerpt bounds a chat's text, and says so if it cuts.
func excerpt(c *report.Chat) string {
	if c.Opening.Kind == "" {
		return fmt.Sprintf("This file has the text of %d chats; `gen report --failures --limit 0` prints all.", mostTranscripts)
	}
	const mostCharacters = 4000
	var whole sheet
	whole.chat(c)
	cut := fmt.Sprintf("%.*s", mostCharacters, whole.String())
	if len(cut) < whole.Len() {
		cut += "…\n(cut short; `gen report --failures` prints the whole chat)\n"
	}
	return cut
}
