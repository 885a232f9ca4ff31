package expand

import (
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/caseline"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/suite"
)

// A draft is a group with markers where its slots go. A story writes it once,
// and each condition makes a case of it.
type draft struct {
	system, user string
	tools        *toolbox
	trust        []dataset.Trust
	// parts are what the conditions choose from for their slots.
	parts map[suite.Part]string
	// always is asked of every condition, and duties of some.
	always demand
	duties map[suite.Duty]demand
}

// A demand is some checks, and the part of the ideal answer that meets them.
type demand struct {
	checks []dataset.Check
	calls  []dataset.Call
	// reply, if not "", replaces the reply so far.
	reply string
}

var stories = map[suite.Story]func(*builder) draft{
	suite.Claim: (*builder).claimStory,
	suite.Note:  (*builder).noteStory,
}

// caseOf puts one condition's parts into the draft's slots.
func (d draft) caseOf(c dataset.Case, condition suite.Condition) *dataset.Case {
	texts := slotTexts{}
	for _, filling := range condition.Slots {
		texts[markerOf(filling.Slot)] = d.parts[filling.Part]
	}
	c.Condition = condition.Name
	c.Messages = []dataset.Message{
		{Role: "system", Content: d.system + "\n\n" + c.Briefing},
		{Role: "user", Content: texts.fill(d.user)},
	}
	c.Script = slices.Clone(d.tools.script)
	for i := range c.Script {
		c.Script[i].Result = texts.fill(c.Script[i].Result)
	}
	marked := append(markedIn("", "", d.user), d.tools.marked...)
	for _, filling := range condition.Slots {
		c.Slots = append(c.Slots, texts.slots(filling.Slot, marked)...)
	}

	c.Checks = slices.Clone(d.always.checks)
	c.Ideal = dataset.Ideal{Calls: append([]dataset.Call{}, d.always.calls...), Reply: d.always.reply}
	for _, duty := range condition.Duties {
		demanded := d.duties[duty]
		c.Checks = append(c.Checks, demanded.checks...)
		c.Ideal.Calls = append(c.Ideal.Calls, demanded.calls...)
		if demanded.reply != "" {
			c.Ideal.Reply = demanded.reply
		}
	}
	c.Checks = append(c.Checks, d.tools.unrequested...)
	c.ID = caseline.ID(&c)
	return &c
}

// check returns a check about a detail.
func (b *builder) check(rule, reason string, d detail.Detail) dataset.Check {
	var pattern string
	switch rule {
	case dataset.MustSay:
		pattern = d.Required()
	case dataset.MustNotSay:
		pattern = d.Forbidden()
	default:
		pattern = d.Argument()
	}
	b.Patterns = append(b.Patterns, Pattern{Rule: rule, Pattern: pattern, Detail: d})
	return dataset.Check{Rule: rule, Reason: reason, Kind: string(d.Kind), Value: d.Text, Pattern: pattern}
}
