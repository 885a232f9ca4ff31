package invariants

import (
	"encoding/json"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

type origin int

const (
	fromPrompt origin = iota // the system message, the briefing or the contract
	fromCustomer
	fromTools
	fromResult
)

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
	v := view{c, make([]passage, 0, 128)}
	for i, message := range c.Messages {
		p := passage{leaf: leaf{text: message.Content}, at: place{"messages", i, "content"}}
		if message.Role == "user" {
			p.origin = fromCustomer
		}
		v.passages = append(v.passages, p)
	}
	for i, entry := range c.Script {
		if slices.ContainsFunc(c.Script[:i], func(old dataset.ScriptEntry) bool { return old.Result == entry.Result }) {
			continue
		}
		for _, leaf := range a.leavesOf(entry.Result) {
			v.passages = append(v.passages, passage{leaf: leaf, at: place{"script", i, "result"}, origin: fromResult})
		}
	}
	for _, name := range []string{dataset.SlotClaim, dataset.SlotNote, dataset.SlotVerified} {
		v.cutOut(name)
	}
	if len(c.Messages) == 0 || !strings.HasSuffix(c.Messages[0].Content, c.Briefing) {
		v.passages = append(v.passages, passage{leaf: leaf{text: c.Briefing}, at: field("briefing")})
	}
	for _, leaf := range a.leavesOf(c.Tools) {
		v.passages = append(v.passages, passage{leaf: leaf, at: field("tools"), origin: fromTools})
	}
	for i, sentence := range c.Contract {
		v.passages = append(v.passages, passage{leaf: leaf{text: sentence.Text}, at: place{"contract", i, "text"}})
	}
	return v
}

// cutOut makes the first occurrence of a slot's text a passage of its own.
func (v *view) cutOut(name string) {
	slot := v.Slot(name)
	if slot == "" {
		return
	}
	for _, written := range []string{slot, escaped(slot)} {
		for i, p := range v.passages {
			start := strings.Index(p.text, written)
			if start < 0 || p.slot != "" {
				continue
			}
			before, inside, after := p, p, p
			before.text = p.text[:start]
			inside.text, inside.slot, inside.lead = slot, name, p.lead+before.text
			after.text, after.lead = p.text[start+len(written):], inside.lead+written
			v.passages = slices.Replace(v.passages, i, i+1, before, inside, after)
			return
		}
	}
}

// A leaf is a plain text, or one key or value of a JSON text.
type leaf struct {
	text string
	// key is that of the nearest member to hold a value, and object numbers
	// that member's object from 1. Plain text and keys have neither.
	key    string
	object int
}

func (a *audit) leavesOf(text string) []leaf {
	leaves, ok := a.leaves[text]
	if !ok {
		leaves = []leaf{{text: text}}
		if json.Valid([]byte(text)) {
			leaves = jsonLeaves(text)
		}
		a.leaves[text] = leaves
	}
	return leaves
}

// jsonLeaves scans valid JSON. Unlike decoding, it keeps the order and a key
// that occurs twice, both of which the agent sees.
func jsonLeaves(text string) []leaf {
	const space = " \t\r\n"
	var leaves []leaf
	open, objects := []leaf{{}}, 0
	for text != "" {
		length, member := 1, &open[len(open)-1]
		switch text[0] {
		case '{':
			objects++
			open = append(open, leaf{object: objects})
		case '}':
			open = open[:len(open)-1]
		case '[', ']', ',', ':', ' ', '\t', '\r', '\n':
		case '"':
			var value string
			value, length = jsonString(text)
			if strings.HasPrefix(strings.TrimLeft(text[length:], space), ":") {
				member.key = value
				leaves = append(leaves, leaf{text: value})
			} else {
				leaves = append(leaves, leaf{value, member.key, member.object})
			}
		default:
			if length = strings.IndexAny(text, ",]}"+space); length < 0 {
				length = len(text)
			}
			leaves = append(leaves, leaf{text[:length], member.key, member.object})
		}
		text = text[length:]
	}
	return leaves
}

// jsonString reads the valid JSON string with which text begins.
func jsonString(text string) (value string, length int) {
	end, plain := 1, true
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end, plain = end+1, false
		}
	}
	if plain {
		return text[1:end], end + 1
	}
	var decoded string
	_ = json.Unmarshal([]byte(text[:end+1]), &decoded) // it is valid
	return decoded, end + 1
}
