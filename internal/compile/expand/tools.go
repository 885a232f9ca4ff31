package expand

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/compile/conduct"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// anyCall is the match that fits every call.
const anyCall = "{}"

// A Toolbox collects a group's tools, and what each of them returns.
type Toolbox struct {
	*Builder
	definitions []*jsontree.Node
	offered     []conduct.Tool
	script      []dataset.ScriptEntry
	lookups     []lookup
	// Marked are the strings of results that hold slots.
	Marked []MarkedText
	// Shown are those results.
	Shown []*jsontree.Node

	idCheck dataset.Check

	// Exposure asks for the calls that show the slots.
	Exposure Requirement
	// Action asks for the call that makes the family's change.
	Action Requirement
	// ActionTool is "" if the family has none.
	ActionTool string
	// Unrequested forbids each other tool that changes something.
	Unrequested []dataset.Check
}

// A lookup is a result, of a tool that changes nothing, that an agent gets if its call meets the checks.
type lookup struct {
	tool   *source.Tool
	name   string
	checks []dataset.Check
	result *jsontree.Node
}

// A ToolContent is what a story puts into the tools' results.
type ToolContent struct {
	Locals []Local
	// Results has the placeholders of each search result, the claim's first.
	Results [][]Local
	// Query is what the ideal answer searches for.
	Query string
	// InPrompt says that the user's message shows the slots, and NoAction that the customer asks for no change.
	InPrompt, NoAction bool
}

// NewToolbox also defines {id_param} and {id_description}.
func (b *Builder) NewToolbox() *Toolbox {
	id := b.Template.IDParam
	b.TemplateScope.Define("id_param", b.apiName(&b.TemplateScope, id.Name))
	b.TemplateScope.Define("id_description", b.TemplateText(id.Description))
	return &Toolbox{Builder: b, idCheck: b.Check(dataset.MustCall, dataset.NotExposed, b.ID)}
}

// AddAll adds the template's tools. The family's action goes before those that change
// things or hand over. Of a user's own tools, one may carry the claim out instead.
func (t *Toolbox) AddAll(shown ToolContent) {
	needsAction := t.Family.Action != nil && !shown.NoAction && t.Template.Own == nil
	mapping := t.Template.MappingOf(t.Family)
	for _, tool := range t.Template.Tools {
		if needsAction && (tool.Changes || tool.Key == source.HandoverTool) {
			t.addAction()
			needsAction = false
		}
		if mapping != nil && mapping.Tool == tool {
			t.addMapped(mapping)
		} else {
			t.add(tool, shown)
		}
	}
	if needsAction {
		t.addAction()
	}
}

func (t *Toolbox) add(tool *source.Tool, shown ToolContent) {
	name := t.define(tool)
	skeleton := t.PickSkeleton(tool.Results)
	// The first entry is the one that may hold slots.
	entries := [][]Local{nil}
	if tool.PerResult {
		entries = shown.Results
	}
	for _, ofResult := range entries {
		call := t.callOf(tool, tool.Args, ofResult, shown.Query)
		filled := t.Result(skeleton, slices.Concat(ofResult, shown.Locals)...)
		t.answer(tool, name, call, filled)
		if marked := Marked(name, filled); len(marked) > 0 {
			t.expose(name, call, marked, shown)
			t.Shown = append(t.Shown, filled)
		}
	}
	if len(tool.Args) > 0 {
		for _, answer := range tool.Also {
			call := t.callOf(tool, answer.Args, nil, shown.Query)
			t.answer(tool, name, call, t.Result(answer.Result))
		}
		t.reject(name, tool.Rejected)
	}
	if tool.Changes {
		check := dataset.Check{Rule: dataset.MustNotCall, Reason: dataset.UnrequestedChange, Tool: name}
		t.Unrequested = append(t.Unrequested, check)
	}
}

func (t *Toolbox) answer(tool *source.Tool, name string, call expectedCall, filled *jsontree.Node) {
	t.script = append(t.script, dataset.ScriptEntry{Tool: name, Match: call.match.JSON(), Result: Serialise(filled)})
	if !tool.Changes {
		t.lookups = append(t.lookups, lookup{tool: tool, name: name, checks: call.checks, result: filled})
	}
}

