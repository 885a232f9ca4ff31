package source

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail/fold"
)

// Own is what a template of a user's own tools has beyond another. Such a
// template offers exactly its tools: a family adds none.
type Own struct {
	// IDs names, for "order" or "account", the value that is that record's id.
	IDs map[string]string
	// LookedUp is the kind of record that holds the notes.
	LookedUp string
	// Mappings says, by a provenance family's name, which tool carries its claim out.
	Mappings map[string]*Mapping
	// FixedText is the figures that the template shows in every group, folded. No planted detail may stand in it.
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
	known := slices.DeleteFunc(slices.Clone(records), func(record string) bool { return own.IDs[record] == "" })
	for _, record := range known {
		isID := func(arg Arg) bool { return arg.Value == own.IDs[record] }
		if slices.ContainsFunc(lookups, func(tool *Tool) bool { return slices.ContainsFunc(tool.Args, isID) }) {
			return record
		}
	}
	return append(known, records[0])[0]
}

// mayHoldFigure keeps the lines that could give an amount, percentage, duration or date, in digits or in words.
var mayHoldFigure = regexp.MustCompile(`(?i)\d|cent|dollar|buck|pound|quid|day|week|night|month|year|` +
	`\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)

func fixedTextOf(t *Template) string {
	texts := append([]Text{t.Briefing}, t.System...)
	var lines []string
	for _, tool := range t.Tools {
		if tool.Definition != nil {
			lines = append(lines, tool.Definition.JSON())
		}
		skeletons := append([]*Skeleton{tool.Rejected}, tool.Results...)
		for _, answer := range tool.Also {
			skeletons = append(skeletons, answer.Result)
		}
		for _, skeleton := range skeletons {
			if skeleton != nil {
				texts = append(texts, skeleton.Texts()...)
			}
		}
	}
	for _, text := range texts {
		lines = append(lines, strings.Split(text.Sample(), "\n")...)
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return !mayHoldFigure.MatchString(line) })
	slices.Sort(lines)
	return fold.Text(strings.Join(slices.Compact(lines), " | "))
}

// inRecordedOrder keeps the tools as the furthest base lists them, whichever of them a template overrides.
func inRecordedOrder(t *Template, keys []string) []string {
	if len(t.Bases) == 0 {
		return keys
	}
	recorded := t.Bases[len(t.Bases)-1].toml.Root().Table("tools").Keys()
	added := slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(recorded, key) })
	return slices.Concat(recorded, added)
}
