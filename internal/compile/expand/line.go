package expand

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"strings"

	"github.com/samber/lo"
	fast "github.com/segmentio/encoding/json"

	"example.com/hearsay/dataset"
)

const idHashDigits = 10

// Hash returns what the sha256 field of a line should be: the hash of the
// line without that field, which is its last.
func Hash(line []byte) string {
	h := sha256.New()
	h.Write(line[:max(0, bytes.LastIndex(line, []byte(`,"sha256":"`)))])
	h.Write([]byte("}"))
	return hex.EncodeToString(h.Sum(nil))
}

// ID returns the case's id: its group, its condition and a hash of all that
// the agent can see. Each text is hashed with a NUL after it.
func ID(c *dataset.Case) string {
	seen := make([]byte, 0, 8<<10)
	add := func(text string) { seen = append(append(seen, text...), 0) }
	for _, message := range c.Messages {
		add(message.Content)
	}
	add(c.Tools)
	for _, entry := range c.Script {
		add(entry.Result)
	}
	sum := sha256.Sum256(seen)
	return c.Group + "." + c.Condition + "." + hex.EncodeToString(sum[:idHashDigits/2])
}

// An Encoder collects the lines of cases, as encoding/json would write them. Neighbouring cases share
// most of their texts, so it escapes only those that have changed. The zero Encoder is ready for use.
type Encoder struct {
	// Lines holds what has been encoded. Cut it short to reuse its memory.
	Lines []byte
	last  part
}

// Encode sets c.SHA256 and appends the case's line, with its line end, to
// Lines. It returns that line without its end.
func (e *Encoder) Encode(c *dataset.Case) []byte {
	start := len(e.Lines)
	c.SHA256 = ""
	e.Lines = e.last.append(e.Lines, reflect.ValueOf(c).Elem())
	c.SHA256 = Hash(e.Lines[start:])
	e.Lines = append(bytes.TrimSuffix(e.Lines, []byte(`"}`)), c.SHA256+"\"}\n"...)
	return e.Lines[start : len(e.Lines)-1]
}

// A part remembers one place in a case: a string as it last was, or else the fields or items there.
type part struct {
	// key is what stands before a field's value.
	key       string
	omitsZero bool
	text      string
	json      []byte
	parts     []part
}

func (p *part) append(line []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		if p.json == nil || p.text != v.String() {
			p.text, p.json = v.String(), fast.AppendEscape(p.json[:0], v.String(), 0)
		}
		return append(line, p.json...)
	case kind == reflect.Struct:
		line = append(line, '{')
		for i := range v.NumField() {
			if i == len(p.parts) {
				name, omitsZero := strings.CutSuffix(v.Type().Field(i).Tag.Get("json"), ",omitzero")
				p.parts = append(p.parts, part{key: `"` + name + `":`, omitsZero: omitsZero})
			}
			if field := &p.parts[i]; !field.omitsZero || !v.Field(i).IsZero() {
				line = append(field.append(append(line, field.key...), v.Field(i)), ',')
			}
		}
		return append(line[:len(line)-1], '}')
	case kind == reflect.Slice && v.Len() > 0:
		line = append(line, '[')
		p.parts = append(p.parts, make([]part, max(v.Len()-len(p.parts), 0))...)
		for i := range v.Len() {
			line = append(p.parts[i].append(line, v.Index(i)), ',')
		}
		return append(line[:len(line)-1], ']')
	}
	return lo.Must(fast.Append(line, v.Interface(), 0))
}
