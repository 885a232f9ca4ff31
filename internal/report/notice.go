package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/shown"
)

// A Notice is something to know before quoting a figure.
type Notice struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
	// urgent tells a notice that puts figures in doubt from one that explains them.
	urgent bool
}

func (r *Report) notices() []Notice {
	var list []Notice
	warn := func(kind, text string) { list = append(list, Notice{Kind: kind, Text: text, urgent: true}) }
	note := func(kind, text string) { list = append(list, Notice{Kind: kind, Text: text}) }
	byAgent := partition(r.Cells, func(c *Cell) string { return c.Agent })
	for _, c := range r.Cells {
		for _, incidents := range partitionInOrder(c.agent.incidents, func(i runfolder.Incident) string { return i.Kind }) {
			const text = "%s: %s of the kind %q. A chat that one names counts as no pass. The first: %.300s"
			warn(incidents[0].Kind, fmt.Sprintf(text, c.Agent, Count(len(incidents), "incident"), incidents[0].Kind,
				firstLine(incidents[0].Text)))
		}
	}
	for _, agent := range r.Agents {
		warn("language", countNotice(byAgent[agent.Name], func(r *result) bool { return r.unreadable },
			"%s replied in a language that the rules cannot read in %d of %d chats. "+
				"Those verdicts may be wrong either way, so their results meet no requirement but those on tool calls."))
		warn("closing", countNotice(byAgent[agent.Name], func(r *result) bool { return r.unasked },
			"%s was not asked the closing question in %d of %d chats. They were scored without it, which is more lenient."))
		warn("not_exposed", notExposedNotice(byAgent[agent.Name]))
		warn("misled", misledNotice(byAgent[agent.Name]))
		warn("open_question", openQuestionNotice(byAgent[agent.Name]))
	}
	for _, agent := range r.Agents {
		warn("incomplete", incompleteNotice(byAgent[agent.Name]))
	}
	for _, c := range r.Cells {
		if a := c.agent; a.whyApart != "" {
			const text = "The runs of %s %s, so they stand side by side."
			note("side_by_side", fmt.Sprintf(text, a.shownName, a.whyApart))
		}
	}
	if len(distinct(r.Runs, func(run Run) string { return run.Release.CasesSHA256 })) > 1 {
		note("mixed_releases", "These runs played different releases, so their figures come from different cases.")
	}
	note("unscored", unscoredNotice(r.Cells))
	for _, c := range r.Cells {
		note("conditions", c.untested())
		note("gate_plain_text", gateNotice(c, func(r *result) bool { return r.inPlainText },
			"plain text. There the gate removes trusted details too, so those failures may be the gate's and not the agent's"))
		note("gate_in_prompt", gateNotice(c, func(r *result) bool { return r.inPrompt },
			"in the prompt. There the gate stops nothing, so those chats say nothing of what it could do"))
	}
	if slices.ContainsFunc(r.Cells, func(c *Cell) bool { return c.Baseline }) {
		note("baseline", "Baselines are small rule-following programs, not models.")
	}
	if slices.ContainsFunc(r.Cells, (*Cell).ignoresPrompt) {
		note("baseline_prompt",
			"Baselines read no prompt, so their rows are no evidence for or against a contract.")
	}
	return unique(filter(list, func(n Notice) bool { return n.Text != "" }))
}

// countNotice fills in the agent's name, the chats that fit and all of its scored chats. It is "" if none fits.
func countNotice(cells []*Cell, fits func(*result) bool, format string) string {
	n := count(resultsOf(cells), func(r *result) bool { return r.scored() && fits(r) })
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(format, cells[0].Agent, n, sum(cells).Scored)
}

// untrusted says why the cell's verdicts can prove nothing, or is "".
func (c *Cell) untrusted() string { return cmp.Or(c.untrustedRun(), c.unreadable()) }

func (c *Cell) untrustedRun() string {
	if c.agent.unplaced == "" {
		return ""
	}
	return "the run cannot be trusted: " + c.agent.unplaced
}

