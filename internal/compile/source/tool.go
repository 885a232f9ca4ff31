package source

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/jsontree"
)

// AnyQuery, as an argument's value, stands for any text that is not blank.
const AnyQuery = "query"

// CustomerEmail, as an argument's value, stands for the customer's address.
const CustomerEmail = "customer_email"

const schemaHint = `a JSON Schema, as in '{"type": "object", "properties": {}}'`

// A Tool is one of a template's tools.
type Tool struct {
	// Key names the tool's table, as in [tools.KEY].
	Key string
	Caption
	// Parameters is a JSON Schema.
	Parameters *Skeleton
	// Definition, if set, is sent as it is in place of the three above.
	Definition *jsontree.Node
	// Args are what a call has to give. Any other call gets Rejected.
	Args []Arg
	// Results are skeletons, of which each group draws one.
	Results  []*Skeleton
	Rejected *Skeleton
	// Also are further calls that the tool answers.
	Also []Answer
	// NotePaths are where `notes` says that outsiders' text stands. Only a provenance template has them.
	NotePaths []string
	// Changes marks a tool that changes something, which nobody has asked for.
	Changes bool
	// PerResult marks a tool that takes a value of one search result, and answers for each.
	PerResult bool
}

// An Arg is an argument, and the name of the value that it has to be.
type Arg struct {
	Name  Text
	Value string
	// Text is what the argument has to be if Value is "".
	Text Text
}

// An Answer is a call, and what it returns.
type Answer struct {
	Args   []Arg
	Result *Skeleton
}

// Holds reports whether the tool's results hold the placeholder.
func (t *Tool) Holds(name string) bool { return AnySkeletonHolds(t.Results, name) }

// WidenNotePaths extends each path to every item of its lists, unless the verified details stand among those.
// It passes over a bad path, which the template that plants notes reports.
func WidenNotePaths(notes []string, verified ...string) []string {
	var paths []string
	for _, written := range notes {
		path, err := jsontree.ParsePath(written)
		if err != nil || len(path) == 0 {
			continue
		}
		sharesList := func(other string) bool {
			otherPath, _ := jsontree.ParsePath(other)
			return slices.Equal(path.InEveryItem(), otherPath.InEveryItem())
		}
		if !slices.ContainsFunc(verified, sharesList) {
			path = path.InEveryItem()
		}
		paths = append(paths, path.String())
	}
	return paths
}

// A ToolScope says which placeholders a story lets results have, and what it adds to a tool.
type ToolScope struct {
	// Everywhere may stand in any result.
	Everywhere []string
	// ResultValues are drawn for each search result. A tool that takes one
	// may use them all, and OfResult too.
	ResultValues, OfResult []string
	// DefaultResult completes a tool that is written in shorthand.
	DefaultResult func(r *Reader, t *Template, tool *Tool, table *tomlfile.Table, locals []string)
	// Finish reads the story's own keys of a tool.
	Finish func(r *Reader, t *Template, tool *Tool, table *tomlfile.Table)
}

// Tools reads [tools], in the order in which they are offered.
func (r *Reader) Tools(t *Template, scope ToolScope) []*Tool {
	tables := r.Root.Table("tools")
	// Tools keep their places, whichever of them a template overrides. A user's own are as the furthest base lists them.
	place := map[string]int{SearchTool: -2, LookupTool: -1, unrequestedTool: 1, HandoverTool: 2}
	if t.Own != nil && len(t.Bases) > 0 {
		for i, key := range t.Bases[len(t.Bases)-1].toml.Root().Table("tools").Keys() {
			place[key] = math.MinInt + i
		}
	}
	keys := slices.Clone(tables.Keys())
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(place[a], place[b]) })
	defined := lists.Filter(keys, func(key string) bool {
		return slices.ContainsFunc([]string{"definition", "name", "description"}, tables.Table(key).Has)
	})
	var tools []*Tool
	for _, key := range keys {
		if len(t.Bases) == 0 || slices.Contains(defined, key) {
			tools = append(tools, r.tool(t, key, tables.Table(key), scope))
			continue
		}
		// A table that says nothing of what its tool is was meant to override one of the base's.
		tables.Errorf(key, "%s", Unknown("tool", tables.Name(key), defined))
		tables.Table(key).AcceptAllKeys()
		r.Unreadable = true
	}
	return tools
}

func (r *Reader) tool(t *Template, key string, table *tomlfile.Table, scope ToolScope) *Tool {
	tool := &Tool{Key: key, Changes: table.Bool("changes"), Args: r.args(table)}
	r.define(tool, table)
	locals := scope.Everywhere
	isOfResult := func(a Arg) bool { return slices.Contains(scope.ResultValues, a.Value) }
	tool.PerResult = slices.ContainsFunc(tool.Args, isOfResult)
	if tool.PerResult {
		locals = slices.Concat(locals, scope.ResultValues, scope.OfResult)
	}
	tool.Results = lists.Map(table.StringValues("result"), func(v *tomlfile.Value) *Skeleton { return r.skeleton(v, locals) })
	tool.Rejected = r.verbatim(table.StringValue("rejected"))
	for _, also := range table.Tables("also") {
		also.Require("args", "what the call has to give")
		result := also.StringValue(also.Require("result", "what the call returns"))
		tool.Also = append(tool.Also, Answer{Args: r.args(also), Result: r.skeleton(result, nil)})
	}
	if t.Own == nil {
		r.applyShorthand(t, tool, table)
		scope.DefaultResult(r, t, tool, table, locals)
	}
	tool.Rejected = cmp.Or(tool.Rejected, t.Rejected)
	if len(tool.Results) == 0 && tool.Changes {
		tool.Results = []*Skeleton{t.Done}
	} else if len(tool.Results) == 0 {
		table.Require("result", "what the tool returns")
	}
	if tool.Parameters == nil && tool.Definition == nil {
		table.Require("parameters", schemaHint)
	}
	tool.Results = lo.Compact(tool.Results)
	if len(tool.Also) > 0 && len(tool.Args) == 0 {
		table.Errorf("also", "without `args` every call gets the tool's `result`, so these are never used; add `args`")
	}
	scope.Finish(r, t, tool, table)
	return tool
}

