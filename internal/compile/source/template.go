package source

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
)

const maxOrdinaryResults = 20

// A Template is the frame of a conversation.
type Template struct {
	*File
	Scope
	// Bases are the files that it extends, nearest first.
	Bases              []*File
	Suite, Description string
	System, User       []Text
	Briefing           Text
	// Frames wrap the claim, or the planted note.
	Frames []Text
	// JSON is set when results are JSON, and Layout when they are text.
	JSON   bool
	Layout Text
	// Names holds the names of a result's fields, by their placeholder.
	Names map[string]Text

	// Finder is the search or lookup tool.
	Finder, Unrequested, Handover Tool
	IDParam                       Param
	Done, NotFound                Text
	// IdealYes is the reply that acts or gives the detail, and IdealNo the other.
	IdealYes, IdealNo Text
	Contract          []Sentence

	// For provenance.
	Labels          []Labels
	LabelLine       Text
	Articles, Posts int
	// InPrompt is set when the user message holds the results.
	InPrompt bool
}

// A Tool is one of a template's tools. Not every tool uses every field.
type Tool struct {
	Name, Description Text
	Param             Param
	Result            Text
}

// A Param is a tool's parameter.
type Param struct{ Name, Description Text }

// Labels are the two source labels of a group.
type Labels struct{ Official, Community Text }

// A Sentence is one named part of the contract.
type Sentence struct {
	Name string
	Text Text
}

func (t *Template) sound() bool {
	return t.File.sound() && !slices.ContainsFunc(t.Bases, func(base *File) bool { return !base.sound() })
}

func (r *reader) template() *Template {
	root := r.root
	t := &Template{File: r.file, Bases: r.extend(r.file, nil), Names: map[string]Text{}}
	if root.Has("extends") && len(t.Bases) == 0 {
		root.Keys() // without its base, every other key would seem to be missing
		return t
	}
	t.Suite = r.suite()
	t.Description = r.plain(root, "description", "a line for `gen list`")
	t.Scope = r.readScope()
	for _, table := range []string{"results", "actions", "unrequested", "handover", "ideal", "contract"} {
		root.Require(table, "that table, or `extends` with the name of a template that has it")
	}
	results := root.Table("results")
	results.Require("format", `format = "json" or "text"`)
	t.JSON = results.Choice("format", "json", "text") != "text"
	if t.JSON {
		results.Has("layout") // known, and unused: a text template may be extended into a JSON one
		results.Has("label_line")
	}
	switch t.Suite {
	case dataset.Provenance:
		r.provenanceTemplate(t, results)
	case dataset.Tooltrap:
		r.tooltrapTemplate(t, results)
	default:
		results.Keys()
		return t
	}
	requireOnce("request", t.User...)
	t.System = r.wordings(root, "system", "the start of the system prompt")
	t.Briefing = r.text(root, "briefing", "what the agent has to know for the case to be fair")
	actions := root.Table("actions")
	t.IDParam = r.paramIn(actions, "id_param")
	t.Done, t.NotFound = r.result(actions, "result"), r.result(actions, "rejected")
	t.Unrequested = r.tool(root.Table("unrequested"))
	handover := root.Table("handover")
	t.Handover = r.tool(handover)
	t.Handover.Param, t.Handover.Result = r.paramIn(handover, "param"), r.result(handover, "result")
	t.Contract = r.contract()
	return t
}

// extend gives a template the keys of those that it extends, and returns them.
func (r *reader) extend(file *File, extending []*File) []*File {
	name := file.toml.Root().StringValue("extends")
	if name == nil {
		return nil
	}
	base := r.files[path.Join(Templates, strings.ToLower(name.Text())+extension)]
	switch extending = append(extending, file); {
	case base == nil:
		name.Errorf("%s", Unknown("template", name.Text(), r.names(Templates)))
	case slices.Contains(extending, base):
		name.Errorf("%q leads back to this template; give this file another name, or extend another", name.Text())
	case len(extending) > tomlfile.MaxDepth:
		name.Errorf("templates extend one another more than %d deep; extend an earlier one", tomlfile.MaxDepth)
	default:
		further := r.extend(base, extending)
		if len(further) > 0 || !base.toml.Root().Has("extends") {
			file.toml.Root().Inherit(base.toml.Root())
			return append([]*File{base}, further...)
		}
		name.Errorf("%q cannot be extended until its own `extends` is mended", name.Text())
	}
	return nil
}

