package groupview

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/jsonstring"
)

// searchForSlots is [sharedParts] for the cases of generator 1.0.0, whose slots do not say where they stand.
func searchForSlots(group []*dataset.Case) (parts []part, ok bool) {
	parts = partsOf(group[0])
	texts := make([][]string, len(parts))
	for _, c := range group {
		own := partsOf(c)
		if len(own) != len(parts) {
			return nil, false
		}
		for i, p := range own {
			texts[i] = append(texts[i], p.text)
		}
	}
	for i := range parts {
		parts[i].text = markSlots(texts[i], group)
	}
	return parts, true
}

// markSlots takes one text as each case of a group has it, and returns it once,
// with a marker for each slot.
func markSlots(texts []string, group []*dataset.Case) string {
	first := texts[0]
	if !slices.ContainsFunc(texts, func(text string) bool { return text != first }) {
		return first
	}
	if group[0].Slot(dataset.SlotClaim) != "" {
		return markLabel(texts, group)
	}
	// No case need have both of these slots, so each is placed in the text that has neither.
	without := func(i int, slot string) string { return replace(texts[i], group[i].Slot(slot), "") }
	bare := replace(without(0, dataset.SlotNote), group[0].Slot(dataset.SlotVerified), "")
	markers := make([]string, len(bare)+1)
	others := map[string]string{dataset.SlotVerified: dataset.SlotNote, dataset.SlotNote: dataset.SlotVerified}
	for slot, other := range others {
		for i, c := range group {
			const pin = "\x00" // no text holds one
			pinned := replace(without(i, other), c.Slot(slot), pin)
			at := strings.Index(pinned, pin)
			if at >= 0 && at <= len(bare) {
				markers[at] = marker(slot)
			}
		}
	}
	var b strings.Builder
	for at := range len(bare) {
		b.WriteString(markers[at] + bare[at:at+1])
	}
	return b.String() + markers[len(bare)]
}

// markLabel finds the claim's label, which other results carry too, as the
// place where two cases stop agreeing.
func markLabel(texts []string, group []*dataset.Case) string {
	last := len(group) - 1
	label := group[last].Slot(dataset.SlotLabel)
	text := replace(texts[last], group[last].Slot(dataset.SlotClaim), marker(dataset.SlotClaim))
	other := replace(texts[0], group[0].Slot(dataset.SlotClaim), marker(dataset.SlotClaim))
	agree := 0
	for agree < min(len(text), len(other)) && text[agree] == other[agree] {
		agree++
	}
	for _, spelling := range []string{label, jsonstring.Escape(label)} {
		for at := agree; at >= max(0, agree-len(spelling)); at-- {
			if strings.HasPrefix(text[at:], spelling) {
				return text[:at] + marker(dataset.SlotLabel) + text[at+len(spelling):]
			}
		}
	}
	return text
}

// replace replaces a slot's text, whether or not it stands in JSON.
func replace(text, slot, with string) string {
	if slot == "" {
		return text
	}
	return strings.NewReplacer(slot, with, jsonstring.Escape(slot), with).Replace(text)
}
