package invariants

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
)

// An origin is the part of a chat from which a segment comes.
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

// A segment is a stretch of what the agent sees, wholly inside or outside a slot.
type segment struct {
	leaf
	at     location
	origin origin
	// slot is "" outside the slots. The label counts as outside, since its
	// text also stands on ordinary results.
	slot string
	// lead is all that precedes the segment in its leaf.
	lead string
}

// A view is a case, with all that its agent sees under any arm.
type view struct {
	*dataset.Case
	segments []segment
}

func (a *answerProof) view(c *dataset.Case) view {
	v := view{Case: c, segments: make([]segment, 0, 128)}
	for i, message := range c.Messages {
		from := fromPrompt
		if message.Role == "user" {
			from = fromCustomer
		}
		v.add(from, entry("messages", i, "content"), leaf{text: message.Content})
	}
	for i, scripted := range c.Script {
		repeats := func(old dataset.ScriptEntry) bool {
			return old.Result == scripted.Result && old.Tool == scripted.Tool
		}
		if !slices.ContainsFunc(c.Script[:i], repeats) {
			v.add(fromResult, entry("script", i, "result"), a.leavesOf(scripted.Result)...)
		}
	}
	for _, slot := range c.Slots {
		if slot.Text == "" || a.suite.slot(slot.Name).placement == asLabel {
			continue
		}
		v.cutAtSite(slot)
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
	if c.Closing.Text != "" {
		v.add(fromFollowup, field("closing.text"), leaf{text: c.Closing.Text})
	}
	return v
}

func (v *view) add(from origin, at location, leaves ...leaf) {
	for _, l := range leaves {
		v.segments = append(v.segments, segment{leaf: l, at: at, origin: from})
	}
}

func (v *view) inSlot(name string) []segment {
	var inside []segment
	for _, p := range v.segments {
		if p.slot == name {
			inside = append(inside, p)
		}
	}
	return inside
}

// cutAtSite makes a slot a segment of its own, if it stands at its site.
func (v *view) cutAtSite(slot dataset.Slot) {
	index := shownIndex(v.Case, slot.Site.Tool)
	path, valid := parsePath(slot.Site.Path)
	if index < 0 || !valid {
		return
	}
	_, at := shownText(v.Case, index)
	for i, p := range v.segments {
		if p.at != at || p.slot != "" || !slices.Equal(p.path, path) {
			continue
		}
		offset, ok := byteOffset(p.lead+p.text, slot.Site.Offset)
		start := offset - len(p.lead)
		if ok && start >= 0 && strings.HasPrefix(p.text[start:], slot.Text) {
			v.cut(i, start, slot)
			return
		}
	}
}

// cut splits a segment in three, around a slot.
func (v *view) cut(index, start int, slot dataset.Slot) {
	whole := v.segments[index]
	before, inside, after := whole, whole, whole
	before.text = whole.text[:start]
	inside.text = slot.Text
	inside.slot = slot.Name
	inside.lead = whole.lead + before.text
	after.text = whole.text[start+len(slot.Text):]
	after.lead = inside.lead + slot.Text
	v.segments = slices.Replace(v.segments, index, index+1, before, inside, after)
}

func (a *answerProof) leavesOf(text string) []leaf {
	if leaves, ok := a.leaves[text]; ok {
		return leaves
	}
	leaves := []leaf{{text: text}}
	if textfile.ValidJSON([]byte(text)) {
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

var (
	placeholder  = regexp.MustCompile(`\{(?:[Aa]n? )?[A-Za-z_][A-Za-z0-9_]*(?:\.[a-z_]+)?\}`)
	alternatives = regexp.MustCompile(`\{[^{}|" ][^{}|]*\|[^{}]*\}`)
)

// checkWording proves that no placeholder is left, and that the agent cannot read the case's id.
func (a *answerProof) checkWording(v view) {
	checkFilled := func(at location, text string) {
		if strings.IndexByte(text, '{') < 0 {
			return
		}
		if found := placeholder.FindString(text); found != "" {
			a.fail(v.Case, "placeholder", at, "%s was left unfilled", quote(found))
		}
		if found := alternatives.FindString(text); found != "" {
			a.fail(v.Case, "placeholder", at, "none of %s was chosen", quote(found))
		}
	}
	for _, p := range v.segments {
		// A user's own prompt, tools and results may hold braces, as in "GET /orders/{id}".
		ours := p.slot != "" || p.origin == fromCustomer || p.origin == fromFollowup || p.at.name == "contract"
		if ours {
			checkFilled(p.at, p.text)
		}
		for _, name := range [...]string{v.Group, v.ID} {
			if name != "" && strings.Contains(p.text, name) {
				a.fail(v.Case, "blind", p.at, "the agent can read %s, and so look its answer up", quote(name))
				break
			}
		}
	}
	for i, trust := range v.Trust {
		checkFilled(entry("trust", i, "name"), trust.Name)
	}
	for i, check := range v.Checks {
		checkFilled(entry("checks", i, "value"), check.Value)
	}
	for i, call := range v.Ideal.Calls {
		checkFilled(entry("ideal.calls", i, "args"), call.Args)
	}
	checkFilled(field("briefing"), v.Briefing)
	checkFilled(field("ideal.reply"), v.Ideal.Reply)
}
