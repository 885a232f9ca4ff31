package invariants

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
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
func locate(c *dataset.Case, index int, validate bool) (span, error) {
	slot := c.Slots[index]
	found := span{slot: index, shown: shownIndex(c, slot.Site.Tool)}
	if found.shown < 0 {
		return found, fmt.Errorf("the script has no tool %s", quote(slot.Site.Tool))
	}
	text, _ := shownText(c, found.shown)
	written := text
	spell := func(s string) string { return s }
	if slot.Site.Path != "" {
		path, valid := parsePath(slot.Site.Path)
		value := stringAt(text, path)
		if !valid || value.Type != gjson.String || validate && !textfile.ValidJSON([]byte(text)) {
			return found, fmt.Errorf("there is no JSON string at %s", quote(slot.Site.Path))
		}
		found.start, written = value.Index+len(`"`), value.Raw[1:]
		text, spell = value.Str, escaped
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

// A frame is what is left of a case's messages and results when its slots are cut out.
type frame struct {
	c     *dataset.Case
	spans []span
	texts []string
	// cuts has, for each slot, the offset in what is left at which it stood.
	cuts []int
}

// checkFrames proves that each slot stands at its site, and that the cases are the same bytes elsewhere.
func (p *proof) checkFrames() {
	var frames []frame
	for _, c := range p.cases {
		f := p.frameOf(c)
		if len(p.violations) > 0 {
			return
		}
		frames = append(frames, f)
		p.compareFrames(frames[0], f)
		for _, earlier := range frames {
			p.compareOrder(earlier, f)
		}
	}
}

func (p *proof) frameOf(c *dataset.Case) frame {
	f := frame{c: c, texts: make([]string, len(c.Messages)+len(c.Script)), cuts: make([]int, len(c.Slots))}
	for i, slot := range c.Slots {
		// If the first case's text is JSON, so is any that differs only inside its strings.
		found, err := locate(c, i, c == p.cases[0])
		if err != nil {
			p.fail(c, "site", entry("slots", i, "site"), "the %s slot of %s is not at its site: %v",
				slot.Name, c.Condition, err)
			return f
		}
		f.spans = append(f.spans, found)
	}
	slices.SortStableFunc(f.spans, func(a, b span) int { return cmp.Or(a.shown-b.shown, a.start-b.start, a.end-b.end) })
	for k := range f.texts {
		if original := p.firstCopyOf(k); original != k {
			f.texts[k] = f.texts[original]
			continue
		}
		text, _ := shownText(c, k)
		left, from := "", 0
		for _, s := range f.spansIn(k) {
			if s.start < from {
				p.fail(c, "site", entry("slots", s.slot, "site"), "in %s, two slots overlap", c.Condition)
				return f
			}
			left, from = left+text[from:s.start], s.end
			f.cuts[s.slot] = len(left)
		}
		f.texts[k] = left + text[from:]
	}
	return f
}

func (f frame) spansIn(k int) []span {
	return lists.Filter(f.spans, func(s span) bool { return s.shown == k })
}

// firstCopyOf returns k, unless every case has a result there that repeats its tool's first, slots and all.
func (p *proof) firstCopyOf(k int) int {
	first := p.cases[0]
	i := k - len(first.Messages)
	if i < 0 || first.Script[i].Tool == "" {
		return k
	}
	original := shownIndex(first, first.Script[i].Tool)
	repeats := func(c *dataset.Case) bool { return c.Script[i].Result == c.Script[original-len(c.Messages)].Result }
	return lo.Ternary(lo.EveryBy(p.cases, repeats), original, k)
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
	for _, s := range f.spansIn(k) {
		if f.cuts[s.slot] <= offset {
			whole += s.end - s.start
		}
	}
	text, _ := shownText(f.c, k)
	return excerptAt{c: f.c, text: text, offset: min(whole, len(text))}
}

// compareOrder catches two slots that touch and have changed places, which leaves the same frame.
func (p *proof) compareOrder(a, b frame) {
	inBoth := func(s span) bool { return a.c.Slots[s.slot].Text != "" && b.c.Slots[s.slot].Text != "" }
	sameSlot := func(s, t span) bool { return s.slot == t.slot }
	if !slices.EqualFunc(lists.Filter(a.spans, inBoth), lists.Filter(b.spans, inBoth), sameSlot) {
		p.fail(b.c, "site", field("slots"), "the slots stand in one order in %s, and another in %s",
			a.c.Condition, b.c.Condition)
	}
}

// stringAt returns the first string at a path, or else an empty token.
func stringAt(text string, path jsonPath) gjson.Result {
	for token, at := range tokensOf(text) {
		if token.Type == gjson.String && slices.Equal(at, path) {
			return token
		}
	}
	return gjson.Result{}
}

// tokensOf yields the keys and scalars of a JSON text in one pass, however deep it is. Unlike a decoder, it keeps their
// offsets, their order and a key that occurs twice, all of which the agent sees. A key's path is nil; any other is reused.
func tokensOf(text string) iter.Seq2[gjson.Result, jsonPath] {
	return func(yield func(gjson.Result, jsonPath) bool) {
		path := make(jsonPath, 1, 8) // the first step is to the whole text, which may not be valid
		for at := 0; at < len(text) && len(path) > 0; at++ {
			switch last := &path[len(path)-1]; text[at] {
			case '{', '[':
				path = append(path, jsonStep{inArray: text[at] == '['})
			case '}', ']':
				path = path[:len(path)-1]
			case ',':
				if last.inArray {
					last.index++
				}
			case ':', ' ', '\t', '\r', '\n':
			default:
				token, tokenPath := gjson.Parse(text[at:]), path[1:]
				if strings.Contains(token.Raw, `\u`) { // gjson drops an escape that follows a lone surrogate
					token.Str = unquoted(token.Raw)
				}
				token.Index, at = at, max(at+len(token.Raw)-1, at)
				if strings.HasPrefix(strings.TrimLeft(text[at+1:], " \t\r\n"), ":") {
					last.key, tokenPath = token.Str, nil
				}
				if !yield(token, tokenPath) {
					return
				}
			}
		}
	}
}

func unquoted(raw string) (text string) {
	_ = json.Unmarshal([]byte(raw), &text) // a text that is not valid is refused as a whole
	return text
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
