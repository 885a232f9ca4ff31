package runfolder

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
)

// A fastDecoder reads a case or a chat just as we write it: no spaces, the members in order, and only the usual
// escapes. It is three times as fast as the libraries, which matters since cases are most of a run's bytes.
type fastDecoder struct {
	rest   []byte
	failed bool
}

// A decodedMember is a member of a case, with its text.
type decodedMember struct {
	text  []byte
	value reflect.Value
}

// lastCase lends the next one the members that they have in common, which within a group are most.
var lastCase atomic.Pointer[[]decodedMember]

// decodeCase returns nil for a line in any other form. It keeps the line, which must not change.
func decodeCase(line []byte) *dataset.Case {
	var c dataset.Case
	d := &fastDecoder{rest: line}
	last, members := lo.FromPtr(lastCase.Load()), make([]decodedMember, reflect.TypeOf(c).NumField())
	d.object(reflect.ValueOf(&c).Elem(), func(i int, member reflect.Value) {
		start := d.rest
		// A number could be the start of a longer one.
		if last != nil && last[i].text != nil && !member.CanInt() && bytes.HasPrefix(start, last[i].text) {
			d.rest = start[len(last[i].text):]
			member.Set(last[i].value)
		} else {
			d.value(member)
		}
		members[i] = decodedMember{text: start[:len(start)-len(d.rest)], value: member}
	})
	if d.failed || len(d.rest) > 0 || !utf8.Valid(line) {
		return nil
	}
	lastCase.Store(&members)
	return new(c) // a copy, which the caller may change
}

func (d *fastDecoder) skip(text string) (found bool) {
	d.rest, found = bytes.CutPrefix(d.rest, []byte(text))
	return found
}

func (d *fastDecoder) expect(text string) { d.failed = d.failed || !d.skip(text) }

func (d *fastDecoder) value(into reflect.Value) {
	switch into.Kind() {
	case reflect.String:
		into.SetString(d.text())
	case reflect.Struct:
		d.object(into, func(_ int, member reflect.Value) { d.value(member) })
	case reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), 0, 4))
		d.expect("[")
		for n := 0; !d.failed && !d.skip("]"); n++ {
			if n > 0 {
				d.expect(",")
			}
			into.Grow(1)
			into.SetLen(n + 1)
			d.value(into.Index(n))
		}
		into.SetCap(into.Len()) // so that no caller appends to a list that cases share
	default:
		end := max(bytes.IndexAny(d.rest, ",}"), 0)
		d.failed = d.failed || json.Unmarshal(d.rest[:end], into.Addr().Interface()) != nil
		d.rest = d.rest[end:]
	}
}

// membersOf returns a struct's fields, each named as JSON spells it after another member.
var membersOf = fold.Cached(64, func(t reflect.Type) (members []reflect.StructField, _ error) {
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			members = append(members, reflect.StructField{Name: fmt.Sprintf(",%q:", name), Index: field.Index})
		}
	}
	return members, nil
})

// object needs the first member. Any other may be absent.
func (d *fastDecoder) object(into reflect.Value, decode func(i int, member reflect.Value)) {
	members, _ := membersOf(into.Type())
	d.expect("{" + members[0].Name[1:])
	for i, member := range members {
		if !d.failed && (i == 0 || d.skip(member.Name)) {
			decode(i, into.FieldByIndex(member.Index))
		}
	}
	d.expect("}")
}

func (d *fastDecoder) text() string {
	d.expect(`"`)
	rest, text := d.rest, make([]byte, 0, 1024)
	for i := 0; i < len(rest)-1 && rest[i] >= ' '; i++ {
		letter := rest[i]
		if letter == '"' {
			d.rest = rest[i+1:]
			return string(text)
		}
		if letter == '\\' {
			i++
			if letter = rest[i]; letter == 'n' {
				letter = '\n'
			} else if letter != '"' && letter != '\\' {
				break
			}
		}
		text = append(text, letter)
	}
	d.failed = true
	return ""
}
