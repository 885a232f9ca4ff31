package tomlfile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/suggest"
)

// A Table reads keys, which are asked for in lower case. An absent key gives
// the zero value; so does one of the wrong type, which is also a problem.
type Table struct {
	value *Value
	// asked are the keys that were read. Any other is unknown, unless acceptsAll is set.
	asked      []string
	acceptsAll bool
	// missing holds a hint for each required key that is not given.
	missing map[string]string
}

// Has reports whether the key is given.
func (t *Table) Has(key string) bool { return t.get(key) != nil }

// Require records a problem if the key is not given, is blank or is an empty
// list. The hint says what to write. It returns the key, for the call that reads it.
func (t *Table) Require(key, hint string) string {
	switch v := t.get(key); {
	case v == nil:
		t.missing[key] = hint
	case v.kind == unstable.Array && len(v.items) == 0, v.kind == unstable.String && strings.TrimSpace(v.text) == "":
		v.Errorf("%q is empty; give %s", key, hint)
	}
	return key
}

// AcceptAllKeys makes every key count as known. It is for a table that cannot be read after some other mistake.
func (t *Table) AcceptAllKeys() { t.acceptsAll = true }

// Keys returns the table's keys in lower case and in the file's order. All of them then count as known.
func (t *Table) Keys() []string {
	t.AcceptAllKeys()
	return t.value.keys
}

// Name returns a key as the file spells it.
func (t *Table) Name(key string) string { return cmp.Or(t.value.fields[key], &Value{name: key}).name }

// StringValue returns a string with its place.
func (t *Table) StringValue(key string) *Value {
	return t.get(key).expect(unstable.String, `text in quotes, as in "text"`)
}

// StringValues returns a list of strings, or a lone string, with their places.
func (t *Table) StringValues(key string) []*Value {
	return t.get(key).list(unstable.String, `a list of texts, as in ["one", "two"]`)
}

// String returns a string.
func (t *Table) String(key string) string { return t.StringValue(key).Text() }

// Strings returns a list of strings, or a lone string.
func (t *Table) Strings(key string) []string { return lists.Map(t.StringValues(key), (*Value).Text) }

// Choice returns the one of options that the key gives, in any letter case, or "".
func (t *Table) Choice(key string, options ...string) string {
	v := t.StringValue(key)
	chosen := lists.Find(options, func(option string) bool { return strings.EqualFold(option, strings.TrimSpace(v.Text())) })
	if chosen == "" && v != nil {
		v.Errorf("unknown %s %q; %s", key, v.text, suggest.Advice(v.text, options))
	}
	return chosen
}

// Int returns a whole number.
func (t *Table) Int(key string) int64 {
	v := t.get(key).expect(unstable.Integer, "a whole number, without quotes")
	n, _ := strconv.ParseInt(v.Text(), 0, 64) // the decoder has refused whatever this could not parse
	return n
}

// Bool returns true or false.
func (t *Table) Bool(key string) bool {
	return t.get(key).expect(unstable.Bool, "true or false, without quotes").Text() == "true"
}

// Table returns a table. An absent one reads as empty, and what is wrong
// with it is not recorded: require the table itself.
func (t *Table) Table(key string) *Table {
	standIn := &Value{file: &File{broken: true}}
	return cmp.Or(t.get(key).expect(unstable.Table, "a table, as in ["+key+"]"), standIn).asTable()
}

// Tables returns a list of tables, or a lone table.
func (t *Table) Tables(key string) []*Table {
	return lists.Map(t.get(key).list(unstable.Table, "tables, as in [["+key+"]]"), (*Value).asTable)
}

// Problem describes something at a key without recording it. If the key is
// not given, the place is the table's.
func (t *Table) Problem(key, message string) Problem {
	file, offset := t.place(key)
	return file.problemAt(offset, message)
}

// Errorf records a problem at a key or, if that is not given, at the table.
func (t *Table) Errorf(key, format string, args ...any) {
	file, offset := t.place(key)
	file.errorAt(offset, format, args...)
}

// Inherit gives t every key of base that it lacks. Tables that both have are
// merged in the same way; lists are not.
func (t *Table) Inherit(base *Table) { t.value.inherit(base.value) }

func (v *Value) inherit(base *Value) {
	for _, key := range base.keys {
		if own := v.fields[key]; own == nil {
			v.set(key, base.fields[key])
		} else if own.kind == unstable.Table {
			own.inherit(base.fields[key])
		}
	}
}

// MoveInto treats [key] as if it had been written [parent.key]. Call it before reading either.
func (t *Table) MoveInto(parent, key string) {
	moved := t.value.fields[key]
	if moved == nil {
		return
	}
	if t.value.fields[parent] == nil {
		t.value.set(parent, &Value{file: moved.file, kind: unstable.Table, name: parent, offset: moved.offset})
	}
	target := t.value.fields[parent]
	if target.fields[key] != nil {
		t.Errorf(key, "[%s] is short for [%s.%s], which is given too; keep one", key, parent, key)
	} else {
		target.set(key, moved)
	}
	delete(t.value.fields, key)
	t.value.keys = lists.Without(t.value.keys, key)
}

// HasTable reports whether the key is given as a table.
func (t *Table) HasTable(key string) bool {
	v := t.get(key)
	return v != nil && v.kind == unstable.Table
}

// Owns reports whether the key is given in the file of that root, and not inherited.
func (t *Table) Owns(key string, root *Table) bool {
	v := t.get(key)
	return v != nil && v.file == root.value.file
}

func (t *Table) place(key string) (*File, int) {
	if v := t.value.fields[key]; v != nil {
		return v.file, v.keyOffset
	}
	return t.value.file, t.value.offset
}

func (t *Table) get(key string) *Value {
	if !t.acceptsAll && !slices.Contains(t.asked, key) {
		t.asked = append(t.asked, key)
	}
	return t.value.fields[key]
}

// keyProblems lists the unknown keys and the missing ones. A misspelt key is listed only as unknown.
func (t *Table) keyProblems() (problems []Problem) {
	var misspelt []string
	for _, key := range t.value.keys {
		isInherited := t.value.fields[key].file != t.value.file
		if t.acceptsAll || isInherited || slices.Contains(t.asked, key) {
			continue
		}
		message := fmt.Sprintf("unknown key %q; %s", t.Name(key), suggest.Advice(key, t.asked))
		problems = append(problems, t.Problem(key, message))
		misspelt = append(misspelt, suggest.Nearest(key, t.asked))
	}
	for key, hint := range t.missing {
		if !slices.Contains(misspelt, key) {
			problems = append(problems, t.Problem(key, fmt.Sprintf("%q is missing; add %s", key, hint)))
		}
	}
	return problems
}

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
		v.table = &Table{value: v, missing: map[string]string{}}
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
	items := []*Value{v}
	if v != nil && v.kind == unstable.Array {
		items = v.items
	}
	return lists.Filter(items, func(item *Value) bool { return item.expect(kind, wanted) != nil })
}
