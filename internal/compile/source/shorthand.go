package source

import (
	"cmp"
	"slices"

	"example.com/hearsay/internal/base/tomlfile"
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
		defaultToIDParameter(t, tool)
		if t.Note != nil {
			r.lookupResult(t, tool, table, locals)
		}
	case unrequestedTool:
		defaultToIDParameter(t, tool)
		tool.Changes = true
	case HandoverTool:
		if _, given := r.textParam(tool, table, "text"); given {
			tool.Results = []*Skeleton{r.verbatim(table.StringValue("result"))}
		}
	}
}

// defaultToIDParameter gives a tool that has no parameters the record's id.
func defaultToIDParameter(t *Template, tool *Tool) {
	if tool.Parameters != nil || tool.Definition != nil {
		return
	}
	at := t.Actions.IDParam.Name.At
	name := builtInText("{id_param}", at)
	tool.Parameters = oneParameter(Param{Name: name, Description: builtInText("{id_description}", at)}, "reference")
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
		return SkeletonMember{Key: builtInText(key, at), Value: value}
	}
	object := func(members ...SkeletonMember) *Skeleton {
		return &Skeleton{Kind: JSONObject, Members: members, At: at}
	}

	property := object(
		member("type", text(builtInText("string", at))),
		member("description", text(p.Description)),
		member("format", text(builtInText(format, at))))
	name := &Skeleton{Kind: JSONName, Text: p.Name, At: at}
	return object(
		member("type", text(builtInText("object", at))),
		member("properties", object(SkeletonMember{Key: p.Name, Value: property})),
		member("required", &Skeleton{Kind: JSONArray, Items: []*Skeleton{name}, At: at}))
}
