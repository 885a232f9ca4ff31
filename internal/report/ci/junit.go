// Package ci writes a report in the formats that CI services show: JUnit XML and Markdown.
package ci

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/require"
	"example.com/hearsay/internal/report/text"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/score"
)

// mostTranscripts is how many failures of a JUnit file come with their chat.
const mostTranscripts = 500

type totals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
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
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Skipped *problem `xml:"skipped"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test for each part of the bar, and one for each chat.
func WriteJUnit(ctx context.Context, w io.Writer, r *report.Report, answer require.Answer) error {
	groupsOf := map[*report.Cell][]*report.Group{}
	var groups []*report.Group
	for _, c := range r.WorstFirst() {
		groupsOf[c] = c.Groups()
		groups = append(groups, groupsOf[c]...)
	}
	failures := report.Failures(groups)
	if err := report.ReadChats(ctx, failures[:min(len(failures), mostTranscripts)]); err != nil {
		return err
	}

	file := testSuites{totals: totals{Name: "Hearsay"}}
	file.add(barSuite(r, answer))
	for _, c := range r.Cells {
		file.add(cellSuite(c, groupsOf[c]))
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
}

func (s *testSuite) add(c testCase) {
	c.Class = s.Name
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

func barSuite(r *report.Report, answer require.Answer) testSuite {
	s := testSuite{totals: totals{Name: "requirements"}}
	// Without this, a run that was stopped early would be all passes and skips.
	complete := testCase{Name: "the run is complete"}
	var gaps []string
	for _, c := range r.Incomplete() {
		gaps = append(gaps, c.Name()+" is "+words.Incomplete(c))
	}
	if gaps != nil {
		complete.Error = &problem{Message: "the run is incomplete", Text: text.Paragraphs("", gaps...)}
	}
	s.add(complete)
	for _, o := range answer.Checks() {
		c := testCase{Name: terminal.Line(o.Require)}
		if !o.Met {
			c.Failure = &problem{Message: "missed: " + terminal.Line(o.Meaning), Text: text.Paragraphs("", o.Misses...)}
		}
		s.add(c)
	}
	return s
}

func cellSuite(cell *report.Cell, groups []*report.Group) testSuite {
	s := testSuite{totals: totals{Name: terminal.Line(cell.Name())}}
	for _, g := range groups {
		for _, p := range g.Chats {
			c := testCase{Name: terminal.Line(p.ID)}
			if g.Repeat > 0 {
				c.Name += fmt.Sprintf(" (repeat %d)", g.Repeat)
			}
			switch p.Outcome {
			case score.Fail:
				c.Failure = problemOf(p)
			case score.Error:
				c.Error = problemOf(p)
			case report.Missing:
				c.Skipped = &problem{Message: "never played"}
			}
			s.add(c)
		}
	}
	return s
}

func problemOf(p *report.Played) *problem {
	message := terminal.Line(fmt.Sprintf("%.500s", strings.Join(words.Why(p), "; ")))
	if !p.WasRead() {
		const leftOut = "This file has the text of %d failures; `gen report --failures --limit 0` prints all."
		return &problem{Message: message, Text: fmt.Sprintf(leftOut, mostTranscripts)}
	}
	return &problem{Message: message, Text: excerpt(p)}
}

// excerpt bounds a chat's text, and says so if it cuts.
func excerpt(p *report.Played) string {
	const mostCharacters = 4000
	whole := text.Chat(p)
	cut := fmt.Sprintf("%.*s", mostCharacters, whole)
	if len(cut) < len(whole) {
		cut += "…\n(cut short; `gen report --failures` prints the whole chat)\n"
	}
	return cut
}
