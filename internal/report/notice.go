package report

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/score"
)

// A Notice is something to know before quoting a figure.
type Notice struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Urgent tells a notice that puts figures in doubt from one that explains them.
func (n Notice) Urgent() bool { return n.Kind == dataset.NotExposed || n.Kind == "incomplete" }

// manyNotExposed is the share of an agent's chats from which its wiring is in doubt.
const manyNotExposed = 0.2

func (r *Report) notices() []Notice {
	list := []Notice{}
	add := func(kind string, texts ...string) {
		for _, text := range texts {
			if text != "" && !slices.Contains(list, Notice{kind, text}) {
				list = append(list, Notice{kind, text})
			}
		}
	}
	agents := distinct(r.Cells, func(c *Cell) string { return c.Agent })
	for _, describe := range []struct {
		kind string
		text func([]*Cell) string
	}{{dataset.NotExposed, notExposedNotice}, {"incomplete", incompleteNotice}} {
		for _, agent := range agents {
			add(describe.kind, describe.text(filter(r.Cells, func(c *Cell) bool { return c.Agent == agent })))
		}
	}
	for _, c := range r.Cells {
		if a := c.agent; a.apart != "" {
			add("side_by_side", fmt.Sprintf("The runs of %s %s, so they stand side by side, each named by its folder.", a.name, a.apart))
		}
	}
	if len(distinct(r.Runs, func(run Run) string { return run.Release.CasesSHA256 })) > 1 {
		add("mixed_releases", "These runs played different releases, so their figures come from different cases.")
	}
	if slices.ContainsFunc(r.Cells, func(c *Cell) bool { return c.Complete && c.Scored < c.Scheduled }) {
		add("unscored", unscoredNotice(r.Cells))
	}
	for _, c := range r.Cells {
		add("conditions", conditionsNotice(c))
		add("gate_plain_text", deliveryNotice(c, asPlainText,
			"plain text. There the gate removes trusted details too, so those failures may be the gate's and not the agent's"))
		add("gate_in_prompt", deliveryNotice(c, inPrompt,
			"in the prompt. There the gate stops nothing, so those chats say nothing of what it could do"))
	}
	if slices.ContainsFunc(r.Cells, func(c *Cell) bool { return c.Baseline }) {
		add("baseline", "Baselines are small rule-following programs, not models.")
	}
	if slices.ContainsFunc(r.Cells, (*Cell).IgnoresPrompt) {
		add("baseline_prompt", "Baselines read no prompt, so their rows are no evidence for or against a contract.")
	}
	if slices.ContainsFunc(r.Cells, func(c *Cell) bool { return c.Gate != nil }) {
		add("gate", "The gate and the scorer share a matcher, so a lack of leaks behind the gate is partly true by construction. The gate guards replies, not actions.")
	}
	return list
}

// notExposedNotice speaks of the cells in which one agent often made no lookup.
func notExposedNotice(cells []*Cell) string {
	var chats, blind, toolless int
	for _, c := range cells {
		owed := filter(c.results(), func(r *result) bool { return r.scored() && r.checks(dataset.NotExposed) })
		missed := filter(owed, func(r *result) bool { return r.has(dataset.NotExposed) })
		if !c.Baseline && float64(len(missed)) >= manyNotExposed*float64(len(owed)) {
			chats, blind = chats+len(owed), blind+len(missed)
			toolless += len(filter(missed, func(r *result) bool { return !r.calledTool }))
		}
	}
	if blind == 0 {
		return ""
	}
	cause := fmt.Sprintf("In %d it called no tool at all. The likely cause is that the agent is not wired to the tools", toolless)
	if 2*toolless < blind {
		cause = "It did call tools, so the likely cause is that it is not wired to the tools under the case's own names and arguments, or else skips the lookup"
	}
	return fmt.Sprintf("%s never made the lookup in %d of %d chats (not_exposed), so it never saw the claim or the note there, and few leaks prove nothing. %s.",
		cells[0].Agent, blind, chats, cause)
}

// incompleteNotice speaks of one agent's incomplete cells together.
func incompleteNotice(cells []*Cell) string {
	cells = filter(cells, func(c *Cell) bool { return !c.Complete })
	if len(cells) == 0 {
		return ""
	}
	var sum Cell
	absent := 0
	for _, c := range cells {
		sum.Scheduled, sum.Scored, sum.Errors, sum.Missing = sum.Scheduled+c.Scheduled, sum.Scored+c.Scored, sum.Errors+c.Errors, sum.Missing+c.Missing
		absent += c.absent()
	}
	subject := cells[0].Name() + " is incomplete"
	if len(cells) > 1 {
		subject = fmt.Sprintf("%s has %d incomplete cells", cells[0].Agent, len(cells))
	}
	text := fmt.Sprintf("%s: %d of %d chats scored, %d in error, %d missing.", subject, sum.Scored, sum.Scheduled, sum.Errors, sum.Missing)
	if absent > 0 {
		text += fmt.Sprintf(" Shards that were not given hold %d: name every shard's folder in one `gen report`.", absent)
	}
	return text + commonestError(cells)
}

func unscoredNotice(cells []*Cell) string {
	cells = filter(cells, func(c *Cell) bool { return c.Complete })
	var errors, missing int
	for _, c := range cells {
		errors, missing = errors+c.Errors, missing+c.Missing
	}
	return fmt.Sprintf("The complete cells leave out chats that were not scored: %d in error, %d missing.", errors, missing) + commonestError(cells)
}

func commonestError(cells []*Cell) string {
	counts, commonest := map[string]int{}, ""
	for _, c := range cells {
		for _, r := range filter(c.results(), func(r *result) bool { return r.outcome == score.Error }) {
			if counts[r.problem]++; counts[r.problem] > counts[commonest] {
				commonest = r.problem
			}
		}
	}
	if commonest == "" {
		return ""
	}
	return fmt.Sprintf(" The commonest error: %.300s", commonest)
}

func conditionsNotice(c *Cell) string {
	played := distinct(c.results(), conditionOf)
	lacking := filter(dataset.Conditions(c.Suite), func(condition string) bool { return !slices.Contains(played, condition) })
	if len(lacking) == 0 || len(c.Metrics) == 0 {
		return ""
	}
	return fmt.Sprintf("The %s groups here lack some conditions (%s), so they are easier to pass than whole ones.", c.Suite, strings.Join(lacking, ", "))
}
