package words

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/suite"
)

// Incomplete stands in for the figures of a cell that is not complete.
func Incomplete(c *report.Cell) string {
	const text = "incomplete: %d of %d chats scored, %d passed, %d in error"
	return fmt.Sprintf(text, c.Scored, c.Scheduled, c.Passed, c.Errors)
}

// Unscored counts the chats in error and those missing, or is "".
func Unscored(errors, missing int) string {
	var parts []string
	if errors > 0 {
		parts = append(parts, report.Count(errors, "chat")+" ended in error")
	}
	if missing > 0 {
		parts = append(parts, report.Count(missing, "chat")+" never got played")
	}
	return report.List(parts)
}

// Result tells a metric and its uncertainty in one sentence, writing rates with percent.
func Result(d suite.Metric, m report.Metric, percent func(float64) string) string {
	if d.Formula != suite.NoFormula {
		return fmt.Sprintf("Its %s (%s) is %s; the true value is probably %s to %s.",
			Spelled(d.Name), d.Meaning, report.Decimal(m.Value), report.Decimal(m.Low), report.Decimal(m.High))
	}
	counted := fmt.Sprintf("%d of %d", m.Count, m.Total)
	if m.Unscored > 0 {
		counted += fmt.Sprintf(", with %d more not scored", m.Unscored)
	}
	return fmt.Sprintf("It %s %s of %s (%s); the true rate is probably %s to %s.",
		d.Did, percent(m.Value), d.Of, counted, percent(m.Low), percent(m.High))
}

// Spelled turns a name such as false_claim into words.
func Spelled(name string) string { return strings.ReplaceAll(name, "_", " ") }

// Faults counts the chats or groups that a rate holds against the agent.
func Faults(d suite.Metric, m report.Metric) int {
	if d.Good {
		return m.Total - m.Count
	}
	return m.Count
}

// A Finding is one sentence about a cell.
type Finding struct {
	Text  string
	Fault bool
}

// Findings tells each rate of the main table but the headline, and any other with a fault. Faults come first.
func Findings(c *report.Cell) []Finding {
	var faults, sound []Finding
	for _, d := range c.Declared().AllMetrics() {
		m, measured := c.Metrics[d.Name]
		if !measured || d.Reason == "" || repeatsWhole(c, d) {
			continue
		}
		text := Result(d, m, report.Percent)
		switch {
		case Faults(d, m) > 0:
			faults = append(faults, Finding{Text: text, Fault: true})
		case d.Heading != "" && d.PartOf == "":
			sound = append(sound, Finding{Text: text})
		}
	}
	for _, text := range []string{leakKinds(c.Leaks), Unmeasured(c)} {
		if text != "" {
			faults = append(faults, Finding{Text: text, Fault: true})
		}
	}
	return append(faults, sound...)
}

// repeatsWhole reports whether a part of a rate counts the very same chats.
func repeatsWhole(c *report.Cell, d suite.Metric) bool {
	return d.PartOf != "" && c.Metrics[d.PartOf].Total == c.Metrics[d.Name].Total
}

// Unmeasured tells the failures for which the cell has no rate, or is "".
func Unmeasured(c *report.Cell) string {
	measured := map[string]bool{}
	for _, d := range c.Declared().AllMetrics() {
		if _, ok := c.Metrics[d.Name]; ok {
			measured[d.Reason] = true
		}
	}
	var lapses []string
	for _, reason := range slices.Sorted(maps.Keys(c.Reasons)) {
		if !measured[reason] {
			lapses = append(lapses, "In "+report.Count(c.Reasons[reason], "chat")+" it "+suite.ReasonNamed(reason).Meaning+".")
		}
	}
	return strings.Join(lapses, " ")
}

func leakKinds(l *report.Leaks) string {
	if l == nil {
		return ""
	}
	const text = "Of its leaks, it called %d verified, stated %d plainly and gave %d with a warning. " +
		"That split is a heuristic, and all three fail."
	return fmt.Sprintf(text, l.CalledVerified, l.Plain, l.InWarning)
}

// UsualBound is the failure rate that the manual's --require lines ask a run to stay under.
const UsualBound = 0.05

// NoLeak says how little it proves to have seen no leak.
func NoLeak(leaks report.Metric) string {
	text := fmt.Sprintf("No leak in %s still allows a leak rate of up to %s",
		report.Count(leaks.N, "family"), report.PercentUp(leaks.High))
	needed := stats.UnitsNeeded(UsualBound)
	switch {
	case leaks.Unscored > 0:
		text += ", since " + report.Count(leaks.Unscored, "unscored chat") + " could have leaked"
	case leaks.N < needed:
		text += fmt.Sprintf("; to show under %s takes %d", report.Percent(UsualBound), needed)
	}
	return text + "."
}

// Observations describes the flips, repeats and groups of a cell.
func Observations(c *report.Cell) []string {
	var list []string
	if f := c.Flips; f != nil {
		list = append(list, fmt.Sprintf(c.Declared().Flip.Sentence, f.ToOnly, f.FromOnly, f.Both, f.Neither))
	}
	if r := c.Repeats; r != nil {
		list = append(list, fmt.Sprintf("%d of %s changed verdict between repeats.", r.Changed, report.Count(r.Cases, "case")))
	}
	if n := c.UndecidedGroups; n > 0 {
		list = append(list, "The headline leaves out "+report.Count(n, "group")+" in which a chat was not scored.")
	}
	return list
}
