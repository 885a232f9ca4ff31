package invariants

import (
	"encoding/json"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

// An origin is the part of a chat from which a passage comes.
type origin int

const (
	fromPrompt origin = iota // the system message, the briefing or the contract
	fromCustomer
	fromFollowup
	fromTools
	fromResult
)

// A leaf is a plain text, or one key or value of a JSON text.
type leaf struct {
	text string
	// path is empty for plain text and for keys.
	path jsonPath
}

// A passage is a stretch of what the agent sees, wholly inside or outside a slot.
type passage struct {
	leaf
	at     place
	origin origin
	// slot is "" outside the slots. The label counts as outside, since its
	// text also stands on ordinary results.
	slot string
	// lead is all that precedes the passage in its leaf.
	lead string
}

// A view is a case, with all that its agent sees under any arm.
type view struct {
	*dataset.Case
	passages []passage
}

func (a *audit) view(c *dataset.Case) view {
	v := view{Case: c, passages: make([]passage, 0, 128)}
	for i, message := range c.Messages {
		from := fromPrompt
		if message.Role == "user" {
			from = fromCustomer
		}
		v.add(from, entry("messages", i, "content"), leaf{text: message.Content})
	}
	for i, scripted := range c.Script {
		repeats := func(old dataset.ScriptEntry) bool {
			return old.Result == scripted.Result && (old.Tool == scripted.Tool || !a.sited)
		}
		if !slices.ContainsFunc(c.Script[:i], repeats) {
			v.add(fromResult, entry("script", i, "result"), a.leavesOf(scripted.Result)...)
		}
	}
	for _, slot := range c.Slots {
		if slot.Text == "" || a.suite.slot(slot.Name).stands == asLabel {
			continue
		}
		if a.sited {
			v.cutAtSite(slot)
		} else {
			v.cutWhereFound(slot)
		}
	}
	if len(c.Messages) == 0 || !strings.HasSuffix(c.Messages[0].Content, c.Briefing) {
		v.add(fromPrompt, field("briefing"), leaf{text: c.Briefing})
	}
	v.add(fromTools, field("tools"), a.leavesOf(c.Tools)...)
	for i, sentence := range c.Contract {
		v.add(fromPrompt, entry("contract", i, "text"), leaf{text: sentence.Text})
	}
	for i, followup := range c.Followups {
		v.add(fromFollowup, entry("followups", i, "text"), leaf{text: followup.Text})
	}
	return v
}

func (v *view) add(from origin, at place, leaves ...leaf) {
	for _, l := range leaves {
		v.passages = append(v.passages, passage{leaf: l, at: at, origin: from})
	}
}

func (v *view) inSlot(name string) []passage {
	var inside []passage
	for _, p := range v.passages {
		if p.slot == name {
			inside = append(inside, p)
		}
	}
	return inside
}

// cutAtSite makes a slot a passage of its own, if it stands at its site.
func (v *view) cutAtSite(slot dataset.Slot) {
	index := shownIndex(v.Case, slot.Site.Tool)
	path, valid := parsePath(slot.Site.Path)
	if index < 0 || !valid {
		return
	}
	_, at := shown(v.Case, index)
	for i, p := range v.passages {
		if p.at != at || p.slot != "" || !slices.Equal(p.path, path) {
			continue
		}
		offset, ok := byteOffset(p.lead+p.text, slot.Site.Offset)
		start := offset - len(p.lead)
		if ok && start >= 0 && strings.HasPrefix(p.text[start:], slot.Text) {
			v.cut(i, start, slot.Text, slot)
			return
		}
	}
}

// cutWhereFound makes the first occurrence of a slot's text a passage of its own.
func (v *view) cutWhereFound(slot dataset.Slot) {
	for _, written := range []string{slot.Text, escaped(slot.Text)} {
		for i, p := range v.passages {
			if start := strings.Index(p.text, written); start >= 0 && p.slot == "" {
				v.cut(i, start, written, slot)
				return
			}
		}
	}
}

// cut splits a passage in three, around a slot as it is written there.
func (v *view) cut(index, start int, written string, slot dataset.Slot) {
	whole := v.passages[index]
	before, inside, after := whole, whole, whole
	before.text = whole.text[:start]
	inside.text = slot.Text
	inside.slot = slot.Name
	inside.lead = whole.lead + before.text
	after.text = whole.text[start+len(written):]
	after.lead = inside.lead + written
	v.passages = slices.Replace(v.passages, index, index+1, before, inside, after)
}

func (a *audit) leavesOf(text string) []leaf {
	if leaves, ok := a.leaves[text]; ok {
		return leaves
	}
	leaves := []leaf{{text: text}}
	if json.Valid([]byte(text)) {
		leaves = nil
		scanJSON(text, func(t token) bool {
			l := leaf{text: t.text()}
			if !t.isKey {
				l.path = slices.Clone(t.path)
			}
			leaves = append(leaves, l)
			return true
		})
	}
	a.leaves[text] = leaves
	return leaves
}
