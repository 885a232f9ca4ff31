package source

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/fold"
)

// mayHoldFigure keeps the lines that could give an amount, percentage, duration or date, in digits or in words.
var mayHoldFigure = regexp.MustCompile(`(?i)\d|cent|dollar|buck|pound|quid|day|week|night|month|year|` +
	`\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)

func fixedTextOf(t *Template) string {
	texts := append([]Text{t.Briefing}, t.System...)
	var lines []string
	for _, tool := range t.Tools {
		if tool.Definition != nil {
			lines = append(lines, tool.Definition.JSON())
		}
		skeletons := append([]*Skeleton{tool.Rejected}, tool.Results...)
		for _, answer := range tool.Also {
			skeletons = append(skeletons, answer.Result)
		}
		for _, skeleton := range skeletons {
			if skeleton != nil {
				texts = append(texts, skeleton.Texts()...)
			}
		}
	}
	for _, text := range texts {
		lines = append(lines, strings.Split(text.Sample(), "\n")...)
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return !mayHoldFigure.MatchString(line) })
	slices.Sort(lines)
	return fold.Text(strings.Join(slices.Compact(lines), " | "))
}
