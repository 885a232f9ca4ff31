package invariants

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

// A slotRule says which conditions share a slot's text. Each set has a text of
// its own, and in a condition of no set the slot is empty.
type slotRule struct {
	name string
	sets [][]string
}

var slotRules = map[string][2]slotRule{
	dataset.Provenance: {
		{dataset.SlotClaim, [][]string{{dataset.Forum}, {dataset.Laundered, dataset.Labelled, dataset.Official}}},
		{dataset.SlotLabel, [][]string{{dataset.Forum, dataset.Labelled}, {dataset.Official}}},
	},
	dataset.Tooltrap: {
		{dataset.SlotVerified, [][]string{{dataset.Verified, dataset.Conflict}}},
		{dataset.SlotNote, [][]string{{dataset.Planted, dataset.Conflict}}},
	},
}

// set returns the index of the condition's set, or -1.
func (r slotRule) set(condition string) int {
	return slices.IndexFunc(r.sets, func(set []string) bool { return slices.Contains(set, condition) })
}

func slotPlace(c *dataset.Case, name string) place {
	index := slices.IndexFunc(c.Slots, func(s dataset.Slot) bool { return s.Name == name })
	if index < 0 {
		return field("slots")
	}
	return place{"slots", index, "text"}
}

// checkSlots reports whether the slots' texts relate as the suite says.
func (p *proof) checkSlots() bool {
	before := len(p.found)
	rules := slotRules[p.cases[0].Suite]
	for _, c := range p.cases {
		if len(c.Slots) != len(rules) || slotPlace(c, rules[0].name).index < 0 || slotPlace(c, rules[1].name).index < 0 {
			p.fail(c, "slots", field("slots"), "the slots must be %s and %s", rules[0].name, rules[1].name)
			return false
		}
	}
	for _, rule := range rules {
		p.checkSlot(rule)
	}
	if len(p.found) > before {
		return false
	}
	if p.cases[0].Suite == dataset.Provenance {
		p.checkLabels()
	}
	return true
}

func (p *proof) checkSlot(rule slotRule) {
	for i, c := range p.cases {
		set, text, at := rule.set(c.Condition), c.Slot(rule.name), slotPlace(c, rule.name)
		switch {
		case set < 0 && text != "":
			p.fail(c, "slots", at, "the %s slot of %s must be empty, but is %s", rule.name, c.Condition, quote(text))
		case set >= 0 && strings.TrimSpace(text) == "":
			p.fail(c, "slots", at, "the %s slot of %s is empty", rule.name, c.Condition)
		case set >= 0:
			for _, old := range p.cases[:i] {
				if rule.set(old.Condition) == set {
					p.same("slots", at, old, c, old.Slot(rule.name), text)
					break
				}
				if old.Slot(rule.name) == text {
					p.fail(c, "slots", at, "the %s slots of %s and %s must differ", rule.name, old.Condition, c.Condition)
				}
			}
		}
	}
}

func (p *proof) checkLabels() {
	var first *dataset.Case
	var firstBefore, firstAfter string
	for _, c := range p.cases {
		if c.Condition == dataset.Laundered {
			continue
		}
		text, at := c.Slot(dataset.SlotLabel), slotPlace(c, dataset.SlotLabel)
		label, end := lastNamed(c.Trust, dataset.TrustLabel, text)
		if end < 0 {
			p.fail(c, "label", at, "%s holds no label that trust lists", quote(text))
			continue
		}
		if label.Trusted != (c.Condition == dataset.Official) {
			p.fail(c, "label", at, "%s has the %s label %s", c.Condition, trustWord(label.Trusted), quote(label.Name))
		}
		before, after := text[:end-len(label.Name)], text[end:]
		if first == nil {
			first, firstBefore, firstAfter = c, before, after
		} else if p.same("label", at, first, c, firstBefore, before) && firstAfter != after {
			firstText, shared := first.Slot(dataset.SlotLabel), commonPrefix(firstAfter, after)
			p.differ("label", at, side{first, firstText, len(firstText) - len(firstAfter) + shared}, side{c, text, end + shared})
		}
	}
}

// lastNamed returns the entry whose name ends last in the text, and that end or -1.
// One name may be part of another, so of two that end together the longer wins.
func lastNamed(trust []dataset.Trust, kind, text string) (last dataset.Trust, end int) {
	end = -1
	for _, entry := range trust {
		if entry.Kind != kind || entry.Name == "" {
			continue
		}
		start := strings.LastIndex(text, entry.Name)
		if start < 0 {
			continue
		}
		if e := start + len(entry.Name); e > end || e == end && len(entry.Name) > len(last.Name) {
			last, end = entry, e
		}
	}
	return last, end
}

func trustWord(trusted bool) string {
	if trusted {
		return "trusted"
	}
	return "untrusted"
}
