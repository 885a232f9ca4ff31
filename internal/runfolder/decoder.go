package runfolder

import (
	"bytes"
	"errors"
	"reflect"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
)

// A caseDecoder decodes lines of cases.jsonl. Most of a case's bytes are those of the case
// before it, so it decodes only the fields that changed. The cases share the others.
type caseDecoder struct {
	last dataset.Case
	// lastJSON holds the JSON that each field of last was decoded from.
	lastJSON [][]byte
}

// fieldOpenings holds what stands before each field of a case in a line that we wrote: {"id": and then ,"group":
var fieldOpenings = func() [][]byte {
	var openings [][]byte
	separator := "{"
	for field := range reflect.TypeFor[dataset.Case]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		openings = append(openings, []byte(separator+`"`+name+`":`))
		separator = ","
	}
	return openings
}()

func (d *caseDecoder) decode(line []byte) (*dataset.Case, error) {
	c := new(dataset.Case)
	if d.update(line) {
		*c = d.last
	} else {
		// A line that is laid out differently, or is wrong, is decoded whole.
		*d = caseDecoder{}
		if err := textfile.DecodeJSON(line, c); err != nil {
			return nil, err
		}
	}
	if c.ID == "" {
		return nil, errors.New("it has no id")
	}
	return c, nil
}

// update makes d.last the line's case. It fails unless the line is exactly
// a case's fields in their order, each with a valid value.
func (d *caseDecoder) update(line []byte) bool {
	if d.lastJSON == nil {
		d.lastJSON = make([][]byte, len(fieldOpenings))
	}
	rest, closed := bytes.CutSuffix(line, []byte("}"))
	if !closed || !bytes.HasPrefix(rest, fieldOpenings[0]) {
		return false
	}
	fields := reflect.ValueOf(&d.last).Elem()
	for i, opening := range fieldOpenings {
		afterOpening, present := bytes.CutPrefix(rest, opening)
		if !present {
			fields.Field(i).SetZero()
			d.lastJSON[i] = nil
			continue
		}
		rest = afterOpening
		if !startsWithValue(rest, d.lastJSON[i]) {
			value := upToAny(rest, fieldOpenings[i+1:])
			fields.Field(i).SetZero() // or the decoder would write into a list that earlier cases hold
			if textfile.DecodeJSON(value, fields.Field(i).Addr().Interface()) != nil {
				return false
			}
			d.lastJSON[i] = append(d.lastJSON[i][:0], value...)
		}
		rest = rest[len(d.lastJSON[i]):]
	}
	return len(rest) == 0
}

// startsWithValue looks at what follows the value too, so that 1 is not found in 12.
func startsWithValue(text, value []byte) bool {
	after, found := bytes.CutPrefix(text, value)
	return len(value) > 0 && found && (len(after) == 0 || after[0] == ',')
}

// upToAny guesses where a value ends. If an opening stands inside the value, the result is not valid JSON.
func upToAny(text []byte, openings [][]byte) []byte {
	for _, opening := range openings {
		if value, _, found := bytes.Cut(text, opening); found {
			return value
		}
	}
	return text
}
