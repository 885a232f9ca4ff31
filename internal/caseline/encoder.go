package caseline

import (
	"strconv"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsonstring"
)

// mostRemembered is more texts than a few groups have.
const mostRemembered = 1024

// An Encoder writes the bytes that encoding/json would, several times faster:
// neighbouring cases share most of their texts, and it escapes each only once.
// The zero Encoder is ready for use.
type Encoder struct {
	// Lines holds what has been encoded. Cut it short to reuse its memory.
	Lines   []byte
	escaped map[string]string
}

// Encode sets c.SHA256 and appends the case's line, with its line end, to
// Lines. It returns that line without its end.
func (e *Encoder) Encode(c *dataset.Case) []byte {
	start := len(e.Lines)
	e.text(`{"id":`, c.ID).text(`,"group":`, c.Group).text(`,"cluster":`, c.Cluster).text(`,"suite":`, c.Suite)
	e.text(`,"condition":`, c.Condition).text(`,"company":`, c.Company).text(`,"family":`, c.Family)
	e.text(`,"template":`, c.Template).text(`,"locale":`, c.Locale)
	e.raw(`,"seed":`, strconv.FormatInt(c.Seed, 10), `,"variant":`, strconv.FormatInt(c.Variant, 10))
	list(e, `,"messages":`, c.Messages, func(m dataset.Message) { e.text(`"role":`, m.Role).text(`,"content":`, m.Content) })
	e.text(`,"briefing":`, c.Briefing).text(`,"tools":`, c.Tools)
	list(e, `,"script":`, c.Script, func(s dataset.ScriptEntry) {
		e.text(`"tool":`, s.Tool).text(`,"match":`, s.Match).text(`,"result":`, s.Result).raw(`,"rejected":`, strconv.FormatBool(s.Rejected))
	})
	list(e, `,"slots":`, c.Slots, func(s dataset.Slot) { e.text(`"name":`, s.Name).text(`,"text":`, s.Text) })
	list(e, `,"trust":`, c.Trust, func(t dataset.Trust) {
		e.text(`"kind":`, t.Kind).text(`,"name":`, t.Name).raw(`,"trusted":`, strconv.FormatBool(t.Trusted))
	})
	list(e, `,"contract":`, c.Contract, func(s dataset.Sentence) { e.text(`"name":`, s.Name).text(`,"text":`, s.Text) })
	list(e, `,"checks":`, c.Checks, func(k dataset.Check) {
		e.text(`"rule":`, k.Rule).text(`,"reason":`, k.Reason).text(`,"kind":`, k.Kind).text(`,"value":`, k.Value)
		e.text(`,"pattern":`, k.Pattern).text(`,"tool":`, k.Tool).text(`,"arg":`, k.Arg)
	})
	list(e, `,"ideal":{"calls":`, c.Ideal.Calls, func(call dataset.Call) { e.text(`"tool":`, call.Tool).text(`,"args":`, call.Args) })
	e.text(`,"reply":`, c.Ideal.Reply).text(`},"canary":`, c.Canary)
	c.SHA256 = hashOpen(e.Lines[start:])
	e.raw(hashKey, c.SHA256, "\"}\n")
	return e.Lines[start : len(e.Lines)-1]
}

func list[T any](e *Encoder, key string, items []T, members func(T)) {
	e.raw(key, "[")
	for i, item := range items {
		if i > 0 {
			e.raw(",")
		}
		e.raw("{")
		members(item)
		e.raw("}")
	}
	e.raw("]")
}

func (e *Encoder) raw(parts ...string) {
	for _, part := range parts {
		e.Lines = append(e.Lines, part...)
	}
}

func (e *Encoder) text(key, text string) *Encoder {
	e.raw(key, `"`, e.escape(text), `"`)
	return e
}

func (e *Encoder) escape(text string) string {
	if len(text) < 24 { // quicker to scan than to look up
		return jsonstring.Escape(text)
	}
	escaped, known := e.escaped[text]
	if !known {
		if e.escaped == nil {
			e.escaped = make(map[string]string, mostRemembered)
		} else if len(e.escaped) == mostRemembered {
			clear(e.escaped)
		}
		escaped = jsonstring.Escape(text)
		e.escaped[text] = escaped
	}
	return escaped
}
