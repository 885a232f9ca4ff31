package source

import (
	"cmp"
	"slices"
)

// Own holds what only a template of a user's own tools has. Such a
// template offers exactly its tools: a family adds none.
type Own struct {
	// IDs names, for "order" or "account", the value that is that record's id.
	IDs map[string]string
	// LookedUp is the kind of record that holds the notes.
	LookedUp string
	// Mappings says, by a provenance family's name, which tool carries its claim out.
	Mappings map[string]*Mapping
	// FixedText holds, folded, the lines with figures that every group shows, such as
	// "refunds take 30 days" in the prompt. A planted detail must not be one of those figures.
	FixedText string
}

// RecordOf returns what the customer writes about: "order" or "account".
func (t *Template) RecordOf(f *Family) string {
	if t.Own != nil && t.Note != nil {
		return t.Own.LookedUp
	}
	return f.Record
}

// MappingOf returns the user's tool for a family's claim, or nil.
func (t *Template) MappingOf(f *Family) *Mapping {
	if t.Own == nil {
		return nil
	}
	return t.Own.Mappings[f.Name]
}

// readIDs reads `ids`, which marks a template as a user's own.
func (r *reader) readIDs() *Own {
	own := &Own{IDs: map[string]string{}}
	ids := r.root.Table("ids")
	for _, record := range records {
		value := ids.StringValue(record)
		if value == nil {
			continue
		}
		if valueName(value) != CustomerEmail {
			r.namedValue(value)
		}
		own.IDs[record] = valueName(value)
	}
	if len(own.IDs) == 0 {
		r.root.Errorf("ids", `no record has an id; name its value, as in ids = { order = "order_id" }`)
	}
	return own
}

// lookedUp returns the kind of record whose id a lookup takes or, if it takes none, the first that has an id.
func (own *Own) lookedUp(lookups []*Tool) string {
	firstWithID := ""
	for _, record := range records {
		id := own.IDs[record]
		if id == "" {
			continue
		}
		firstWithID = cmp.Or(firstWithID, record)
		for _, lookup := range lookups {
			if slices.ContainsFunc(lookup.Args, func(arg Arg) bool { return arg.Value == id }) {
				return record
			}
		}
	}
	return cmp.Or(firstWithID, records[0])
}
