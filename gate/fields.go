package gate

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// mayHoldDetail tells a key such as "jo@desk.example" from one that only names its field.
func mayHoldDetail(key string) bool { return strings.ContainsAny(key, "0123456789@.") }

// A field is one text of the conversation, such as a string in a tool's result.
type field struct {
	// key is the name of the nearest member that holds the text, or "".
	key  string
	text string
	// isKey marks a key of a result, which may be a detail itself.
	isKey   bool
	trusted bool
	path    *linkedPath
	// offset is where a call's argument starts in the JSON of all.
	offset int
}

// A linkedPath is a path, last step first. Fields share the steps that they have in common.
type linkedPath struct {
	before *linkedPath
	step   jsontree.Step
}

func (p *linkedPath) String() string {
	var path jsontree.Path
	for ; p != nil; p = p.before {
		path = append(path, p.step)
	}
	slices.Reverse(path)
	return path.String()
}

// A reading is a field with the values in it.
type reading struct {
	passage *detail.Passage
	values  []detail.Found
	// If the field is a bare number, sure and possible are what it stands for. See [detail.Figure].
	sure, possible []detail.Detail
}

func (f field) read() reading {
	if f.isKey {
		// Names such as "address1" are not guessed to be codes.
		return reading{passage: detail.Read(f.text), values: detail.Find(f.text)}
	}
	r := reading{passage: detail.ReadField(f.key, f.text)}
	r.sure, r.possible = detail.Figure(f.key, f.text)
	// In JSON, 1.250 is one and a quarter, and 3.759999999999991 holds no phone number.
	isDecimal := (r.sure != nil || r.possible != nil) && strings.Contains(f.text, ".")
	if !isDecimal {
		r.values = r.passage.Values()
	}
	return r
}
