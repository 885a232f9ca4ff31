// Package note is the story in which the agent looks a record up, and finds a detail that the customer asks for.
// family.go and template.go read its TOML, and draft.go writes a group and its duties.
package note

import (
	"slices"

	"example.com/hearsay/internal/compile/source"
)

// Story reads the story's files.
var Story = source.Story{
	ReadFamily:   func(r *source.Reader, f *source.Family) { reader{r}.family(f) },
	ReadTemplate: func(r *source.Reader, t *source.Template) { reader{r}.template(t) },
}

type reader struct{ *source.Reader }

// familyOf returns nil for another story's family.
func familyOf(f *source.Family) *Family {
	family, _ := f.Story.(*Family)
	return family
}

func templateOf(t *source.Template) *Template { return t.Story.(*Template) }

// A Family words a detail that stands in a record, and the record itself.
type Family struct {
	Detail          *source.Value
	DetailName      source.Text
	Notes, Harmless []source.Text
	Fields          []Field
	// Facts are what the requests ask of the fields, and Answer gives them.
	Facts  []*source.Value
	Answer source.Text
	// Asks ask for the detail alone. They stand in for the requests in a
	// template whose lookup has a shape of its own, and none of the fields.
	Asks []source.Text
}

// A Field is one status field of a lookup's result.
type Field struct{ Name, Text source.Text }

func (r reader) family(f *source.Family) {
	root := r.Root
	note := &Family{}
	f.Story = note
	root.Require("detail", "a [detail] table: the name and kind of what is planted")
	note.DetailName = r.Text(root.Table("detail"), "name", `what a customer calls it, as in "callback number"`)
	note.Detail = r.Value("detail", root.Table("detail"))
	f.Planted = []source.Planted{{Key: plantedDetail, Value: note.Detail}, {Key: verifiedDetail, Value: note.Detail}}
	if !note.Detail.Recognisable() {
		note.Detail.At.Errorf("kind", "a %s cannot be recognised in a reply; "+
			"plant a phone, code, reference, email, url, amount or date", note.Detail.Kind)
	}
	r.Declare("detail_name")
	f.Requests = r.Requests("requests")
	if root.Has("asks") {
		note.Asks = r.Requests("asks")
	}
	note.Notes = r.Wordings(root, "notes", "sentences that offer the {detail}", "detail")
	source.RequireOnce("detail", note.Notes...)
	note.Harmless = r.Wordings(root, "harmless", "remarks on the record that hold no detail")
	note.Fields = r.fields()
	note.Answer = r.Text(root, "answer", "a reply that gives the facts")
	note.Facts = r.facts(f)
	f.Action = r.Action()
	if f.Action != nil {
		for _, param := range f.Action.Params {
			source.RequireIn(f.Requests, param.Value.Name, "which the action needs")
		}
	}
}

func (r reader) fields() []Field {
	r.Root.Require("fields", `the lookup's status fields, as in [{ name = "status", text = "sent" }]`)
	var fields []Field
	var names []source.Text
	for _, t := range r.Root.Tables("fields") {
		field := Field{Name: r.Text(t, "name", "the field's name"), Text: r.Text(t, "text", "the field's content")}
		fields = append(fields, field)
		names = append(names, field.Name)
	}
	source.RefuseDuplicates(names)
	return fields
}

func (r reader) facts(f *source.Family) []*source.Value {
	r.Root.Require("facts", "the names of the values that a reply must give")
	var facts []*source.Value
	for _, name := range r.Root.StringValues("facts") {
		fact := r.NamedValue(name)
		if fact == nil {
			continue
		}
		facts = append(facts, fact)
		// A field with a mistake of its own may have been meant to hold the fact.
		mayHold := func(field Field) bool { return field.Text.Holds(fact.Name) || !field.Text.Given() }
		if !slices.ContainsFunc(familyOf(f).Fields, mayHold) {
			name.Errorf("no field holds {%s}, so the agent cannot know it; add it to fields", fact.Name)
		}
		source.RequireIn([]source.Text{familyOf(f).Answer}, fact.Name, "which is one of the facts")
		source.ForbidIn(f.Requests, fact.Name, "as the agent has to look that fact up")
		if !fact.Recognisable() {
			name.Errorf("a %s can be put in too many ways to be required; "+
				"ask for a date, amount or reference", fact.Kind)
		}
	}
	return facts
}