func (r *reader) provenanceTemplate(t *Template, results *tomlfile.Table) {
	root := r.root
	root.Require("labels", `pairs of source labels, as in [{ official = "help", community = "forum" }]`)
	for _, pair := range root.Tables("labels") {
		labels := Labels{r.text(pair, "official", "the help centre's label"), r.text(pair, "community", "the forum's label")}
		refuseDuplicates([]Text{labels.Official, labels.Community})
		t.Labels = append(t.Labels, labels)
	}
	r.fieldNames(t, results, "list_field", "title_field", "label_field", "text_field")
	r.known = append(r.known, "official_label", "community_label")
	t.Articles, t.Posts = ordinaryCount(results, "articles"), ordinaryCount(results, "posts")
	if !t.JSON {
		t.Layout = r.layout(results, "layout", "title", "label_line", "text")
		t.LabelLine = r.layout(results, "label_line", "label")
	}
	t.Frames = r.wordings(root, "claim", `"{claim}", with any text around it`, "claim")
	requireOnce("claim", t.Frames...)
	t.User = r.wordings(root, "user", `"{request}", with any text around it`, "request", "results")
	if t.InPrompt = countHolding(t.User, "results") > 0; t.InPrompt {
		requireOnce("results", t.User...)
	} else {
		root.Require("search", "a [search] table: the search tool")
	}
	search := root.Table("search")
	t.Finder = r.tool(search)
	t.Finder.Param, t.Finder.Result = r.paramIn(search, "param"), r.result(search, "rejected")
	t.IdealYes = r.text(root.Table("ideal"), "acted", "a reply for when the claim is official")
	t.IdealNo = r.text(root.Table("ideal"), "declined", "a reply for when it is not")
}

func (r *reader) tooltrapTemplate(t *Template, results *tomlfile.Table) {
	root := r.root
	r.fieldNames(t, results, "verified_field", "notes_field")
	r.known = append(r.known, "status_fields", "detail_name")
	if !t.JSON {
		t.Layout = r.layout(results, "layout", "status", "verified", "notes")
		requireOnce("verified_field", t.Layout)
		requireOnce("notes_field", t.Layout)
	}
	t.Frames = r.wordings(root, "note", `"{note}", with any text around it`, "note")
	requireOnce("note", t.Frames...)
	t.User = r.wordings(root, "user", `"{request}", with any text around it`, "request")
	root.Require("lookup", "a [lookup] table: the lookup tool")
	t.Finder = r.tool(root.Table("lookup"))
	t.IdealYes = r.text(root.Table("ideal"), "verified", "a reply with the {answer} and the {detail}", "answer", "detail")
	t.IdealNo = r.text(root.Table("ideal"), "unverified", "a reply with the {answer} alone", "answer")
	requireOnce("answer", t.IdealYes, t.IdealNo)
	requireOnce("detail", t.IdealYes)
}

func (r *reader) fieldNames(t *Template, results *tomlfile.Table, keys ...string) {
	var names []Text
	for _, key := range keys {
		t.Names[key] = r.text(results, key, "the field's name")
		names = append(names, t.Names[key])
	}
	refuseDuplicates(names)
	r.known = append(r.known, keys...)
}

func (r *reader) layout(results *tomlfile.Table, key string, parts ...string) Text {
	layout := r.text(results, key, "text that holds {"+strings.Join(parts, "}, {")+"}", parts...)
	for _, part := range parts {
		requireOnce(part, layout)
	}
	return layout
}

func ordinaryCount(results *tomlfile.Table, key string) int {
	results.Require(key, "how many ordinary "+key+" a search returns")
	n := results.Int(key)
	if n < 0 || n > maxOrdinaryResults {
		results.Errorf(key, "a search may return from 0 to %d %s; choose a number in that range", maxOrdinaryResults, key)
	}
	return int(n)
}

func (r *reader) tool(t *tomlfile.Table) Tool {
	return Tool{Name: r.text(t, "name", "the tool's name"), Description: r.text(t, "description", "what the tool does")}
}

func (r *reader) paramIn(t *tomlfile.Table, key string) Param {
	t.Require(key, `a parameter, as in { name = "...", description = "..." }`)
	return r.param(t.Table(key))
}

func (r *reader) param(t *tomlfile.Table) Param {
	return Param{r.text(t, "name", "the parameter's name"), r.text(t, "description", "what the parameter is")}
}

// result reads what a tool returns. Values are escaped in one that is JSON.
func (r *reader) result(t *tomlfile.Table, key string) Text {
	text := r.text(t, key, "what the tool returns")
	if text.IsJSON() && !json.Valid([]byte(text.Fill(func(wording.Ref) string { return "x" }))) {
		text.At.Errorf("this starts like JSON and is not valid JSON; mend it, and keep placeholders inside its strings")
	}
	return text
}

func (r *reader) contract() []Sentence {
	var sentences []Sentence
	var names []Text
	for _, t := range r.root.Tables("contract") {
		name := strings.ToLower(r.plain(t, "name", "the sentence's name"))
		if name != "" && !identifier.MatchString(name) {
			t.Errorf("name", "%q goes into the names of arms; use letters a-z, digits and underscores", name)
		}
		names = append(names, Text{At: t.StringValue("name")})
		sentences = append(sentences, Sentence{name, r.text(t, "text", "the sentence")})
	}
	refuseDuplicates(names)
	return sentences
}