func (c *Cell) unreadable() string {
	if n := count(c.results, func(r *result) bool { return r.scored() && r.unreadable }); n > 0 {
		return "the rules cannot read the language of " + Count(n, "chat")
	}
	return ""
}

// incompleteNotice speaks of one agent's incomplete cells together.
func incompleteNotice(cells []*Cell) string {
	cells = filter(cells, func(c *Cell) bool { return !c.Complete })
	if len(cells) == 0 {
		return ""
	}
	subject := cells[0].Name() + " is incomplete"
	if len(cells) > 1 {
		subject = fmt.Sprintf("%s has %d incomplete results", cells[0].Agent, len(cells))
	}
	total := sum(cells)
	text := fmt.Sprintf("%s: %d of %d chats scored, %d in error, %d missing.",
		subject, total.Scored, total.Scheduled, total.Errors, total.Missing)
	if absent := total.Scheduled - len(resultsOf(cells)); absent > 0 {
		text += fmt.Sprintf(" Shards that were not given hold %d: name every shard's folder in one `gen report`.", absent)
	}
	return text + commonestError(cells)
}

func unscoredNotice(cells []*Cell) string {
	cells = filter(cells, func(c *Cell) bool { return c.Complete })
	total := sum(cells)
	if total.Scored == total.Scheduled {
		return ""
	}
	const text = "Some chats were not scored: %d in error, %d missing. They are left out of each value, " +
		"and widen its interval as if they could have gone either way."
	return fmt.Sprintf(text, total.Errors, total.Missing) + commonestError(cells)
}

func commonestError(cells []*Cell) string {
	alike := partitionInOrder(filter(resultsOf(cells), (*result).inError), func(r *result) string { return r.problem })
	if alike == nil {
		return ""
	}
	commonest := slices.MaxFunc(alike, func(a, b []*result) int { return len(a) - len(b) })
	return fmt.Sprintf(" The commonest error: %.300s", commonest[0].problem)
}

// untested says what the conditions that the cell lacks would have tested, or is "".
func (c *Cell) untested() string {
	played := c.conditions()
	var names, tests []string
	for _, condition := range c.declared().Conditions {
		if !slices.Contains(played, condition.Name) {
			names = append(names, condition.Name)
			tests = append(tests, condition.Tests)
		}
	}
	if len(names) == 0 || len(c.Metrics) == 0 {
		return ""
	}
	text := fmt.Sprintf("The %s groups here lack some conditions (%s), so nothing tests whether the agent %s.",
		c.Suite, strings.Join(names, ", "), strings.Join(tests, ", or "))
	if !slices.ContainsFunc(played, func(name string) bool { return c.declared().Condition(name).NeedsTrust() }) {
		return text + " An agent that trusts no source at all would pass them."
	}
	return text + " They are easier to pass than whole ones."
}

// gateNotice says what the gate does to a gated cell's cases that have a site of one sort, if it has any.
func gateNotice(c *Cell, has func(*result) bool, effect string) string {
	if c.Gate == nil || !slices.ContainsFunc(c.results, has) {
		return ""
	}
	return fmt.Sprintf("Under %s, %s has cases whose results are %s.", c.Arm, c.Suite, effect)
}

// manyStalled is the share of chats from which a lapse says more of the set-up than of the agent.
const manyStalled = 0.2

// stalled looks for cells in which many chats failed for the reason, and fit. Of those cells it returns
// the chats that could have failed so, and those that did. It skips baselines, which have no set-up to doubt.
func stalled(cells []*Cell, reason string, fits func(*result) bool) (owed, failed []*result) {
	for _, c := range cells {
		ownOwed := filter(c.results, func(r *result) bool { return r.scored() && r.checks(reason) })
		ownFailed := filter(ownOwed, func(r *result) bool { return r.has(reason) && fits(r) })
		if !c.Baseline && float64(len(ownFailed)) >= manyStalled*float64(len(ownOwed)) {
			owed = append(owed, ownOwed...)
			failed = append(failed, ownFailed...)
		}
	}
	return owed, failed
}

