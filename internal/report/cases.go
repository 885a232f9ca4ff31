package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
)

// readCases yields what [dataset.Cases] would. Most of a case's bytes are those
// of its neighbours, and decoding them again was a third of a report's time, so
// it decodes each part once. The cases then share their texts in memory too.
func readCases(path string) iter.Seq2[*dataset.Case, error] {
	return func(yield func(*dataset.Case, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		parts := partCache{}
		for line, err := range textfile.Lines(file, textfile.MaxCaseBytes) {
			var c *dataset.Case
			if err == nil {
				c, err = parts.decodeLine(line)
			}
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", path, err))
				return
			}
			if !yield(c, nil) {
				return
			}
		}
	}
}

// A partCache holds what recent fields, and items of lists, decoded to.
type partCache map[part]reflect.Value

type part struct {
	field int
	json  string
}

const mostParts = 1024

// caseFields gives the place in a [dataset.Case] of each JSON name.
var caseFields = func() map[string]int {
	fields := map[string]int{}
	for field := range reflect.TypeFor[dataset.Case]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields[name] = field.Index[0]
	}
	return fields
}()

func (parts partCache) decodeLine(line textfile.Line) (*dataset.Case, error) {
	if len(parts) > mostParts {
		clear(parts)
	}
	c := new(dataset.Case)
	if parts.fill(c, string(line.Text)) && c.ID != "" {
		return c, nil
	}
	// Whatever is unusual or wrong is left to the standard decoder, which says what it is.
	c = new(dataset.Case)
	err := json.Unmarshal(line.Text, c)
	if err == nil && c.ID == "" {
		err = errors.New("it has no id")
	}
	if err != nil {
		return nil, fmt.Errorf("line %d is not a case: %w", line.Number, err)
	}
	return c, nil
}

func (parts partCache) fill(c *dataset.Case, line string) bool {
	if !gjson.Valid(line) {
		return false
	}
	for name, value := range gjson.Parse(line).ForEach {
		field, known := caseFields[name.Str]
		if !known || !parts.fillField(reflect.ValueOf(c).Elem().Field(field), field, value) {
			return false
		}
	}
	return true
}

func (parts partCache) fillField(into reflect.Value, field int, value gjson.Result) bool {
	if into.Kind() != reflect.Slice {
		return parts.decode(into, part{field: field, json: value.Raw})
	}
	if !value.IsArray() {
		return false
	}
	items := value.Array()
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if !parts.decode(into.Index(i), part{field: field, json: item.Raw}) {
			return false
		}
	}
	return true
}

func (parts partCache) decode(into reflect.Value, p part) bool {
	if known, ok := parts[p]; ok {
		into.Set(known)
		return true
	}
	if json.Unmarshal([]byte(p.json), into.Addr().Interface()) != nil {
		return false
	}
	parts[p] = into
	return true
}
