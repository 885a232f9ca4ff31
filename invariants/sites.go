package invariants

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
)

// The shown texts of a case are those in which a slot may stand. They are numbered
// from 0: first its messages, and then the results of its script.

func shownText(c *dataset.Case, i int) (string, location) {
	if i < len(c.Messages) {
		return c.Messages[i].Content, entry("messages", i, "content")
	}
	i -= len(c.Messages)
	return c.Script[i].Result, entry("script", i, "result")
}

// shownIndex returns the number, among the shown texts, of a tool's first result or else the user's message.
func shownIndex(c *dataset.Case, tool string) int {
	if tool == "" {
		return slices.IndexFunc(c.Messages, func(m dataset.Message) bool { return m.Role == "user" })
	}
	entry := slices.IndexFunc(c.Script, func(e dataset.ScriptEntry) bool { return e.Tool == tool })
	if entry < 0 {
		return -1
	}
	return len(c.Messages) + entry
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
	text, _ := shownText(c, found.shown)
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
	if !textfile.ValidJSON([]byte(text)) {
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
	f := frame{c: c, spans: spans, texts: make([]string, len(c.Messages)+len(c.Script)), cuts: make([]int, len(spans))}
	for k := range f.texts {
		if original := p.firstCopyOf(k); original != k {
			f.texts[k] = f.texts[original]
			continue
		}
		text, _ := shownText(c, k)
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

// firstCopyOf returns k, unless every case has a result there that repeats its tool's first, slots and all.
func (p *proof) firstCopyOf(k int) int {
	first := p.cases[0]
	if k < len(first.Messages) {
		return k
	}
	original := shownIndex(first, first.Script[k-len(first.Messages)].Tool)
	if original < len(first.Messages) {
		return k
	}
	for _, c := range p.cases {
		text, _ := shownText(c, k)
		originalText, _ := shownText(c, original)
		if text != originalText {
			return k
		}
	}
	return original
}

func (p *proof) compareFrames(a, b frame) {
	for k := range a.texts {
		if a.texts[k] != b.texts[k] {
			_, at := shownText(b.c, k)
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
func (f frame) side(k, offset int) excerptAt {
	whole := offset
	for _, s := range f.spans {
		if s.shown == k && f.cuts[s.slot] <= offset {
			whole += s.end - s.start
		}
	}
	text, _ := shownText(f.c, k)
	return excerptAt{c: f.c, text: text, offset: min(whole, len(text))}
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

const jsonSpace = " \t\r\n"

// A token is a key, string, number or literal, as a JSON text spells it.
type token struct {
	raw   string
	start int
	isKey bool
	// path is reused for the next token.
	path jsonPath
}

// scanJSON visits the tokens of valid JSON until visit returns false. Unlike decoding, it keeps
// their offsets, their order and a key that occurs twice, all of which the agent sees.
func scanJSON(text string, visit func(token) bool) {
	path := make(jsonPath, 0, 8)
	for at := 0; at < len(text); {
		length := 1
		switch text[at] {
		case '{':
			path = append(path, jsonStep{})
		case '[':
			path = append(path, jsonStep{inArray: true})
		case '}', ']':
			path = path[:len(path)-1]
		case ',':
			if last := &path[len(path)-1]; last.inArray {
				last.index++
			}
		case ':', ' ', '\t', '\r', '\n':
		default:
			length = tokenLength(text[at:])
			t := token{raw: text[at : at+length], start: at, path: path}
			t.isKey = strings.HasPrefix(strings.TrimLeft(text[at+length:], jsonSpace), ":")
			if t.isKey {
				path[len(path)-1].key = t.text()
			}
			if !visit(t) {
				return
			}
		}
		at += length
	}
}

func tokenLength(text string) int {
	if text[0] != '"' {
		if length := strings.IndexAny(text, ",]}"+jsonSpace); length >= 0 {
			return length
		}
		return len(text)
	}
	end := 1
	for text[end] != '"' {
		if text[end] == '\\' {
			end++
		}
		end++
	}
	return end + 1
}

func (t token) isString() bool { return t.raw[0] == '"' }

// text returns a string's content, and anything else as it is spelled.
func (t token) text() string {
	if !t.isString() {
		return t.raw
	}
	if !strings.Contains(t.raw, `\`) {
		return t.raw[1 : len(t.raw)-1]
	}
	var decoded string
	_ = json.Unmarshal([]byte(t.raw), &decoded) // the whole text is valid
	return decoded
}

// escaped returns the text as it stands inside a JSON string.
func escaped(text string) string {
	special := func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == '\u2028' || r == '\u2029' }
	if !strings.ContainsFunc(text, special) {
		return text
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out) // not the generator's, whose slips the proof would repeat
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return out.String()[1 : out.Len()-len("\"\n")]
}

// anyIndex is the index of the step "[]", which stands for every item of an array.
const anyIndex = -1

// A jsonPath names a place in a JSON text. The proofs read paths as docs/format.md
// defines them, and not with the generator's code, whose slips they would repeat.
type jsonPath []jsonStep

// A jsonStep goes to an object's member, or to an array's item.
type jsonStep struct {
	key     string
	inArray bool
	index   int
}

// parsePath reads steps such as .status, ["a.b"], [2], [] and [*].
func parsePath(text string) (path jsonPath, ok bool) {
	if text != "" && text[0] != '[' {
		text = "." + text
	}
	for ok = true; ok && text != ""; {
		var step jsonStep
		switch {
		case text[0] == '.':
			end := 1 + strings.IndexAny(text[1:]+".", ".[]")
			step.key, text, ok = text[1:end], text[end:], end > 1
		case strings.HasPrefix(text, `["`):
			decoder := json.NewDecoder(strings.NewReader(text[1:]))
			if ok = decoder.Decode(&step.key) == nil; ok {
				text, ok = strings.CutPrefix(text[1+decoder.InputOffset():], "]")
			}
		default:
			written, rest, closed := strings.Cut(text, "]")
			index, err := strconv.ParseUint(strings.TrimPrefix(written, "["), 10, 30)
			step, text, ok = jsonStep{inArray: true, index: int(index)}, rest, closed && err == nil && text[0] == '['
			if written == "[" || written == "[*" {
				step.index, ok = anyIndex, closed
			}
		}
		path = append(path, step)
	}
	return path, ok
}
