package chat

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/jsontree"
)

// maxSearchDepth is how far below a message its calls and its stop reason are looked for.
const maxSearchDepth = 4

// An object is the members of a JSON object, in order.
type object []member

type member struct {
	// name is in lower case and has no "_" or "-", so that tool_calls and toolCalls are one name.
	name    string
	written string
	value   gjson.Result
}

// parseJSON refuses what encoding/json refuses, such as nesting that would exhaust the stack.
func parseJSON(data []byte) (gjson.Result, error) {
	if !textfile.ValidJSON(data) {
		err := json.Unmarshal(data, new(json.RawMessage))
		return gjson.Result{}, fmt.Errorf("it is not valid JSON (%w); write one whole JSON object a line", err)
	}
	return gjson.ParseBytes(data), nil
}

// objectOf returns no members for a value that is not an object.
func objectOf(value gjson.Result) object {
	if !value.IsObject() {
		return nil
	}
	members := make(object, 0, 3) // most have a role, content and one more
	value.ForEach(func(key, value gjson.Result) bool {
		members = append(members, member{name: plainName(key.Str), written: key.Str, value: value})
		return true
	})
	return members
}

func plainName(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	return strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "")
}

// get returns the first of the named members that is there and is not null.
func (o object) get(names ...string) gjson.Result {
	for _, name := range names {
		for _, m := range o {
			if m.name == name && m.value.Type != gjson.Null {
				return m.value
			}
		}
	}
	return gjson.Result{}
}

func (o object) has(names ...string) bool { return o.get(names...).Exists() }

func (o object) text(names ...string) string { return textOf(o.get(names...)) }

// search returns the members whose names are wanted, among those of o and of the objects below it.
// It does not look inside content or a call's arguments, where any name may stand.
func (o object) search(wanted func(name string) bool, depth int) (found []member) {
	for _, m := range o {
		switch {
		case wanted(m.name):
			found = append(found, m)
		case depth > 1 && m.value.IsObject() && m.name != "content" && !namesCalls(m.name):
			found = append(found, objectOf(m.value).search(wanted, depth-1)...)
		}
	}
	return found
}

// textOf returns a string's content, nothing for null, and anything else as JSON.
func textOf(value gjson.Result) string {
	if value.Type == gjson.Null || value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

// isEmpty reports whether a value is missing, null, "", [] or {}.
func isEmpty(value gjson.Result) bool {
	if value.Type == gjson.JSON {
		return strings.Trim(value.Raw, "[]{} \t\r\n") == ""
	}
	return textOf(value) == ""
}

func typeOf(value gjson.Result) string {
	switch {
	case value.IsArray():
		return "array"
	case value.IsObject():
		return "object"
	case value.IsBool():
		return "bool"
	}
	return strings.ToLower(value.Type.String())
}

func quoted(text string) string { return `"` + jsontree.Escape(text) + `"` }

// decoded returns the JSON inside a string, as exports store lists and objects. Any other value stays.
func decoded(value gjson.Result) gjson.Result {
	if inner := gjson.Parse(value.Str); inner.Type == gjson.JSON && textfile.ValidJSON([]byte(value.Str)) {
		return inner
	}
	return value
}

func textMember(name, text string) member {
	return member{name: name, written: name, value: gjson.Result{Type: gjson.String, Str: text}}
}

func jsonList(items []string) gjson.Result { return gjson.Parse("[" + strings.Join(items, ",") + "]") }

// raws returns the JSON of each item of a list, or of a lone value.
func raws(list gjson.Result) []string {
	return lists.Map(list.Array(), func(item gjson.Result) string { return item.Raw })
}

// oneOf returns a test for the given plain names.
func oneOf(names ...string) func(name string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}
