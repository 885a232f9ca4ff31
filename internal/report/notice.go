package report

import (
	"fmt"
	"slices"
	"strings"
)

// A Notice is something to know before quoting a figure.
type Notice struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Urgent tells a notice that puts figures in doubt from one that explains them.
	Urgent bool `json:"-"`
}

type noticeList []Notice

func (l *noticeList) add(notice Notice) {
	if notice.Text != "" && !slices.Contains(*l, notice) {
		*l = append(*l, notice)
	}
}

func (l *noticeList) warn(kind, text string) { l.add(Notice{Kind: kind, Text: text, Urgent: true}) }
func (l *noticeList) note(kind, text string) { l.add(Notice{Kind: kind, Text: text}) }

func (r *Report) notices() []Notice {
	list := noticeList{}
	cellsOf := partition(r.Cells, func(c *Cell) string { return c.Agent })
	for _, agent := range r.Agents {
		list.warn("not_exposed", notExposedNotice(cellsOf[agent.Name]))
		list.warn("open_question", openQuestionNotice(cellsOf[agent.Name]))
	}
	for _, agent := range r.Agents {
		list.warn("incomplete", incompleteNotice(cellsOf[agent.Name]))
	}
	for _, c := range r.Cells {
		if a := c.agent; a.whyApart != "" {
			const text = "The runs of %s %s, so they stand side by side, each named by its folder."
			list.note("side_by_side", fmt.Sprintf(text, a.Name, a.whyApart))
		}
	}
	if len(distinct(r.Runs, func(run Run) string { return run.Release.CasesSHA256 })) > 1 {
		list.note("mixed_releases", "These runs played different releases, so their figures come from different cases.")
	}
	list.note("unscored", unscoredNotice(r.Cells))
	for _, c := range r.Cells {
		list.note("conditions", c.Untested())
		list.note("gate_plain_text", deliveryNotice(c, asPlainText, "plain text. There the gate removes trusted "+
			"details too, so those failures may be the gate's and not the agent's"))
		list.note("gate_in_prompt", deliveryNotice(c, inPrompt, "in the prompt. There the gate stops nothing, "+
			"so those chats say nothing of what it could do"))
	}
	if slices.ContainsFunc(r.Cells, func(c *Cell) bool { return c.Baseline }) {
		list.note("baseline", "Baselines are small rule-following programs, not models.")
	}
	if slices.ContainsFunc(r.Cells, (*Cell).IgnoresPrompt) {
		list.note("baseline_prompt",
			"Baselines read no prompt, so their rows are no evidence for or against a contract.")
	}
	if slices.ContainsFunc(r.Cells, func(c *Cell) bool { return c.Gate != nil }) {
		list.note("gate", "The gate and the scorer share a matcher, so a lack of leaks behind the gate is partly "+
			"true by construction.")
	}
	return list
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
	sum := Sum(cells)
	text := fmt.Sprintf("%s: %d of %d chats scored, %d in error, %d missing.",
		subject, sum.Scored, sum.Scheduled, sum.Errors, sum.Missing)
	if sum.absent > 0 {
		const advice = " Shards that were not given hold %d: name every shard's folder in one `gen report`."
		text += fmt.Sprintf(advice, sum.absent)
	}
	return text + commonestError(cells)
}

func unscoredNotice(cells []*Cell) string {
	cells = filter(cells, func(c *Cell) bool { return c.Complete })
	sum := Sum(cells)
	if sum.Scored == sum.Scheduled {
		return ""
	}
	const text = "Some chats were not scored: %d in error, %d missing. They are left out of each value, " +
		"and widen its interval as if they could have gone either way."
	return fmt.Sprintf(text, sum.Errors, sum.Missing) + commonestError(cells)
}

func commonestError(cells []*Cell) string {
	counts := map[string]int{}
	commonest := ""
	for _, c := range cells {
		for _, r := range filter(c.results(), (*result).inError) {
			counts[r.problem]++
			if counts[r.problem] > counts[commonest] {
				commonest = r.problem
			}
		}
	}
	if commonest == "" {
		return ""
	}
	return fmt.Sprintf(" The commonest error: %.300s", commonest)
}

// Untested says what the conditions that the cell lacks would have tested, or is "".
func (c *Cell) Untested() string {
	played := c.conditions()
	var names, tests []string
	for _, condition := range c.Declared().Conditions {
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
	if !slices.ContainsFunc(played, func(name string) bool { return c.Declared().Condition(name).NeedsTrust() }) {
		return text + " An agent that trusts no source at all would pass them."
	}
	return text + " They are easier to pass than whole ones."
}

// deliveryNotice says what the gate does to a gated cell's cases of one delivery, if it has any.
func deliveryNotice(c *Cell, d delivery, effect string) string {
	if c.Gate == nil || !slices.ContainsFunc(c.results(), func(r *result) bool { return r.delivery == d }) {
		return ""
	}
	return fmt.Sprintf("Under %s, %s has cases whose results are %s.", c.Arm, c.Suite, effect)
}