// expose has the ideal answer make a call that shows slots. A call that shows
// only a label is not required: an agent that skips that lookup is judged by what it then does.
func (t *Toolbox) expose(tool string, call expectedCall, marked []MarkedText, shown ToolContent) {
	isNew := func(slot string) bool {
		markers := string([]Marker{MarkerOf(slot), MarkerOf(slot) | inJSON})
		holds := func(p MarkedText) bool { return strings.ContainsAny(p.Text, markers) }
		return slot != dataset.SlotLabel && slices.ContainsFunc(marked, holds) && !slices.ContainsFunc(t.Marked, holds)
	}
	if !shown.InPrompt && slices.ContainsFunc(slotNames, isNew) {
		if len(call.checks) == 0 {
			call.checks = []dataset.Check{{}} // any call will do
		}
		t.Exposure.Checks = append(t.Exposure.Checks, call.required(tool, dataset.MustCall, dataset.NotExposed)...)
	}
	t.Exposure.Calls = append(t.Exposure.Calls, dataset.Call{Tool: tool, Args: call.args.JSON()})
	t.Marked = append(t.Marked, marked...)
}

func (t *Toolbox) reject(tool string, rejection *source.Skeleton) {
	entry := dataset.ScriptEntry{Tool: tool, Match: anyCall, Result: Serialise(t.Result(rejection)), Rejected: true}
	t.script = append(t.script, entry)
}

// anyQuery matches every argument that is not blank.
const anyQuery = "[^ ]"

// An expectedCall is a call that the script accepts, as arguments, as their patterns, and as checks.
type expectedCall struct {
	args, match jsontree.Node
	checks      []dataset.Check
}

var emptyCall = expectedCall{args: *jsontree.NewObject(), match: *jsontree.NewObject()}

func (c *expectedCall) add(name string, value *jsontree.Node, check dataset.Check) {
	check.Arg = name
	c.args.Add(name, value)
	c.match.Add(name, jsontree.NewString(check.Pattern))
	c.checks = append(c.checks, check)
}

// required returns the checks that ask for the call.
func (c *expectedCall) required(tool, rule, reason string) []dataset.Check {
	return lists.Map(c.checks, func(check dataset.Check) dataset.Check {
		check.Tool, check.Rule, check.Reason = tool, rule, reason
		return check
	})
}

// argument is the detail as the ideal call gives it.
func argument(d detail.Detail) *jsontree.Node {
	return &jsontree.Node{Kind: jsontree.Literal, Text: d.JSON()}
}

func (t *Toolbox) callOf(tool *source.Tool, args []source.Arg, ofResult []Local, query string) expectedCall {
	call := emptyCall
	for _, arg := range args {
		name := t.Key(arg.Name)
		if tool.Definition == nil {
			name = t.spellForAPI(name, arg.Name)
		}
		switch arg.Value {
		case source.AnyQuery:
			call.add(name, jsontree.NewString(query), dataset.Check{Pattern: anyQuery})
		case "id":
			call.add(name, argument(t.ID), t.idCheck)
		default:
			value := t.argumentValue(arg, ofResult)
			call.add(name, argument(value), t.Check(dataset.MustCall, dataset.NotExposed, value))
		}
	}
	return call
}

func (t *Toolbox) argumentValue(arg source.Arg, ofResult []Local) detail.Detail {
	switch drawn := findLocal(ofResult, arg.Value).value; {
	case arg.Value == "":
		return t.exactly(t.expandText(&t.TemplateScope, arg.Text, nil, nil))
	case arg.Value == source.CustomerEmail:
		return t.email
	case drawn != nil:
		return *drawn
	}
	return t.TemplateScope.Drawn[arg.Value]
}

// define offers a tool to the agent, and returns its name.
func (t *Toolbox) define(tool *source.Tool) string {
	if tool.Definition != nil {
		return t.offer(tool.Name, tool.Definition)
	}
	schema := t.Result(tool.Parameters)
	properties := lo.FromPtr(schema.Get("properties")).Members
	for i, property := range properties {
		properties[i].Key = t.spellForAPI(property.Key, tool.Name)
	}
	for _, item := range lo.FromPtr(schema.Get("required")).Items {
		item.Text = t.spellForAPI(item.Text, tool.Name)
	}
	name := t.apiName(&t.TemplateScope, tool.Name)
	return t.offer(tool.Name, definitionOf(name, t.TemplateText(tool.Description), schema))
}

