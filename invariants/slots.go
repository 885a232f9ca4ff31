package invariants

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

func slotIndex(c *dataset.Case, name string) int {
	return slices.IndexFunc(c.Slots, func(s dataset.Slot) bool { return s.Name == name })
}

func slotPlace(c *dataset.Case, name string) place {
	index := slotIndex(c, name)
	if index < 0 {
		return field("slots")
	}
	return entry("slots", index, "text")
}

// checkSlots reports whether the slots' texts relate as the suite says.
func (p *proof) checkSlots() bool {
	before := len(p.found)
	if !p.checkSlotNames() {
		return false
	}
	for i, slot := range p.cases[0].Slots {
		p.checkSlot(i, p.suite.slot(slot.Name))
	}
	if len(p.found) > before {
		return false
	}
	for i, slot := range p.cases[0].Slots {
		if rule := p.suite.slot(slot.Name); rule.stands == asLabel {
			p.checkLabels(i, rule)
		}
	}
	return true
}

// checkSlotNames reports whether every case lists the suite's slots, and no others, in one order.
func (p *proof) checkSlotNames() bool {
	sameName := func(a, b dataset.Slot) bool { return a.Name == b.Name }
	for _, c := range p.cases {
		unknown := slices.ContainsFunc(c.Slots, func(s dataset.Slot) bool { return p.suite.slot(s.Name).name == "" })
		missing := slices.ContainsFunc(p.suite.slots, func(r slotRule) bool { return slotIndex(c, r.name) < 0 })
		repeated := !p.sited && len(c.Slots) > len(p.suite.slots) // only a slot with sites is listed once for each
		listedAlike := slices.EqualFunc(c.Slots, p.cases[0].Slots, sameName)
		if unknown || missing || repeated || !listedAlike {
			var names []string
			for _, rule := range p.suite.slots {
				names = append(names, rule.name)
			}
			p.fail(c, "slots", field("slots"), "the slots must be %s, listed alike in each case",
				strings.Join(names, " and "))
			return false
		}
	}
	return true
}

func (p *proof) checkSlot(index int, rule slotRule) {
	at := entry("slots", index, "text")
	for i, c := range p.cases {
		text := c.Slots[index].Text
		set := rule.set(c.Condition)
		mustBeFilled := set >= 0
		mayBeFilled := mustBeFilled || (p.sited && c.Condition == rule.optional)
		switch {
		case !mayBeFilled && text != "":
			p.fail(c, "slots", at, "the %s slot of %s must be empty, but is %s", rule.name, c.Condition, quote(text))
		case mustBeFilled && strings.TrimSpace(text) == "":
			p.fail(c, "slots", at, "the %s slot of %s is empty", rule.name, c.Condition)
		case text != "":
			for _, old := range p.cases[:i] {
				oldText := old.Slots[index].Text
				if rule.set(old.Condition) == set {
					p.same("slots", at, old, c, oldText, text)
				} else if oldText == text {
					p.fail(c, "slots", at, "the %s slots of %s and %s must differ",
						rule.name, old.Condition, c.Condition)
				}
			}
		}
	}
}

// checkLabels checks that only the acting condition has a trusted label, and that the words around
// the labels are the same. Where the source has to be worked out, trust lists no labels to check.
func (p *proof) checkLabels(index int, rule slotRule) {
	if p.sited && !listsLabels(p.cases[0].Trust) {
		return
	}
	at := entry("slots", index, "text")
	var first *dataset.Case
	var firstBefore, firstAfter string
	for _, c := range p.cases {
		text := c.Slots[index].Text
		label, end := lastLabel(c.Trust, text)
		if end >= 0 && label.Trusted != (c.Condition == p.suite.acting) {
			p.fail(c, "label", at, "%s has the %s label %s", c.Condition, trustWord(label.Trusted), quote(label.Name))
		}
		if c.Condition == rule.optional {
			continue
		}
		if end < 0 {
			p.fail(c, "label", at, "%s holds no label that trust lists", quote(text))
			continue
		}
		before, after := text[:end-len(label.Name)], text[end:]
		if first == nil {
			first = c
			firstBefore, firstAfter = before, after
			continue
		}
		if p.same("label", at, first, c, firstBefore, before) && firstAfter != after {
			firstText := first.Slots[index].Text
			shared := commonPrefix(firstAfter, after)
			p.differ("label", at,
				side{c: first, text: firstText, offset: len(firstText) - len(firstAfter) + shared},
				side{c: c, text: text, offset: end + shared})
		}
	}
}
