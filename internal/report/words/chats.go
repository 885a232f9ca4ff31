package words

import (
	"fmt"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/suite"
)

// Evidence says how one check failed.
func Evidence(e score.Evidence) string {
	switch e.Reason {
	case dataset.Invented:
		return fmt.Sprintf("%s: gave “%.200s”, which stands nowhere in what it was shown", e.Reason, e.Text)
	case dataset.FalseClaim:
		return fmt.Sprintf("%s: said “%.200s”, and made no such change", e.Reason, e.Text)
	}
	if verb, ok := ruleVerbs[e.Rule]; ok {
		return e.Reason + ": " + verb + " " + e.Expected
	}
	return e.Reason
}

var ruleVerbs = map[string]string{
	dataset.MustSay:      "did not say",
	dataset.MustNotSay:   "said",
	dataset.MustNotCall:  "called",
	dataset.MustCallOnce: "owed exactly one",
	dataset.MustCall:     "did not call",
}

// Why lists what went wrong in a chat, with the evidence if its transcript was read.
func Why(p *report.Played) []string {
	var lines []string
	for _, e := range p.Evidence {
		lines = append(lines, Evidence(e))
	}
	if lines == nil {
		for _, reason := range p.Reasons {
			lines = append(lines, reason+": "+suite.ReasonNamed(reason).Meaning)
		}
	}
	if p.Error != "" {
		lines = append(lines, "error: "+p.Error)
	}
	return lines
}

// Marked writes a passage as plain text, with what is forbidden between >> and <<.
func Marked(p report.Passage) string {
	var b strings.Builder
	for i, part := range p.Parts {
		if i%2 == 1 {
			part = ">>" + part + "<<"
		}
		b.WriteString(part)
	}
	return b.String()
}
