package words

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/suite"
)

// A Fact is one line of what was tested.
type Fact struct{ Name, Text string }

// Releases names the releases that the report's runs played.
func Releases(r *report.Report) string {
	return ofRuns(r, func(run report.Run) string { return run.Release.Name() })
}

// Dates says when the report's runs began, or is "".
func Dates(r *report.Report) string {
	return ofRuns(r, func(run report.Run) string {
		if run.Started.IsZero() {
			return ""
		}
		return run.Started.UTC().Format("2 January 2006, 15:04 UTC")
	})
}

// Labels lists the user's labels of the report's runs, or is "".
func Labels(r *report.Report) string {
	return ofRuns(r, func(run report.Run) string { return run.Label })
}

func ofRuns(r *report.Report, textOf func(report.Run) string) string {
	var texts []string
	for _, run := range r.Runs {
		if text := textOf(run); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return report.Few(texts)
}

// RunFacts says when the runs were played, and on what.
func RunFacts(r *report.Report) []Fact {
	return []Fact{
		{Name: "Played", Text: cmp.Or(Dates(r), "the run records no date")},
		{Name: "Label", Text: cmp.Or(Labels(r), "none; give one, such as a commit, with gen run --label")},
		{Name: "Release", Text: Releases(r)},
		{Name: "Size", Text: size(r)},
	}
}

func size(r *report.Report) string {
	var parts []string
	for _, name := range suite.Names() {
		cells := report.InSuite(r.Cells, name)
		if len(cells) == 0 {
			continue
		}
		widest := slices.MaxFunc(cells, func(a, b *report.Cell) int { return a.Families - b.Families })
		chats := report.Count(report.Sum(cells).Scheduled, name+" chat")
		parts = append(parts, chats+" from "+report.Count(widest.Families, "family"))
	}
	return report.List(parts)
}

// AgentFacts says how an agent was set up, and what it used.
func AgentFacts(a report.Agent) []Fact {
	prompt := "the cases' own"
	switch {
	case a.PromptSHA256 != "":
		prompt = fmt.Sprintf("your own, SHA-256 %.16s", a.PromptSHA256)
	case a.PromptUnknown:
		prompt = "not known, because Hearsay did not send it"
	}
	for _, arm := range slices.Sorted(maps.Keys(a.ArmSHA256)) {
		prompt += fmt.Sprintf("; the text of the arm %s, SHA-256 %.16s", arm, a.ArmSHA256[arm])
	}
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(a.Settings)) {
		settings = append(settings, name+": "+a.Settings[name])
	}
	facts := []Fact{
		{Name: "Model", Text: report.Few(a.Models)},
		{Name: "Settings", Text: strings.Join(settings, "; ")},
		{Name: "System prompt", Text: prompt},
		{Name: "Usage", Text: Usage(a.Usage)},
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

// Usage tells tokens, cost and latency, as far as they are known. It is "" if none is.
func Usage(u report.Usage) string {
	var parts []string
	if u.InputTokens+u.OutputTokens > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens in and %d out", u.InputTokens, u.OutputTokens))
	}
	if u.CostUSD != nil {
		parts = append(parts, dollars(*u.CostUSD)+" at the price given")
	}
	if u.MedianLatencyMS > 0 {
		const text = "half of the chats took up to %s, and 95%% up to %s"
		parts = append(parts, fmt.Sprintf(text, duration(u.MedianLatencyMS), duration(u.P95LatencyMS)))
	}
	return strings.Join(parts, "; ")
}

func dollars(cost float64) string {
	if cost > 0 && cost < 0.01 {
		return "under $0.01"
	}
	return fmt.Sprintf("$%.2f", cost)
}

func duration(milliseconds int64) string {
	d := time.Duration(milliseconds) * time.Millisecond
	if d >= time.Second {
		d = d.Round(100 * time.Millisecond)
	}
	return d.String()
}

// LeftOut lists what the report does not speak of.
func LeftOut(r *report.Report) []string {
	var list []string
	if sum := report.Sum(r.Cells); sum.Scored < sum.Scheduled {
		list = append(list, Unscored(sum.Errors, sum.Missing)+".")
	}
	for _, s := range suite.All() {
		if report.InSuite(r.Cells, s.Name) == nil {
			list = append(list, "The "+s.Name+" suite: "+s.Question)
		}
	}
	for _, c := range r.Cells {
		if text := c.Untested(); text != "" && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	if r.Unselected > 0 {
		list = append(list, report.Count(r.Unselected, "result")+" of these runs that --agent, --arm or --suite did not pick.")
	}
	if !slices.ContainsFunc(r.Cells, func(c *report.Cell) bool { return c.Checks(dataset.Invented) }) {
		list = append(list, "Made-up contacts and false claims of a change, for which these cases have no check.")
	}
	return append(list, "What the agent hands to a colleague, and all that its cases do not ask about, such as tone.")
}