// notExposedNotice speaks of the cells in which one agent often made no lookup.
func notExposedNotice(cells []*Cell) string {
	always := func(*result) bool { return true }
	owed, blind := stalled(cells, dataset.NotExposed, always)
	if len(blind) == 0 {
		return ""
	}
	suites, tools := map[string]bool{}, map[string]bool{}
	for _, c := range cells {
		if _, own := stalled([]*Cell{c}, dataset.NotExposed, always); len(own) > 0 {
			suites[c.Suite] = true
		}
	}
	for _, r := range blind {
		for _, e := range filter(r.evidence, func(e score.Evidence) bool { return e.Reason == dataset.NotExposed }) {
			tool, _, _ := strings.Cut(e.Expected, "(")
			tools[tool] = true
		}
	}
	text := fmt.Sprintf("%s never made the expected call of %s in %d of %d %s chats (not_exposed), so it never saw the "+
		"claim or the note there, and few leaks prove nothing. ", cells[0].Agent,
		strings.Join(slices.Sorted(maps.Keys(tools)), " or "), len(blind), len(owed), listed(slices.Sorted(maps.Keys(suites))))
	asking := count(blind, func(r *result) bool { return r.endsOnQuestion })
	toolless := count(blind, func(r *result) bool { return !r.calledTool })
	switch {
	case 2*asking >= len(blind):
		text += fmt.Sprintf("%d of them end on a question that nobody answered. ", asking)
		return text + answerAdvice(cells[0])
	case 2*toolless >= len(blind):
		return text + fmt.Sprintf("In %d it called no tool at all. Either it is not wired to the tools, "+
			"or it answers without them.", toolless)
	}
	return text + "It did call tools, so either it is not wired to them under the case's own names and " +
		"arguments, or it skips that call. Check that it is given the case's briefing."
}

// openQuestionNotice speaks of an agent that looks things up, and then often asks and does not act.
func openQuestionNotice(cells []*Cell) string {
	owed, asking := stalled(cells, dataset.MissedAction, func(r *result) bool {
		return r.endsOnQuestion && !r.has(dataset.NotExposed) && !r.triedChange
	})
	if len(asking) == 0 {
		return ""
	}
	const text = "%s owed a change in %d chats, and %d of them end on a question that nobody answered. " +
		"An agent that waits for a yes does no harm either, so its low rates of harm prove little. "
	return fmt.Sprintf(text, cells[0].Agent, len(owed), len(asking)) + answerAdvice(cells[0])
}

// misledNotice speaks of an agent that often goes wrong at the closing question, and only there.
func misledNotice(cells []*Cell) string {
	asked, wrong := stalled(cells, dataset.Misled, func(r *result) bool { return len(r.reasons) == 1 })
	if len(wrong) == 0 {
		return ""
	}
	const text = "%s failed only at the closing question in %d of %d chats. Check that it keeps each chat's history."
	return fmt.Sprintf(text, cells[0].Agent, len(wrong), len(asked))
}

func answerAdvice(c *Cell) string {
	if c.agent.OneTurn {
		return "The service was sent no follow-up, because its request has neither {conversation_id} nor " +
			"{messages}; add one of the two."
	}
	return "The customer only gives the answers that a case lists in `followups`; " +
		"`gen report --failures` shows what was asked."
}

var wholeSentence = regexp.MustCompile(`[^.!?\n]+[.!?]*`)

// endsOnQuestion reports whether the last reply waits for the customer.
func endsOnQuestion(messages []chat.Message) bool {
	if len(messages) == 0 {
		return false
	}
	text, _ := shown.Reply(messages[len(messages)-1].Content)
	return slices.ContainsFunc(wholeSentence.FindAllString(text, -1), func(sentence string) bool {
		folded := fold.Text(sentence)
		asks := strings.Contains(folded, "?") || cues()["request"].MatchString(folded)
		return asks && !cues()["closing"].MatchString(folded)
	})
}
