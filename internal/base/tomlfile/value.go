package tomlfile

import (
	"bytes"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A Value is one TOML value and its place. Its methods accept nil, which
// stands for a value that is absent or of the wrong type.
type Value struct {
	file *File
	kind unstable.Kind
	// name is the value's key, as the file spells it.
	name string
	// keyOffset is where the key starts, and offset and length are the value's bytes.
	keyOffset, offset, length int
	depth                     int

	// A scalar has text, and an array has items.
	text  string
	items []*Value
	// A table has fields, by their keys in lower case, and those keys in the file's order.
	fields map[string]*Value
	keys   []string
	// table is made when a table is first read.
	table *Table
}

// Text returns a string's content.
func (v *Value) Text() string {
	if v == nil {
		return ""
	}
	return v.text
}

// Errorf records a problem at the value.
func (v *Value) Errorf(format string, args ...any) { v.ErrorfAt("", format, args...) }

// ErrorfAt records a problem where the value holds part, or else at its start.
func (v *Value) ErrorfAt(part, format string, args ...any) {
	if v != nil {
		v.file.errorAt(v.offsetOf(part), format, args...)
	}
}

// Problem describes something at part of the value without recording it.
func (v *Value) Problem(part, message string) Problem {
	return v.file.problemAt(v.offsetOf(part), message)
}

func (v *Value) offsetOf(part string) int {
	written := v.file.text[v.offset : v.offset+v.length]
	return v.offset + max(0, bytes.Index(written, []byte(part)))
}

func (v *Value) set(key string, child *Value) {
	if v.fields == nil {
		v.fields = map[string]*Value{}
	}
	v.fields[key] = child
	v.keys = append(v.keys, key)
}

func (v *Value) asTable() *Table {
	if v.table == nil {
		v.table = &Table{value: v}
		v.file.opened = append(v.file.opened, v.table)
	}
	return v.table
}

// expect returns v if it is of the given kind, and records a problem if not.
func (v *Value) expect(kind unstable.Kind, wanted string) *Value {
	if v == nil || v.kind == kind {
		return v
	}
	v.Errorf("%q has the wrong type; write %s", v.name, wanted)
	return nil
}

// list returns the values of the given kind in an array. A lone value counts as a list of one.
func (v *Value) list(kind unstable.Kind, wanted string) []*Value {
	if v == nil {
		return nil
	}
	items := v.items
	if v.kind != unstable.Array {
		items = []*Value{v}
	}
	var found []*Value
	for _, item := range items {
		if item.expect(kind, wanted) != nil {
			found = append(found, item)
		}
	}
	return found
}
