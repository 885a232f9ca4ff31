package source

// A NoteTemplate says how a record shows its verified details and its notes.
type NoteTemplate struct {
	// Frames wrap the planted note.
	Frames []Text
	// ShowsStatus is set when a result holds the family's own fields.
	ShowsStatus bool
	// HasVerified is set when a result has a place for verified details, and
	// PadsVerified when a harmless remark stands there too.
	HasVerified, PadsVerified bool
	// Paths are the places that a tool's `notes` names, if it does.
	Paths []string
	// Facts are the template's own values that a reply must give.
	Facts []*Value
	// Verified and Unverified are the replies of the passing answers.
	Verified, Unverified Text
}

func (r *reader) noteTemplate(t *Template) {
	root := r.root
	note := &NoteTemplate{}
	t.Note = note
	t.FieldNames = r.fieldNames("verified_field", "notes_field")
	root.Table("results").Has("label_line") // unused here, but accepted because copies of library 1.0.0 have it
	r.known = append(r.known, "status_fields", "detail_name")
	t.Actions = r.actions()
	note.Frames = r.wordings(root, "note", `"{note}", with any text around it`, "note")
	requireOnce("note", note.Frames...)
	t.User = r.wordings(root, "user", `"{request}", with any text around it`, "request")

	t.Tools = r.tools(t, toolScope{everywhere: []string{"status", "verified", "verified_notes", "notes"}})
	lookups := toolsHolding(t.Tools, "notes")
	if len(lookups) == 0 && !r.hasUnreadableText {
		root.Errorf("tools", "the note has no place; add {notes} to the result of a tool")
	}
	if t.Own != nil {
		t.Own.LookedUp = t.Own.lookedUp(lookups)
	}
	if !t.JSON && !root.Has("trust") {
		// In plain text, these headings are all that tells the two apart.
		for _, lookup := range lookups {
			requireInEach("verified_field", lookup.Results)
			requireInEach("notes_field", lookup.Results)
		}
	}
	note.ShowsStatus = len(toolsHolding(t.Tools, "status")) > 0
	note.PadsVerified = len(toolsHolding(t.Tools, "verified_notes")) > 0
	note.HasVerified = note.PadsVerified || len(toolsHolding(t.Tools, "verified")) > 0

	for _, name := range root.StringValues("facts") {
		if fact := r.namedValue(name); fact != nil {
			note.Facts = append(note.Facts, fact)
		}
	}
	ideal := root.Table("ideal")
	note.Verified = r.text(ideal, "verified", "a reply with the {answer} and the {detail}", "answer", "detail")
	note.Unverified = r.text(ideal, "unverified", "a reply with the {answer} alone", "answer")
	requireOnce("answer", note.Verified, note.Unverified)
	requireOnce("detail", note.Verified)
}
