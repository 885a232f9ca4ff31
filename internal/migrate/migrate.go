// Package migrate brings the stored cases of an earlier generator into today's shape, as they are read.
package migrate

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/jsontree"
)

// Group gives the slots of generator 1.0.0 their sites, and its labels their field. It returns copies if
// it changed anything. The sites are only a best guess: package invariants proves them like any others.
func Group(stored []*dataset.Case) (group []*dataset.Case, changed bool) {
	for _, c := range stored {
		hasSites := slices.ContainsFunc(c.Slots, func(s dataset.Slot) bool { return s.Site != dataset.Site{} })
		if hasSites || len(c.Slots) != len(stored[0].Slots) {
			return stored, false
		}
	}
	for _, c := range stored {
		copied := *c
		copied.Slots, copied.Trust = slices.Clone(c.Slots), slices.Clone(c.Trust)
		group = append(group, &copied)
	}
	// "" stands for the user's message.
	tools := lo.Union([]string{""}, lists.Map(group[0].Script, func(e dataset.ScriptEntry) string { return e.Tool }))
	placed := make([]bool, len(group[0].Slots))
	for _, tool := range tools {
		placeDiffering(group, tool, placed)
	}
	for _, c := range group {
		for slot := range c.Slots {
			if !placed[slot] {
				placeFirst(c, slot, tools)
			}
		}
		nameLabelField(c)
	}
	return group, true
}

func textOf(c *dataset.Case, tool string) string {
	if tool == "" {
		return lists.Find(c.Messages, func(m dataset.Message) bool { return m.Role == "user" }).Content
	}
	return lists.Find(c.Script, func(e dataset.ScriptEntry) bool { return e.Tool == tool }).Result
}

// spelling returns a slot's text as it is written inside a message or result.
func spelling(slot, around string) string {
	if json.Valid([]byte(around)) {
		return jsontree.Escape(slot)
	}
	return slot
}

// placeDiffering reads one text of all the cases side by side, and puts a slot wherever they differ.
func placeDiffering(group []*dataset.Case, tool string, placed []bool) {
	rest := lists.Map(group, func(c *dataset.Case) string { return textOf(c, tool) })
	for slot := 0; slot < len(placed) && !allEqual(rest); slot++ {
		texts := lists.Map(group, func(c *dataset.Case) string { return spelling(c.Slots[slot].Text, textOf(c, tool)) })
		start := commonStart(rest, texts)
		if placed[slot] || allEqual(texts) || start < 0 {
			continue
		}
		for i, c := range group {
			whole := textOf(c, tool)
			c.Slots[slot].Site = siteAt(tool, whole, len(whole)-len(rest[i])+start)
			rest[i] = rest[i][start+len(texts[i]):]
		}
		placed[slot] = true
		slot = -1 // a slot that was passed over may come next
	}
}

func allEqual(texts []string) bool { return lo.Count(texts, texts[0]) == len(texts) }

// commonStart returns the offset at which each text has its own slot, or -1. That may lie before
// the first difference: the slots "Call us" and "Call them" start five bytes before it.
func commonStart(texts, slots []string) int {
	shared := 0
	for lo.EveryBy(texts, func(text string) bool { return shared < len(text) && text[shared] == texts[0][shared] }) {
		shared++
	}
	slot, i := lo.MaxIndexBy(slots, func(a, b string) bool { return len(a) > len(b) })
	start := strings.LastIndex(texts[i][:min(shared+len(slot), len(texts[i]))], slot)
	hasSlot := func(text, slot string) bool { return strings.HasPrefix(text[start:], slot) }
	if start < max(shared-len(slot), 0) || !slices.EqualFunc(texts, slots, hasSlot) {
		return -1
	}
	return start
}

// placeFirst puts a slot where its text first stands, which is all that can be known of one that never differs.
func placeFirst(c *dataset.Case, slot int, tools []string) {
	for _, quote := range []string{`"`, ""} { // a whole JSON string is likelier than part of one
		for _, tool := range tools {
			text := textOf(c, tool)
			at := strings.Index(text, quote+spelling(c.Slots[slot].Text, text)+quote)
			if at >= 0 && c.Slots[slot].Text != "" {
				c.Slots[slot].Site = siteAt(tool, text, at+len(quote))
				return
			}
		}
	}
}

// pin is a character that no case holds.
const pin = "\uFDD0"

func siteAt(tool, text string, offset int) dataset.Site {
	site := dataset.Site{Tool: tool, Offset: int64(utf8.RuneCountInString(text[:offset]))}
	if tree, err := jsontree.Parse(text[:offset] + pin + text[offset:]); err == nil {
		tree.Walk(func(path jsontree.Path, node *jsontree.Node) {
			if before, _, found := strings.Cut(node.Text, pin); found && len(path) > 0 {
				site.Path, site.Offset = path.String(), int64(utf8.RuneCountInString(before))
			}
		})
	}
	return site
}

// nameLabelField relies on the one shape that a search had: a list of flat results.
func nameLabelField(c *dataset.Case) {
	for _, slot := range c.Slots {
		_, field, _ := strings.Cut(slot.Site.Path, "].")
		for i, trust := range c.Trust {
			if slot.Name == dataset.SlotLabel && trust.Kind == dataset.TrustLabel {
				c.Trust[i].LabelField = cmp.Or(trust.LabelField, field)
			}
		}
	}
}
