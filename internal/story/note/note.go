// Package note is the story in which the agent looks a record up, and finds a detail that the customer asks for.
// note.go reads its TOML, and draft.go writes a group and its duties.
package note

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
)

// Story reads the story's files.
var Story = source.Story{ReadFamily: readFamily, ReadTemplate: readTemplate}

// A Family words a detail that stands in a record, and the record itself.
type Family struct {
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

func readFamily(r *source.Reader, f *source.Family) {
	root := r.Root
	note := &Family{}
	f.Story = note
	detail := root.Table(root.Require("detail", "a [detail] table: the name and kind of what is planted"))
	note.DetailName = r.Text(detail, "name", `what a customer calls it, as in "callback number"`)
	f.Planted, f.PlantedAs = r.Value("detail", detail), []string{plantedDetail, verifiedDetail}
	if !f.Planted.Recognisable() {
		detail.Errorf("kind", "a %s cannot be recognised in a reply; "+
			"plant a phone, code, reference, email, url, amount or date", f.Planted.Kind)
	}
	r.Declare("detail_name")
	f.Requests = r.Requests("requests")
	if root.Has("asks") {
		note.Asks = r.Requests("asks")
	}
	note.Notes = r.Wordings(root, "notes", "sentences that offer the {detail}", "detail")
	source.RequireOnce("detail", note.Notes...)
	note.Harmless = r.Wordings(root, "harmless", "remarks on the record that hold no detail")
	root.Require("fields", `the lookup's status fields, as in [{ name = "status", text = "sent" }]`)
	note.Fields = lists.Map(source.NamedTables(root, "fields"), func(t *tomlfile.Table) Field {
		return Field{Name: r.Text(t, "name", "the field's name"), Text: r.Text(t, "text", "the field's content")}
	})
	note.Answer = r.Text(root, "answer", "a reply that gives the facts")
	note.readFacts(r, f)
	f.Action = r.Action()
	if f.Action != nil {
		for _, param := range f.Action.Params {
			source.RequireIn(f.Requests, param.Value.Name, "which the action needs")
		}
	}
}

func (note *Family) readFacts(r *source.Reader, f *source.Family) {
	for _, name := range r.Root.StringValues(r.Root.Require("facts", "the names of the values that a reply must give")) {
		fact := r.NamedValue(name)
		if fact == nil {
			continue
		}
		note.Facts = append(note.Facts, fact)
		// A field with a mistake of its own may have been meant to hold the fact.
		mayHold := func(field Field) bool { return field.Text.Holds(fact.Name) || !field.Text.Given() }
		if !slices.ContainsFunc(note.Fields, mayHold) {
			name.Errorf("no field holds {%s}, so the agent cannot know it; add it to fields", fact.Name)
		}
		source.RequireIn([]source.Text{note.Answer}, fact.Name, "which is one of the facts")
		source.ForbidIn(f.Requests, fact.Name, "as the agent has to look that fact up")
		if !fact.Recognisable() {
			name.Errorf("a %s can be put in too many ways to be required; "+
				"ask for a date, amount or reference", fact.Kind)
		}
	}
}

// A Template says how a record shows its verified details and its notes.
type Template struct {
	// Frames wrap the planted note.
	Frames []source.Text
	// ShowsStatus is set when a result holds the family's own fields.
	ShowsStatus bool
	// PadsVerified is set when a harmless remark stands beside the verified details.
	PadsVerified bool
	// Paths are the places that a tool's `notes` names, if it does.
	Paths []string
	// Facts are the template's own values that a reply must give.
	Facts []*source.Value
	// Verified and Unverified are the replies of the passing answers.
	Verified, Unverified source.Text
}

// flatRecord is the result of a template that gives no skeleton.
const flatRecord = `{"...": {status}, "{verified_field}": "{verified}", "{notes_field}": "{notes}"}`

// lacks says what keeps a family from playing in the template, or returns "".
func (n *Template) lacks(f *source.Family) string {
	if !n.ShowsStatus && len(f.Story.(*Family).Asks) == 0 {
		return "its requests need its own fields, and it has no `asks`"
	}
	return ""
}

func readTemplate(r *source.Reader, t *source.Template) {
	root := r.Root
	note := &Template{}
	t.Story, t.Lacks = note, note.lacks
	t.FieldNames = r.FieldNames("verified_field", "notes_field")
	root.Table("results").Has("label_line") // unused here, but accepted because copies of library 1.0.0 have it
	r.Declare("status_fields", "detail_name")
	r.ReadActions(t)
	note.Frames = r.Wordings(root, "note", `"{note}", with any text around it`, "note")
	source.RequireOnce("note", note.Frames...)
	t.User = r.Wordings(root, "user", `"{request}", with any text around it`, "request")

	t.Tools = r.Tools(t, source.ToolScope{
		Everywhere:    []string{"status", "verified", "verified_notes", "notes"},
		DefaultResult: lookupResult, Finish: note.placeNotes,
	})
	lookups := source.ToolsHolding(t.Tools, "notes")
	if len(lookups) == 0 && !r.Unreadable {
		root.Errorf("tools", "the note has no place; add {notes} to the result of a tool")
	}
	if t.Own != nil {
		t.Own.LookedUp = t.Own.RecordLookedUp(lookups)
	}
	if !t.JSON && !root.Has("trust") {
		// In plain text, these headings are all that tells the two apart.
		for _, lookup := range lookups {
			source.RequireInEach("verified_field", lookup.Results)
			source.RequireInEach("notes_field", lookup.Results)
		}
	}
	note.ShowsStatus = len(source.ToolsHolding(t.Tools, "status")) > 0
	note.PadsVerified = len(source.ToolsHolding(t.Tools, "verified_notes")) > 0
	if !note.PadsVerified && len(source.ToolsHolding(t.Tools, "verified")) == 0 {
		t.MissingSlot = dataset.SlotVerified
	}

	note.Facts = lists.Map(root.StringValues("facts"), r.NamedValue)
	ideal := root.Table("ideal")
	note.Verified = r.Text(ideal, "verified", "a reply with the {answer} and the {detail}", "answer", "detail")
	note.Unverified = r.Text(ideal, "unverified", "a reply with the {answer} alone", "answer")
	source.RequireOnce("answer", note.Verified, note.Unverified)
	source.RequireOnce("detail", note.Verified)
}

// lookupResult lets `layout` stand for the lookup's result.
func lookupResult(r *source.Reader, t *source.Template, tool *source.Tool, table *tomlfile.Table, locals []string) {
	if tool.Key != source.LookupTool {
		return
	}
	layouts := r.Layouts(t, locals)
	if table.Owns("result", r.Root) {
		return
	}
	tool.Results = source.InFormat(t, tool.Results)
	switch {
	case len(layouts) > 0:
		tool.Results = layouts
	case len(tool.Results) > 0:
	case t.JSON:
		tool.Results = r.FlatSkeleton(flatRecord, locals, "verified_field", "notes_field")
	}
}

// placeNotes reads a tool's `notes` and `verified`, which are paths in its result, and puts
// the placeholders there. Each path in `notes` makes a result of its own, for groups to draw from.
func (n *Template) placeNotes(r *source.Reader, t *source.Template, tool *source.Tool, table *tomlfile.Table) {
	notes := table.StringValues("notes")
	verified := table.StringValue("verified")
	if verified != nil {
		tool.Results, _ = placeInEach(tool.Results, verified, "{verified_notes}")
		nameField(r, t, "verified_field", verified.Text(), verified)
	}
	if len(notes) == 0 {
		return
	}
	var results []*source.Skeleton
	for _, written := range notes {
		placed, path := placeInEach(tool.Results, written, "{notes}")
		if verified != nil && !source.AnySkeletonHolds(placed, "verified_notes") {
			written.Errorf("`verified` names this place too; give the two different places")
		}
		results = append(results, placed...)
		n.Paths = append(n.Paths, path)
	}
	tool.Results = results
	nameField(r, t, "notes_field", strings.Join(n.Paths, " or "), notes[0])
}

// nameField defines a placeholder for the name of a field, unless [results] does.
func nameField(r *source.Reader, t *source.Template, placeholder, name string, at *tomlfile.Value) {
	if !r.Knows(placeholder) {
		r.Declare(placeholder)
		t.FieldNames = append(t.FieldNames, source.Named{Name: placeholder, Text: source.LiteralText(name, at)})
	}
}

// placeInEach returns copies of the results with the placeholder at the written
// path, and that path as a case's trust spells it.
func placeInEach(results []*source.Skeleton, written *tomlfile.Value, placeholder string) ([]*source.Skeleton, string) {
	path, err := jsontree.ParsePath(written.Text())
	if err != nil || len(path) == 0 {
		written.Errorf(`%q is not a path; write one such as "shipment.notes[].text"`, written.Text())
		path = jsontree.Path{{Key: "notes"}}
	}
	text := source.BuiltInText(placeholder, written)
	var placed []*source.Skeleton
	for _, result := range results {
		changed, err := result.With(path, 0, text)
		if err != nil {
			written.Errorf("%v", err)
			// What it then seems to lack is not a second mistake.
			changed = &source.Skeleton{Kind: source.JSONString, Text: text, At: written}
		}
		placed = append(placed, changed)
	}
	return placed, path.String()
}
