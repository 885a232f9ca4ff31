package invariants

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

// A row holds one text for each case of the group.
type row [maxCases]string

// A hole is where the frame that all cases share takes a slot.
type hole struct {
	name  string
	texts row
	// open is true while the texts differ and their place has not been found.
	open bool
}

// searchForFrame proves, for slots without sites, that one frame with one hole for each slot
// gives every case's messages and results when it is filled with that case's slots.
func (p *proof) searchForFrame() {
	first := p.cases[0]
	n := len(p.cases)
	holes := make([]hole, len(p.suite.slots))
	for h, rule := range p.suite.slots {
		holes[h].name = rule.name
		for i, c := range p.cases {
			holes[h].texts[i] = c.Slot(rule.name)
		}
		holes[h].open = !allEqual(holes[h].texts[:n])
		if !holes[h].open && !shows(first, holes[h].texts[0]) {
			p.fail(first, "slots", slotPlace(first, rule.name),
				"the %s slot stands in no message or result", rule.name)
		}
	}
	var last row
	for k := range shownCount(first) {
		var texts row
		var at location
		for i, c := range p.cases {
			texts[i], at = shownText(c, k)
		}
		repeatsResult := texts == last && k > len(first.Messages) // two script entries may give the same
		if allEqual(texts[:n]) || repeatsResult {
			continue
		}
		if !p.walk(at, texts, holes) {
			return
		}
		last = texts
	}
	for _, h := range holes {
		if h.open {
			p.fail(nil, "slots", slotPlace(first, h.name),
				"the %s slot differs between the cases, but what the agent sees does not", h.name)
		}
	}
}

// walk reads the cases' texts side by side. Wherever they part, an open hole has to explain it.
func (p *proof) walk(at location, texts row, holes []hole) bool {
	n := len(p.cases)
	remaining := texts
	for rest := remaining[:n]; !allEqual(rest); {
		shared, other := firstDifference(rest)
		if !closeHole(holes, rest, shared) {
			sideOf := func(i int) excerptAt {
				return excerptAt{c: p.cases[i], text: texts[i], offset: len(texts[i]) - len(rest[i]) + shared}
			}
			p.differ("identity", at, sideOf(0), sideOf(other))
			return false
		}
	}
	return true
}

// firstDifference returns the length of the prefix that all texts share, and the index
// of one that differs from the first just after it. The texts must not all be equal.
func firstDifference(texts []string) (shared, other int) {
	shared = len(texts[0]) + 1
	for i, text := range texts {
		length := commonPrefix(texts[0], text)
		if length < shared && text != texts[0] {
			shared = length
			other = i
		}
	}
	return shared, other
}

// closeHole closes the hole that explains why the texts part after their shared bytes, and moves them past it.
func closeHole(holes []hole, rest []string, shared int) bool {
	for _, inJSON := range [...]bool{false, true} {
		for h := range holes {
			if !holes[h].open {
				continue
			}
			slots := holes[h].texts
			if inJSON {
				for i := range rest {
					slots[i] = escaped(slots[i])
				}
			}
			if skipSlots(rest, slots, shared) {
				holes[h].open = false
				return true
			}
		}
	}
	return false
}

// skipSlots moves each text past its slot, if all slots start at one offset. That may lie before
// the first difference: the slots "Call us" and "Call them" start five bytes before it.
func skipSlots(rest []string, slots row, shared int) bool {
	longest := 0
	for i := range rest {
		if len(slots[i]) > len(slots[longest]) {
			longest = i
		}
	}
	size := len(slots[longest])
	from, to := max(shared-size, 0), min(shared+size, len(rest[longest]))
	start := shared
	if !strings.HasPrefix(rest[longest][start:], slots[longest]) {
		start = from + strings.LastIndex(rest[longest][from:to], slots[longest])
		if start < from {
			return false
		}
	}
	for i, text := range rest {
		if !strings.HasPrefix(text[start:], slots[i]) {
			return false
		}
	}
	for i, text := range rest {
		rest[i] = text[start+len(slots[i]):]
	}
	return true
}

func allEqual(texts []string) bool {
	return !slices.ContainsFunc(texts[1:], func(text string) bool { return text != texts[0] })
}

// shows reports whether a slot's text stands in any of the case's messages and results.
func shows(c *dataset.Case, slot string) bool {
	inJSON := escaped(slot)
	for k := range shownCount(c) {
		if text, _ := shownText(c, k); strings.Contains(text, slot) || strings.Contains(text, inJSON) {
			return true
		}
	}
	return slot == ""
}
