package source

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

// A Template is the frame of a conversation.
type Template struct {
	*File
	Scope
	// Bases are the files that it extends, nearest first.
	Bases              []*File
	Suite, Description string
	System, User       []Text
	Briefing           Text
	// JSON is set when the results that hold the slots are JSON.
	JSON bool
	// FieldNames name the fields of those results. Each becomes a placeholder.
	FieldNames []Named
	Tools      []*Tool
	Actions    Actions
	Contract   []Named
	// Trust replaces what the builder would work out from the slots, unless it is nil.
	Trust []Trust
	// Followups come before the library's, and replace those of the same name.
	Followups []Followup

	// Own is nil unless the tools are a user's own.
	Own *Own

	// One of these is set, by the suite's story.
	Claim *ClaimTemplate
	Note  *NoteTemplate
}

// Named is a wording with a name.
type Named struct {
	Name string
	Text Text
}

// Actions holds what a family's action tool takes from the template. Other tools may share it.
type Actions struct {
	IDParam        Param
	Done, Rejected *Skeleton
}

// A Trust is a [dataset.Trust] with placeholders.
type Trust struct {
	Kind             string
	Name, LabelField Text
	Trusted          bool
}

// Unmapped is what a provenance family lacks until a user names a tool for it.
const Unmapped = "no [[claims]] table maps it onto one of your tools"

// Lacks says what keeps a family from playing in the template, or returns "".
func (t *Template) Lacks(f *Family) string {
	if t.Note != nil && !t.Note.ShowsStatus && len(f.Note.Asks) == 0 {
		return "its requests need its own fields, and it has no `asks`"
	}
	if t.Claim != nil && t.Own != nil && t.MappingOf(f) == nil {
		return Unmapped
	}
	return ""
}

// HasSlot reports whether the template has a place for the slot.
func (t *Template) HasSlot(name string) bool {
	return name != dataset.SlotVerified || t.Note.HasVerified
}

func (t *Template) sound() bool {
	return t.File.sound() && !slices.ContainsFunc(t.Bases, func(base *File) bool { return !base.sound() })
}

func (r *reader) template() *Template {
	root := r.root
	t := &Template{File: r.file, Bases: r.extend(r.file, nil)}
	if root.Has("extends") && len(t.Bases) == 0 {
		root.AcceptAllKeys() // without its base, every other key would seem to be missing
		return t
	}
	s := r.suite()
	t.Description = r.plain(root, "description", "a line for `gen list`")
	isOwn := root.Has("ids")
	if isOwn {
		r.known = append(r.known, "last_name")
	}
	t.Scope = r.readScope()
	if isOwn {
		t.Own = r.readIDs()
	}
	for _, table := range []string{"tools", "actions", "ideal", "contract"} {
		root.Require(table, "that table, or `extends` with the name of a template that has it")
	}
	t.JSON = root.Table("results").Choice("format", "json", "text") != "text"
	if s == nil {
		root.Table("results").AcceptAllKeys() // which keys belong depends on the suite
		return t
	}
	t.Suite = s.Name
	storyReaders[s.Story].template(r, t)
	requireOnce("request", t.User...)
	t.System = r.wordings(root, "system", "the start of the system prompt")
	t.Briefing = r.text(root, "briefing", "what the agent has to know for the case to be fair")
	t.Contract = r.contract()
	t.Trust = r.trust()
	t.Followups = r.followups()
	if isOwn {
		t.Own.FixedText = fixedTextOf(t)
	}
	return t
}

// fieldNames reads those of the keys that [results] gives, and makes each a placeholder.
func (r *reader) fieldNames(keys ...string) []Named {
	results := r.root.Table("results")
	var fields []Named
	var names []Text
	for _, key := range keys {
		if results.Has(key) {
			name := r.text(results, key, "the field's name")
			fields = append(fields, Named{Name: key, Text: name})
			names = append(names, name)
		}
	}
	refuseDuplicates(names)
	for _, field := range fields {
		r.known = append(r.known, field.Name)
	}
	return fields
}

func (r *reader) actions() Actions {
	t := r.root.Table("actions")
	t.Require("id_param", `a parameter, as in { name = "...", description = "..." }`)
	t.Require("result", "what the tool returns")
	t.Require("rejected", "what the tool returns for a wrong id")
	actions := Actions{
		IDParam:  r.param(t.Table("id_param")),
		Done:     r.verbatim(t.StringValue("result")),
		Rejected: r.verbatim(t.StringValue("rejected")),
	}
	r.known = append(r.known, "id_param", "id_description")
	return actions
}

func (r *reader) contract() []Named {
	var sentences []Named
	var names []Text
	for _, t := range r.root.Tables("contract") {
		name := strings.ToLower(r.plain(t, "name", "the sentence's name"))
		if name != "" && !identifier.MatchString(name) {
			t.Errorf("name", "%q goes into the names of arms; use letters a-z, digits and underscores", name)
		}
		names = append(names, Text{At: t.StringValue("name")})
		sentences = append(sentences, Named{Name: name, Text: r.text(t, "text", "the sentence")})
	}
	refuseDuplicates(names)
	return sentences
}

func (r *reader) trust() []Trust {
	if !r.root.Has("trust") {
		return nil
	}
	entries := []Trust{}
	for _, t := range r.root.Tables("trust") {
		t.Require("kind", `kind = "field" or "label"`)
		t.Require("trusted", "trusted = true or false")
		entries = append(entries, Trust{
			Kind:       t.Choice("kind", dataset.TrustField, dataset.TrustLabel),
			Name:       r.text(t, "name", "the field's path, or the label"),
			LabelField: r.optionalText(t, "label_field"),
			Trusted:    t.Bool("trusted"),
		})
	}
	return entries
}