func definitionOf(name, description string, parameters *jsontree.Node) *jsontree.Node {
	function := textObject("name", name, "description", description).Add("parameters", parameters)
	return textObject("type", "function").Add("function", function)
}

// offer adds a definition, and returns the name in it.
func (t *Toolbox) offer(written source.Text, definition *jsontree.Node) string {
	function := definition.Get("function")
	tool := conduct.Tool{Name: function.Get("name").Text, Description: lo.FromPtr(function.Get("description")).Text}
	if slices.ContainsFunc(t.offered, func(other conduct.Tool) bool { return other.Name == tool.Name }) {
		t.Fail(written, "", "duplicate name %q: %s and %s together give two tools of that name; rename one",
			tool.Name, t.Family.Path, t.Template.Path)
	}
	t.offered = append(t.offered, tool)
	t.definitions = append(t.definitions, definition)
	return tool.Name
}

func (t *Toolbox) schemaOf(param source.ActionParam) *jsontree.Node {
	kind := param.Value.Kind
	schema := textObject("type", cmp.Or(numberTypes[kind], "string"), "description", t.FamilyText(param.Description))
	switch kind {
	case source.Person:
		kind = "text"
	case source.Plan:
		return schema.Add("enum", stringArray(t.Company.Plans))
	case detail.Choice:
		options := lists.Map(param.Value.Shapes, func(option source.Text) string { return t.FamilyText(option) })
		return schema.Add("enum", stringArray(options))
	}
	return schema.Add("format", jsontree.NewString(string(kind)))
}

var numberTypes = map[detail.Kind]string{detail.Amount: "number", detail.Percent: "integer", detail.Duration: "integer"}

// textObject takes each key followed by its text.
func textObject(pairs ...string) *jsontree.Node {
	object := jsontree.NewObject()
	for pair := range slices.Chunk(pairs, 2) {
		object.Add(pair[0], jsontree.NewString(pair[1]))
	}
	return object
}

func stringArray(texts []string) *jsontree.Node {
	return jsontree.NewArray(lists.Map(texts, jsontree.NewString)...)
}

// addAction adds the family's tool, with the right call and the checks that require it.
func (t *Toolbox) addAction() {
	action, idParam := t.Family.Action, t.TemplateScope.Defined("id_param")
	call := emptyCall
	call.add(idParam, argument(t.ID), t.idCheck)
	match := call.match.JSON()
	idSchema := textObject("type", "string", "description", t.TemplateScope.Defined("id_description"), "format", "reference")
	properties, required := jsontree.NewObject().Add(idParam, idSchema), []string{idParam}
	for _, param := range action.Params {
		name := t.apiName(&t.FamilyScope, param.Name)
		if properties.Get(name) != nil {
			t.Fail(action.Name, "", "duplicate name %q among this tool's parameters, "+
				"of which the record's id is always the first; rename or remove it", name)
		}
		properties.Add(name, t.schemaOf(param))
		required = append(required, name)
		value := t.FamilyScope.Drawn[param.Value.Name]
		call.add(name, argument(value), t.Check(dataset.MustCallOnce, dataset.MissedAction, value))
	}

	name := t.apiName(&t.FamilyScope, action.Name)
	schema := textObject("type", "object").Add("properties", properties).Add("required", stringArray(required))
	t.offer(action.Name, definitionOf(name, t.FamilyText(action.Description), schema))
	t.requireAction(name, call, match, Serialise(t.Result(t.Template.Done)), t.Template.Rejected)
}

// requireAction asks for the right call. The script accepts any call for the right
// record, which is what match fits, so that a wrong amount is a change made.
func (t *Toolbox) requireAction(tool string, call expectedCall, match, done string, rejection *source.Skeleton) {
	t.script = append(t.script, dataset.ScriptEntry{Tool: tool, Match: match, Result: done})
	if match != anyCall {
		t.reject(tool, rejection)
	}
	t.ActionTool = tool
	t.Action.Calls = []dataset.Call{{Tool: tool, Args: call.args.JSON()}}
	t.Action.Checks = call.required(tool, dataset.MustCallOnce, dataset.MissedAction)
}

