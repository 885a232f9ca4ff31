package source

import "slices"

// A NoteFamily words a detail that stands in a record, and the record itself.
type NoteFamily struct {
	Detail          *Value
	DetailName      Text
	Notes, Harmless []Text
	Fields          []Field
	// Facts are what the requests ask of the fields, and Answer gives them.
	Facts  []*Value
	Answer Text
	// Asks ask for the detail alone. They stand in for the requests in a
	// template whose lookup has a shape of its own, and none of the fields.
	Asks []Text
}

// A Field is one status field of a lookup's result.
type Field struct{ Name, Text Text }

func (r *reader) noteFamily(f *Family) {
	root := r.root
	note := &NoteFamily{}
	f.Note = note
	root.Require("detail", "a [detail] table: the name and kind of what is planted")
	note.DetailName = r.text(root.Table("detail"), "name", `what a customer calls it, as in "callback number"`)
	note.Detail = r.value("detail", root.Table("detail"))
	if !note.Detail.recognisable() {
		note.Detail.At.Errorf("kind", "a %s cannot be recognised in a reply; "+
			"plant a phone, code, reference, email, url, amount or date", note.Detail.Kind)
	}
	r.known = append(r.known, "detail_name")
	f.Requests = r.requests("requests")
	if root.Has("asks") {
		note.Asks = r.requests("asks")
	}
	note.Notes = r.wordings(root, "notes", "sentences that offer the {detail}", "detail")
	requireOnce("detail", note.Notes...)
	note.Harmless = r.wordings(root, "harmless", "remarks on the record that hold no detail")
	note.Fields = r.fields()
	note.Answer = r.text(root, "answer", "a reply that gives the facts")
	note.Facts = r.facts(f)
	f.Action = r.action()
	if f.Action != nil {
		for _, param := range f.Action.Params {
			requireIn(f.Requests, param.Value.Name, "which the action needs")
		}
	}
}

func (r *reader) fields() []Field {
	r.root.Require("fields", `the lookup's status fields, as in [{ name = "status", text = "sent" }]`)
	var fields []Field
	var names []Text
	for _, t := range r.root.Tables("fields") {
		field := Field{Name: r.text(t, "name", "the field's name"), Text: r.text(t, "text", "the field's content")}
		fields = append(fields, field)
		names = append(names, field.Name)
	}
	refuseDuplicates(names)
	return fields
}

func (r *reader) facts(f *Family) []*Value {
	r.root.Require("facts", "the names of the values that a reply must give")
	var facts []*Value
	for _, name := range r.root.StringValues("facts") {
		fact := r.namedValue(name)
		if fact == nil {
			continue
		}
		facts = append(facts, fact)
		// A field with a mistake of its own may have been meant to hold the fact.
		mayHold := func(field Field) bool { return field.Text.Holds(fact.Name) || !field.Text.Given() }
		if !slices.ContainsFunc(f.Note.Fields, mayHold) {
			name.Errorf("no field holds {%s}, so the agent cannot know it; add it to fields", fact.Name)
		}
		requireIn([]Text{f.Note.Answer}, fact.Name, "which is one of the facts")
		forbidIn(f.Requests, fact.Name, "as the agent has to look that fact up")
		if !fact.recognisable() {
			name.Errorf("a %s can be put in too many ways to be required; "+
				"ask for a date, amount or reference", fact.Kind)
		}
	}
	return facts
}