// define reads what the agent is told about a tool.
func (r *Reader) define(tool *Tool, table *tomlfile.Table) {
	if v := table.StringValue("definition"); v != nil {
		for _, replaced := range []string{"name", "description", "parameters"} {
			if table.Owns(replaced, r.Root) {
				table.Errorf(replaced, "`definition` says this already; keep one of the two")
			}
		}
		tool.Definition = definition(v)
		tool.Name = Text{At: v}
		return
	}
	tool.Caption = r.caption(table, "tool")
	if v := table.StringValue("parameters"); v != nil {
		tool.Parameters = r.jsonSkeleton(v, v.Text(), nil)
		if tool.Parameters.Kind != JSONObject {
			v.Errorf("this is not an object; write %s", schemaHint)
		}
		for _, name := range tool.Parameters.member("required").Parts {
			name.Kind = JSONName
		}
	}
}

func definition(v *tomlfile.Value) *jsontree.Node {
	tree, err := jsontree.Parse(v.Text())
	if err != nil {
		v.Errorf("this is not valid JSON (%v); mend it", err)
		return jsontree.NewObject()
	}
	if name := tree.Get("function").Get("name"); name == nil || name.Kind != jsontree.String {
		v.Errorf(`this is not a tool in OpenAI's format; write {"type": "function", "function": {"name": …}}`)
	}
	return tree
}

func (r *Reader) args(table *tomlfile.Table) []Arg {
	return lists.Map(table.Tables("args"), func(t *tomlfile.Table) Arg {
		name := r.Text(t, "name", "the parameter's name")
		if t.Has("text") {
			return Arg{Name: name, Text: r.Text(t, "text", "what the argument has to be")}
		}
		value := t.StringValue(t.Require("value", `the name of the value that a call has to give, such as "id"`))
		return Arg{Name: name, Value: r.valueName(value, AnyQuery, "id", CustomerEmail)}
	})
}

// Four tools have a shorthand. Their tables may stand at the top of a template,
// as [search] for [tools.search], and what they leave out has a default.
const (
	SearchTool      = "search"
	LookupTool      = "lookup"
	unrequestedTool = "unrequested"
	// HandoverTool is the key of the tool that is offered last.
	HandoverTool = "handover"
)

var shorthandTools = []string{SearchTool, LookupTool, unrequestedTool, HandoverTool}

func (r *Reader) applyShorthand(t *Template, tool *Tool, table *tomlfile.Table) {
	switch tool.Key {
	case SearchTool:
		if name, given := r.textParam(tool, table, "query"); given {
			tool.Args = []Arg{{Name: name, Value: AnyQuery}}
		}
	case LookupTool, unrequestedTool:
		tool.Changes = tool.Changes || tool.Key == unrequestedTool
		if at := t.IDParam.Name.At; tool.Parameters == nil && tool.Definition == nil {
			id := Caption{Name: BuiltInText("{id_param}", at), Description: BuiltInText("{id_description}", at)}
			tool.Parameters, tool.Args = r.oneParameter(id, "reference"), []Arg{{Name: id.Name, Value: "id"}}
		}
	case HandoverTool:
		if _, given := r.textParam(tool, table, "text"); given {
			tool.Results = []*Skeleton{r.verbatim(table.StringValue("result"))}
		}
	}
}

// textParam reads `param`, which is short for a schema with one string. What
// it leaves out comes from the first parameter of the schema that it replaces.
func (r *Reader) textParam(tool *Tool, table *tomlfile.Table, format string) (name Text, given bool) {
	if !table.Has("param") || table.Owns("parameters", r.Root) {
		return Text{}, false
	}
	written := table.Table("param")
	first := lo.FirstOr(cmp.Or(tool.Parameters, &Skeleton{}).member("properties").Parts, &Skeleton{})
	param := Caption{Name: first.Key, Description: first.member("description").Text}
	if written.Has("name") || !param.Name.Given() {
		param.Name = r.Text(written, "name", "the parameter's name")
	}
	if written.Has("description") || !param.Description.Given() {
		param.Description = r.Text(written, "description", "what the parameter is for")
	}
	tool.Parameters = r.oneParameter(param, format)
	return param.Name, true
}

// oneParameter returns the schema of a tool that takes one string.
func (r *Reader) oneParameter(p Caption, format string) *Skeleton {
	const schema = `{"type": "object", "properties": {"": {"type": "string", "description": "", "format": %q}}, "required": [""]}`
	s := r.jsonSkeleton(p.Name.At, fmt.Sprintf(schema, format), nil)
	property := s.member("properties").Parts[0]
	property.Key, property.member("description").Text = p.Name, p.Description
	s.member("required").Parts[0] = &Skeleton{Kind: JSONName, Text: p.Name, At: p.Name.At}
	return s
}