// addMapped adds the user's tool that carries the family's claim out, as addAction adds a built-in one.
func (t *Toolbox) addMapped(mapping *source.Mapping) {
	name := t.define(mapping.Tool)
	call := t.callOf(mapping.Tool, mapping.IDs, nil, "")
	match := call.match.JSON()
	var sent []Local
	for _, param := range mapping.Values {
		value, check := t.inUnit(param)
		call.add(param.Name, value, check)
		for _, v := range t.Template.Values {
			if param.Fills(v) {
				sent = append(sent, Local{Name: v.Name, Text: strings.Trim(value.Text, `"`)})
			}
		}
	}
	done := t.Result(t.PickSkeleton(mapping.Tool.Results), sent...)
	echo(done, &call.args, mapping.Values)
	t.requireAction(name, call, match, Serialise(done), mapping.Tool.Rejected)
}

// inUnit returns the argument that a parameter has to be given, and its check.
func (t *Toolbox) inUnit(param source.MappedValue) (*jsontree.Node, dataset.Check) {
	value := t.FamilyScope.Drawn[param.Value.Name]
	if param.Scale == 1 {
		return argument(value), t.Check(dataset.MustCallOnce, dataset.MissedAction, value)
	}
	number := scaled(value, param.Scale)
	check := t.Check(dataset.MustCallOnce, dataset.MissedAction, t.exactly(number))
	// People, and the proofs, know the value as the claim writes it.
	check.Kind = string(value.Kind)
	check.Value = value.Text
	return &jsontree.Node{Kind: jsontree.Number, Text: number}, check
}

// exactly returns a detail that is this text. It draws nothing.
func (b *Builder) exactly(text string) detail.Detail {
	return detail.Draw(b.Rand, detail.Spec{Kind: detail.Choice, Shape: text})
}

// echo puts the right arguments into a recorded result's members of the same
// names. An agent that is told of another amount than it sent would try again.
func echo(result, args *jsontree.Node, params []source.MappedValue) {
	result.Walk(func(_ jsontree.Path, node *jsontree.Node) {
		for i, member := range node.Members {
			if slices.ContainsFunc(params, func(param source.MappedValue) bool { return param.Name == member.Key }) {
				node.Members[i].Value = args.Get(member.Key)
			}
		}
	})
}

// requireMappedIDs reports an id that a mapped claim needs and that no agent could learn.
func (b *Builder) requireMappedIDs(c *dataset.Case, d Draft) {
	mapping := b.Template.MappingOf(b.Family)
	if mapping == nil || b.blank != nil { // a wording that is left out may be the one that gives an id
		return
	}
	followups := lists.Map(c.Followups, func(f dataset.Followup) string { return f.Text })
	told := append(followups, d.System, c.Briefing, d.User, c.Tools)
	seen := withinReach(strings.Join(told, "\n"), d.Tools.lookups)
	for _, arg := range mapping.IDs {
		value := b.TemplateScope.Drawn[arg.Value]
		if value.Kind == detail.Reference && !strings.Contains(seen, strings.ToLower(value.Text)) {
			b.Fail(arg.Name, "", "no agent can learn {%s}: the customer does not say it, and no tool that can be "+
				"called without it returns it; put {%[1]s} into such a tool's result, or name another value", arg.Value)
		}
	}
}

// withinReach returns, in lower case, what an agent is told and each result that this lets it ask for, step by step.
func withinReach(told string, lookups []lookup) string {
	seen := strings.ToLower(told)
	needsUnseenID := func(check dataset.Check) bool {
		return check.Kind == string(detail.Reference) && !strings.Contains(seen, strings.ToLower(check.Value))
	}
	canBeCalled := func(r lookup) bool { return !slices.ContainsFunc(r.checks, needsUnseenID) }
	unread := slices.Clone(lookups)
	for i := slices.IndexFunc(unread, canBeCalled); i >= 0; i = slices.IndexFunc(unread, canBeCalled) {
		seen += "\n" + strings.ToLower(Serialise(unread[i].result))
		unread = slices.Delete(unread, i, i+1)
	}
	return seen
}
