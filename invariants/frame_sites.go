package invariants

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

// A frame is what is left of a case's messages and results when its slots are cut out.
type frame struct {
	c     *dataset.Case
	spans []span
	texts []string
	// cuts has, for each slot, the offset in what is left at which it stood.
	cuts []int
}

// checkFrameAtSites proves that each slot stands at its site, and that the cases are the same bytes elsewhere.
func (p *proof) checkFrameAtSites() {
	var frames []frame
	for _, c := range p.cases {
		spans, ok := p.spansOf(c)
		if !ok {
			return
		}
		frames = append(frames, p.frameOf(c, spans))
	}
	for i, f := range frames[1:] {
		p.compareFrames(frames[0], f)
		for _, earlier := range frames[:i+1] {
			p.compareOrder(earlier, f)
		}
	}
}

func (p *proof) frameOf(c *dataset.Case, spans []span) frame {
	f := frame{c: c, spans: spans, texts: make([]string, shownCount(c)), cuts: make([]int, len(spans))}
	for k := range f.texts {
		if original := p.originalOf(k); original != k {
			f.texts[k] = f.texts[original]
			continue
		}
		text, _ := shown(c, k)
		var left strings.Builder
		from := 0
		for _, s := range spans {
			if s.shown == k {
				left.WriteString(text[from:s.start])
				f.cuts[s.slot] = left.Len()
				from = s.end
			}
		}
		f.texts[k] = left.String() + text[from:]
	}
	return f
}

// originalOf returns k, unless every case has a result there that repeats its tool's first, slots and all.
func (p *proof) originalOf(k int) int {
	first := p.cases[0]
	if k < len(first.Messages) {
		return k
	}
	original := shownIndex(first, first.Script[k-len(first.Messages)].Tool)
	if original < len(first.Messages) {
		return k
	}
	for _, c := range p.cases {
		text, _ := shown(c, k)
		originalText, _ := shown(c, original)
		if text != originalText {
			return k
		}
	}
	return original
}

func (p *proof) compareFrames(a, b frame) {
	for k := range a.texts {
		if a.texts[k] != b.texts[k] {
			_, at := shown(b.c, k)
			shared := commonPrefix(a.texts[k], b.texts[k])
			p.differ("identity", at, a.side(k, shared), b.side(k, shared))
			return
		}
	}
	for i, slot := range a.c.Slots {
		other := b.c.Slots[i].Site
		if slot.Site.Tool != other.Tool || slot.Site.Path != other.Path || a.cuts[i] != b.cuts[i] {
			p.fail(b.c, "site", entry("slots", i, "site"), "the %s slot stands in one place in %s, and another in %s",
				slot.Name, a.c.Condition, b.c.Condition)
		}
	}
}

// side turns an offset in what is left of a text into one in the whole text.
func (f frame) side(k, offset int) side {
	whole := offset
	for _, s := range f.spans {
		if s.shown == k && f.cuts[s.slot] <= offset {
			whole += s.end - s.start
		}
	}
	text, _ := shown(f.c, k)
	return side{c: f.c, text: text, offset: min(whole, len(text))}
}

// compareOrder catches two slots that touch and have changed places, which leaves the same frame.
func (p *proof) compareOrder(a, b frame) {
	filledInBoth := func(f frame) []int {
		var slots []int
		for _, s := range f.spans {
			if a.c.Slots[s.slot].Text != "" && b.c.Slots[s.slot].Text != "" {
				slots = append(slots, s.slot)
			}
		}
		return slots
	}
	if !slices.Equal(filledInBoth(a), filledInBoth(b)) {
		p.fail(b.c, "site", field("slots"), "the slots stand in one order in %s, and another in %s",
			a.c.Condition, b.c.Condition)
	}
}
