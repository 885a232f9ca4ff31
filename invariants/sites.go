package invariants

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

// hasSites tells a group that says where its slots stand from one that generator 1.0.0 wrote.
func hasSites(cases []*dataset.Case) bool {
	for _, c := range cases {
		for _, slot := range c.Slots {
			if slot.Site != (dataset.Site{}) {
				return true
			}
		}
	}
	return false
}

// A span is the bytes that one slot takes up in one of its case's shown texts.
type span struct {
	slot, shown int
	start, end  int
}

// locate finds a slot at its site.
func locate(c *dataset.Case, index int) (span, error) {
	slot := c.Slots[index]
	found := span{slot: index, shown: shownIndex(c, slot.Site.Tool)}
	if found.shown < 0 {
		return found, fmt.Errorf("the script has no tool %s", quote(slot.Site.Tool))
	}
	text, _ := shown(c, found.shown)
	written := text
	spell := func(s string) string { return s }
	if slot.Site.Path != "" {
		t, err := stringAt(text, slot.Site.Path)
		if err != nil {
			return found, err
		}
		found.start = t.start + len(`"`)
		written = t.raw[1 : len(t.raw)-1]
		text = t.text()
		spell = escaped
	}
	offset, ok := byteOffset(text, slot.Site.Offset)
	if !ok {
		return found, fmt.Errorf("the text there has no offset %d", slot.Site.Offset)
	}
	if !strings.HasPrefix(text[offset:], slot.Text) {
		return found, fmt.Errorf("the text there is %s", quote(text[offset:]))
	}
	lead, inside := spell(text[:offset]), spell(slot.Text)
	if !strings.HasPrefix(written, lead) || !strings.HasPrefix(written[len(lead):], inside) {
		return found, errors.New("the string there has escapes that JSON does not need")
	}
	found.start += len(lead)
	found.end = found.start + len(inside)
	return found, nil
}

func stringAt(text, pathText string) (token, error) {
	path, valid := parsePath(pathText)
	if !valid {
		return token{}, fmt.Errorf("%s is no path", quote(pathText))
	}
	if !json.Valid([]byte(text)) {
		return token{}, errors.New("it has a path, but the text is not JSON")
	}
	var found token
	scanJSON(text, func(t token) bool {
		if !t.isKey && t.isString() && slices.Equal(t.path, path) {
			found = t
		}
		return found.raw == ""
	})
	if found.raw == "" {
		return found, fmt.Errorf("there is no string at %s", quote(pathText))
	}
	return found, nil
}

// byteOffset returns the length in bytes of a text's first code points.
func byteOffset(text string, codePoints int64) (offset int, ok bool) {
	for offset := range text {
		if codePoints == 0 {
			return offset, true
		}
		codePoints--
	}
	return len(text), codePoints == 0
}

// spansOf returns the places of a case's slots, in reading order.
func (p *proof) spansOf(c *dataset.Case) (spans []span, ok bool) {
	for i, slot := range c.Slots {
		found, err := locate(c, i)
		if err != nil {
			p.fail(c, "site", entry("slots", i, "site"), "the %s slot of %s is not at its site: %v",
				quote(slot.Name), c.Condition, err)
			return nil, false
		}
		spans = append(spans, found)
	}
	slices.SortStableFunc(spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.shown, b.shown), cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	for i := 1; i < len(spans); i++ {
		if spans[i].shown == spans[i-1].shown && spans[i].start < spans[i-1].end {
			p.fail(c, "site", entry("slots", spans[i].slot, "site"), "in %s, two slots overlap", c.Condition)
			return nil, false
		}
	}
	return spans, true
}
