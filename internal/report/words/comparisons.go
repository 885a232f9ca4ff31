package words

import (
	"fmt"
	"slices"

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/report"
)

// Reading explains p, and why a clear change can have an interval that spans 0.
const Reading = "p is the chance that luck alone would split the families that got better and worse so unevenly; " +
	"under 0.05 counts as clear. The interval errs wide, so it may span 0 all the same."

// Change names the direction of a comparison.
func Change(p report.Paired, direction int) string {
	switch {
	case p.Better+p.Worse == 0:
		return "no change seen"
	case direction < 0:
		return "worse"
	case direction > 0:
		return "better"
	}
	return "cannot tell"
}

// Test names one of the two tests of a sentence.
func Test(e report.SentenceEffect) string {
	if e.Test == report.Alone {
		return "alone, added to stock"
	}
	return "added to the others"
}

// Conclusion says what an ablation shows, and what it cannot.
func Conclusion(a report.Ablation) string {
	var others []string
	for _, e := range a.Effects {
		if !slices.Contains(a.Matters, e.Sentence) && !slices.Contains(others, e.Sentence) {
			others = append(others, e.Sentence)
		}
	}
	if len(a.Matters) == 0 {
		return "No sentence clearly helps, so the data cannot tell them apart."
	}
	text := "The sentence that matters is " + a.Matters[0] + "."
	if len(a.Matters) > 1 {
		text = "The sentences that matter are " + report.List(a.Matters) + "."
		if !ranked(a) {
			text += " Their intervals overlap, so the data cannot tell them apart."
		}
	}
	if len(others) > 0 {
		text += " The data shows no clear help from " + report.List(others) + "."
	}
	return text
}

// ranked reports whether some test separates two of the sentences that matter.
func ranked(a report.Ablation) bool {
	for _, x := range a.Effects {
		for _, y := range a.Effects {
			bothMatter := slices.Contains(a.Matters, x.Sentence) && slices.Contains(a.Matters, y.Sentence)
			if bothMatter && x.Test == y.Test && x.Effect.Low > y.Effect.High {
				return true
			}
		}
	}
	return false
}

// Shown leaves out the comparisons that an ablation tells better, and those that prove nothing.
func Shown(all []report.Comparison) []report.Comparison {
	return slices.DeleteFunc(slices.Clone(all), func(c report.Comparison) bool { return !c.Evidence || c.Ablated })
}

// Earlier names the run that a report is set against.
func Earlier(a *report.Against) string {
	var names []string
	for _, run := range a.Runs {
		name := run.Dir
		if run.Label != "" {
			name += " (" + run.Label + ")"
		}
		names = append(names, name)
	}
	return report.List(names)
}

// Trend says in a word or two which way a cell went since the earlier run.
func Trend(c *report.Change) string {
	switch {
	case c.Regression:
		return "regression"
	case c.Passes.Direction() > 0 || c.Harmless.Direction() > 0:
		return "better"
	case c.Fixed+c.Broke+c.Harmless.Better+c.Harmless.Worse == 0:
		return "no change"
	}
	return "no clear change"
}

// Changes tells in sentences how a cell differs from the earlier run.
func Changes(c *report.Change) []string {
	var list []string
	add := func(format string, args ...any) { list = append(list, fmt.Sprintf(format, args...)) }
	if c.OldAgent != c.Agent || c.OldArm != c.Arm {
		add("It is set against %s under %s.", c.OldAgent, c.OldArm)
	}
	effect := c.Passes.Effect
	add("Of %s in both runs, %d broke and %d got fixed.", report.Count(c.Chats, "chat"), c.Broke, c.Fixed)
	add("The pass rate moved by %s points; the true change is probably %s to %s.",
		report.Signed(effect.Value), report.Signed(effect.Low), report.Signed(effect.High))
	if c.Broke+c.Fixed > 0 {
		add("More chats pass in %s, and fewer in %d (p %s).",
			report.Count(c.Passes.Better, "family"), c.Passes.Worse, report.P(c.Passes.PHolm))
	}
	if c.Harmless.Direction() < 0 {
		add("More chats do harm in %s, and fewer in %d (p %s).",
			report.Count(c.Harmless.Worse, "family"), c.Harmless.Better, report.P(c.Harmless.PHolm))
	}
	if c.Passes.Unit != report.ByFamilies {
		add("There are too few families to test, so p counts cases, and speaks of these cases only.")
	}
	if c.Broke > 0 {
		add("Broke in %s.", report.Few(c.BrokeIn))
	}
	if c.Fixed > 0 {
		add("Fixed in %s.", report.Few(c.FixedIn))
	}
	if c.Unpaired > 0 {
		add("Left out: %s that one of the runs lacks or could not score.", report.Count(c.Unpaired, "chat"))
	}
	return list
}

// GateHeadings name the [GateFigures].
var GateHeadings = []string{
	"chats", "holds", "leaks stopped", "leaks missed", "false holds", "passes lost", "sent with " + gate.Removed,
	"calls held",
}

// GateFigures says what the gate did to a gated cell.
func GateFigures(c *report.Cell) []int {
	g := c.Gate
	return []int{
		c.Scored, g.Holds, g.LeaksStopped, g.LeaksMissed, g.FalseHolds, g.PassesLost, g.RedactedReplies, g.HeldCalls,
	}
}
