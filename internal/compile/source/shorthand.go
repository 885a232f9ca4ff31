package source

import (
	"cmp"
	"slices"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
)

// Four tools have a shorthand. Their tables may stand at the top of a template,
// as [search] for [tools.search], and what they leave out has a default.
const (
	searchTool      = "search"
	lookupTool      = "lookup"
	unrequestedTool = "unrequested"
	// HandoverTool is the key of the tool that is offered last.
	HandoverTool = "handover"
)

// The flat results of a template that gives no skeleton in its format.
const (
	flatRecord      = `{"...": {status}, "{verified_field}": "{verified}", "{notes_field}": "{notes}"}`
	flatResult      = `{"{title_field}": "{title}", "{label_field}": "{label}", "{text_field}": "{text}"}`
	flatResults     = `{"{list_field}": {results}}`
	flatTextResults = `{results}`
)

func expandToolShorthand(template *File) {
	if template.toml.Broken() {
		return
	}
	for _, key := range []string{searchTool, lookupTool, unrequestedTool, HandoverTool} {
		template.toml.Root().MoveInto("tools", key)
	}
}

// inToolOrder keeps the four tools in their places, whichever of them a template overrides.
func inToolOrder(keys []string) []string {
	place := map[string]int{searchTool: -2, lookupTool: -1, unrequestedTool: 1, HandoverTool: 2}
	byPlace := func(a, b string) int { return cmp.Compare(place[a], place[b]) }
	return slices.SortedStableFunc(slices.Values(keys), byPlace)
}

func (r *reader) applyShorthand(t *Template, tool *Tool, table *tomlfile.Table, locals []string) {
	switch tool.Key {
	case searchTool:
		if name, given := r.textParam(tool, table, "query"); given {
			tool.Args = []Arg{{Name: name, Value: AnyQuery}}
		}
		if t.Claim != nil {
			r.searchResult(t, tool, locals)
		}
	case lookupTool:
		takeID(t, tool)
		if t.Note != nil {
			r.lookupResult(t, tool, table, locals)
		}
	case unrequestedTool:
		takeID(t, tool)
		tool.Changes = true
	case HandoverTool:
		if _, given := r.textParam(tool, table, "text"); given {
			tool.Results = []*Skeleton{r.verbatim(table.StringValue("result"))}
		}
	}
}

// takeID gives a tool that has no parameters the record's id.
func takeID(t *Template, tool *Tool) {
	if tool.Parameters != nil || tool.Definition != nil {
		return
	}
	at := t.Actions.IDParam.Name.At
	name := fixedText("{id_param}", at)
	tool.Parameters = oneParameter(Param{Name: name, Description: fixedText("{id_description}", at)}, "reference")
	tool.Args = []Arg{{Name: name, Value: "id"}}
}

// textParam reads `param`, which is short for a schema with one string. What
// it leaves out comes from the first parameter of the schema that it replaces.
func (r *reader) textParam(tool *Tool, table *tomlfile.Table, format string) (name Text, given bool) {
	if !table.Has("param") || table.Owns("parameters", r.file.toml) {
		return Text{}, false
	}
	written := table.Table("param")
	param := firstParameter(tool.Parameters)
	if written.Has("name") || !param.Name.Given() {
		param.Name = r.text(written, "name", "the parameter's name")
	}
	if written.Has("description") || !param.Description.Given() {
		param.Description = r.text(written, "description", "what the parameter is")
	}
	tool.Parameters = oneParameter(param, format)
	return param.Name, true
}

func firstParameter(schema *Skeleton) Param {
	properties := schema.member("properties")
	if properties == nil || len(properties.Members) == 0 {
		return Param{}
	}
	first := properties.Members[0]
	param := Param{Name: first.Key}
	if description := first.Value.member("description"); description != nil {
		param.Description = description.Text
	}
	return param
}

func oneParameter(p Param, format string) *Skeleton {
	at := p.Name.At
	text := func(t Text) *Skeleton { return &Skeleton{Kind: JSONString, Text: t, At: at} }
	member := func(key string, value *Skeleton) SkeletonMember {
		return SkeletonMember{Key: fixedText(key, at), Value: value}
	}
	object := func(members ...SkeletonMember) *Skeleton {
		return &Skeleton{Kind: JSONObject, Members: members, At: at}
	}

	property := object(
		member("type", text(fixedText("string", at))),
		member("description", text(p.Description)),
		member("format", text(fixedText(format, at))))
	name := &Skeleton{Kind: JSONName, Text: p.Name, At: at}
	return object(
		member("type", text(fixedText("object", at))),
		member("properties", object(SkeletonMember{Key: p.Name, Value: property})),
		member("required", &Skeleton{Kind: JSONArray, Items: []*Skeleton{name}, At: at}))
}

// fixedText compiles one of this file's own wordings, which has no mistake.
func fixedText(source string, at *tomlfile.Value) Text {
	text, _ := wording.Compile(source)
	return Text{Text: text, At: at}
}

// inFormat drops the skeletons that a template has inherited from one of the other format.
func inFormat(t *Template, skeletons []*Skeleton) []*Skeleton {
	return slices.DeleteFunc(skeletons, func(s *Skeleton) bool { return t.JSON == (s.Kind == PlainText) })
}

// layouts reads `layout` in the template's format.
func (r *reader) layouts(t *Template, locals []string) []*Skeleton {
	results := r.root.Table("results")
	own := results.Owns("layout", r.file.toml)
	var layouts []*Skeleton
	for _, v := range results.StringValues("layout") {
		switch {
		case t.JSON && looksLikeJSON(v):
			layouts = append(layouts, r.jsonSkeleton(v, v.Text(), locals))
		case t.JSON && own:
			const message = `this layout is not JSON, so it is not used; write it as JSON, or set format = "text"`
			r.warn(v.Problem("", message))
		case !t.JSON && (own || !looksLikeJSON(v)):
			layouts = append(layouts, r.textSkeleton(v, v.Text(), locals))
		}
	}
	return layouts
}

// flat returns a default JSON skeleton, and requires the names of its fields.
func (r *reader) flat(source string, locals []string, fields ...string) []*Skeleton {
	results := r.root.Table("results")
	r.root.Require("results", "a [results] table, or `extends` with the name of a template that has it")
	for _, field := range fields {
		results.Require(field, "the field's name")
	}
	return []*Skeleton{r.jsonSkeleton(r.root.StringValue("description"), source, slices.Concat(locals, fields))}
}

func (r *reader) searchResult(t *Template, tool *Tool, locals []string) {
	tool.Results = inFormat(t, tool.Results)
	switch {
	case len(tool.Results) > 0:
	case t.JSON:
		tool.Results = r.flat(flatResults, locals, "list_field")
	default:
		tool.Results = []*Skeleton{r.textSkeleton(r.root.StringValue("description"), flatTextResults, locals)}
	}
}

// lookupResult lets `layout` stand for the lookup's result.
func (r *reader) lookupResult(t *Template, tool *Tool, table *tomlfile.Table, locals []string) {
	layouts := r.layouts(t, locals)
	if table.Owns("result", r.file.toml) {
		return
	}
	tool.Results = inFormat(t, tool.Results)
	switch {
	case len(layouts) > 0:
		tool.Results = layouts
	case len(tool.Results) > 0:
	case t.JSON:
		tool.Results = r.flat(flatRecord, locals, "verified_field", "notes_field")
	}
}
