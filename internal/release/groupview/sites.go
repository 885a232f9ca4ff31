package groupview

import (
	"cmp"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsontree"
)

func marker(slot string) string { return "⟦" + slot + "⟧" }

// sharedParts returns the group's texts once, with a marker for each slot. It fails if the cases are not alike.
func sharedParts(group []*dataset.Case) (parts []part, ok bool) {
	// The last condition has the most slots filled, which settles the order of two that touch.
	last := group[len(group)-1]
	if !slices.ContainsFunc(last.Slots, func(slot dataset.Slot) bool { return slot.Site != dataset.Site{} }) {
		return searchForSlots(group)
	}
	parts = partsOf(last)
	for i, p := range parts {
		if !p.takesSlots {
			continue
		}
		parts[i].text, ok = markSites(p, last.Slots)
		if !ok {
			return nil, false
		}
	}
	return parts, true
}

func markSites(p part, all []dataset.Slot) (marked string, ok bool) {
	slots := slices.DeleteFunc(slices.Clone(all), func(slot dataset.Slot) bool { return slot.Site.Tool != p.tool })
	// Going backwards keeps the earlier offsets right.
	slices.SortStableFunc(slots, func(a, b dataset.Slot) int {
		return cmp.Or(cmp.Compare(b.Site.Offset, a.Site.Offset), cmp.Compare(len(b.Text), len(a.Text)))
	})
	marked = p.text
	for _, slot := range slots {
		if slot.Site.Path == "" {
			marked, ok = markInText(marked, slot)
		} else {
			marked, ok = markInJSON(marked, slot)
		}
		if !ok {
			return "", false
		}
	}
	return marked, true
}

func markInText(text string, slot dataset.Slot) (marked string, ok bool) {
	letters := []rune(text)
	start := slot.Site.Offset
	end := start + int64(len([]rune(slot.Text)))
	if start < 0 || end < start || end > int64(len(letters)) || string(letters[start:end]) != slot.Text {
		return "", false
	}
	return string(letters[:start]) + marker(slot.Name) + string(letters[end:]), true
}

func markInJSON(text string, slot dataset.Slot) (marked string, ok bool) {
	root, err := jsontree.Parse(text)
	if err != nil {
		return "", false
	}
	path, err := jsontree.ParsePath(slot.Site.Path)
	node := root.At(path)
	if err != nil || node == nil {
		return "", false
	}
	node.Text, ok = markInText(node.Text, slot)
	return root.JSON(), ok
}
