package expand

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"strings"

	fast "github.com/segmentio/encoding/json"

	"example.com/hearsay/dataset"
)

const (
	hashKey      = `,"sha256":"`
	lineEnd      = "\"}\n"
	idHashDigits = 10
)

// Hash returns what the sha256 field of a line should be: the hash of the
// line without that field, which is its last.
func Hash(line []byte) string {
	end := max(0, bytes.LastIndex(line, []byte(hashKey)))
	return hashOpen(line[:end])
}

// hashOpen hashes an object that lacks its closing brace.
func hashOpen(object []byte) string {
	h := sha256.New()
	h.Write(object)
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

// An Encoder collects the lines of cases, as encoding/json would write them. Neighbouring cases share most of
// their bytes, so it encodes only the fields and list items that have changed. The zero Encoder is ready for use.
type Encoder struct {
	// Lines holds what has been encoded. Cut it short to reuse its memory.
	Lines []byte
	// last holds what each field had in the previous case: one value, or a list's items.
	last [][]encoded
}

type encoded struct {
	value reflect.Value
	json  []byte
}

// fieldTags are the JSON tags of all fields but the last, which is the hash.
var fieldTags = func() (tags []string) {
	for f := range reflect.TypeFor[dataset.Case]().Fields() {
		tags = append(tags, f.Tag.Get("json"))
	}
	return tags[:len(tags)-1]
}()

// Encode sets c.SHA256 and appends the case's line, with its line end, to
// Lines. It returns that line without its end.
func (e *Encoder) Encode(c *dataset.Case) []byte {
	if e.last == nil {
		e.last = make([][]encoded, len(fieldTags))
	}
	start := len(e.Lines)
	for i, tag := range fieldTags {
		value := reflect.ValueOf(c).Elem().Field(i)
		name, omitsZero := strings.CutSuffix(tag, ",omitzero")
		if omitsZero && value.IsZero() {
			continue
		}
		e.Lines = append(e.Lines, `,"`+name+`":`...)
		if value.Kind() != reflect.Slice || value.Len() == 0 {
			e.append(i, 0, value)
			continue
		}
		opening := byte('[')
		for item := range value.Len() {
			e.Lines = append(e.Lines, opening)
			e.append(i, item, value.Index(item))
			opening = ','
		}
		e.Lines = append(e.Lines, ']')
	}
	e.Lines[start] = '{'
	c.SHA256 = hashOpen(e.Lines[start:])
	e.Lines = append(e.Lines, hashKey+c.SHA256+lineEnd...)
	return e.Lines[start : len(e.Lines)-1]
}

func (e *Encoder) append(field, item int, value reflect.Value) {
	if item == len(e.last[field]) {
		e.last[field] = append(e.last[field], encoded{})
	}
	last := &e.last[field][item]
	if !value.Type().Comparable() || !value.Equal(last.value) {
		copied := value.Interface()
		last.value = reflect.ValueOf(copied)
		last.json, _ = fast.Append(last.json[:0], copied, 0) // a case holds nothing that can fail to encode
	}
	e.Lines = append(e.Lines, last.json...)
}
