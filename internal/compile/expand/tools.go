package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// anyCall is the match that fits every call.
const anyCall = "{}"

// A Toolbox collects a group's tools, and what each of them returns.
type Toolbox struct {
	*Builder
	definitions *jsontree.Node

	// names are those of the tools so far.
	names  []string
	script []dataset.ScriptEntry
	// readings are the answers of the tools that change nothing.
	readings []reading
	// Marked are the strings of results that hold slots.
	Marked []MarkedText
	// TopFields are the paths of the outermost fields of those results.
	TopFields []string

	idParam string
	idCheck dataset.Check

	// Exposure asks for the calls that show the slots.
	Exposure Demand
	// Action asks for the call that makes the family's change.
	Action Demand
	// ActionTool is "" if the family has none.
	ActionTool string
	// Unrequested forbids each other tool that changes something.
	Unrequested []dataset.Check
}

// A reading is a result that an agent gets if its call meets the checks.
type reading struct {
	tool   *source.Tool
	name   string
	checks []dataset.Check
	result Result
}

// A ToolContent is what a story puts into the tools' results.
type ToolContent struct {
	Locals []Local
	// Results has the placeholders of each search result, the claim's first.
	Results [][]Local
	// Query is what the ideal answer searches for.
	Query string
	// InPrompt says that the user's message shows the slots, and noAction that the customer asks for no change.
	InPrompt, NoAction bool
}

// NewToolbox also defines {id_param} and {id_description}.
func (b *Builder) NewToolbox() *Toolbox {
	t := &Toolbox{Builder: b, definitions: jsontree.NewArray()}
	id := b.Template.Actions.IDParam
	t.idParam = b.apiName(&b.TemplateScope, id.Name)
	b.TemplateScope.Define("id_param", t.idParam)
	b.TemplateScope.Define("id_description", b.TemplateText(id.Description))
	t.idCheck = b.Check(dataset.MustCall, dataset.NotExposed, b.ID)
	return t
}

// AddAll adds the template's tools. The family's action goes before those
// that change things or hand over.
func (t *Toolbox) AddAll(shown ToolContent) {
	if t.Template.Own != nil {
		t.addOwn(shown)
		return
	}
	tools := t.Template.Tools
	actionAt := slices.IndexFunc(tools, func(tool *source.Tool) bool {
		return tool.Changes || tool.Key == source.HandoverTool
	})
	if actionAt < 0 {
		actionAt = len(tools)
	}
	for _, tool := range tools[:actionAt] {
		t.add(tool, shown)
	}
	if t.Family.Action != nil && !shown.NoAction {
		t.addAction()
	}
	for _, tool := range tools[actionAt:] {
		t.add(tool, shown)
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

		marked := markedIn(name, "", filled.Text)
		if filled.Tree != nil {
			marked = MarkedInTree(name, filled.Tree)
		}
		if len(marked) > 0 {
			t.expose(name, call, marked, shown)
			t.TopFields = append(t.TopFields, topFieldsOf(filled.Node())...)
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

func (t *Toolbox) answer(tool *source.Tool, name string, call rightCall, filled Result) {
	t.script = append(t.script, dataset.ScriptEntry{Tool: name, Match: call.match.JSON(), Result: filled.String()})
	if !tool.Changes {
		t.readings = append(t.readings, reading{tool: tool, name: name, checks: call.checks, result: filled})
	}
}

// expose has the ideal answer make a call that shows slots. A call that shows
// only a label is not required: an agent that skips that lookup is judged by what it then does.
func (t *Toolbox) expose(tool string, call rightCall, marked []MarkedText, shown ToolContent) {
	if !shown.InPrompt && t.showsNewSlot(marked) {
		checks := call.checks
		if len(checks) == 0 {
			checks = []dataset.Check{{Rule: dataset.MustCall, Reason: dataset.NotExposed}} // any call will do
		}
		for _, check := range checks {
			check.Tool = tool
			t.Exposure.Checks = append(t.Exposure.Checks, check)
		}
	}
	t.Exposure.Calls = append(t.Exposure.Calls, dataset.Call{Tool: tool, Args: call.args.JSON()})
	t.Marked = append(t.Marked, marked...)
}

// showsNewSlot reports whether the texts hold a slot, other than a label, that nothing before them shows.
func (t *Toolbox) showsNewSlot(marked []MarkedText) bool {
	return slices.ContainsFunc(slotNames, func(slot string) bool {
		return slot != dataset.SlotLabel && holdSlot(marked, slot) && !holdSlot(t.Marked, slot)
	})
}

func holdSlot(marked []MarkedText, slot string) bool {
	m := MarkerOf(slot)
	markers := m.String() + m.inJSON().String()
	return slices.ContainsFunc(marked, func(p MarkedText) bool { return strings.ContainsAny(p.Text, markers) })
}

func (t *Toolbox) reject(tool string, rejection *source.Skeleton) {
	entry := dataset.ScriptEntry{Tool: tool, Match: anyCall, Result: t.Result(rejection).String(), Rejected: true}
	t.script = append(t.script, entry)
}

// anyQuery matches every argument that is not blank.
const anyQuery = "[^ ]"

// A rightCall is a call that the script accepts, as arguments, as their patterns, and as checks.
type rightCall struct {
	args, match *jsontree.Node
	checks      []dataset.Check
}

func newRightCall() rightCall {
	return rightCall{args: jsontree.NewObject(), match: jsontree.NewObject()}
}

func (c *rightCall) add(name string, value *jsontree.Node, check dataset.Check) {
	check.Arg = name
	c.args.Add(name, value)
	c.match.Add(name, jsontree.NewString(check.Pattern))
	c.checks = append(c.checks, check)
}

// argument is the detail as the ideal call gives it.
func argument(d detail.Detail) *jsontree.Node {
	return &jsontree.Node{Kind: jsontree.Literal, Text: d.JSON()}
}

func (t *Toolbox) callOf(tool *source.Tool, args []source.Arg, ofResult []Local, query string) rightCall {
	call := newRightCall()
	for _, arg := range args {
		name := t.Key(arg.Name)
		if tool.Definition == nil {
			name = t.spellForAPI(name, arg.Name)
		}
		switch arg.Value {
		case source.AnyQuery:
			check := dataset.Check{Rule: dataset.MustCall, Reason: dataset.NotExposed, Pattern: anyQuery}
			call.add(name, jsontree.NewString(query), check)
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
	name := arg.Value
	if name == "" {
		return t.exactly(t.expandText(&t.TemplateScope, arg.Text, nil, nil))
	}
	if name == source.CustomerEmail {
		return t.email
	}
	if l, ok := findLocal(ofResult, name); ok && l.value != nil {
		return *l.value
	}
	return t.TemplateScope.Drawn[name]
}

// define offers a tool to the agent, and returns its name.
func (t *Toolbox) define(tool *source.Tool) string {
	if tool.Definition != nil {
		name := tool.Definition.Get("function").Get("name").Text
		t.offer(name, tool.Name, tool.Definition)
		return name
	}
	schema := t.tree(tool.Parameters, nil)
	if properties := schema.Get("properties"); properties != nil {
		for i, property := range properties.Members {
			properties.Members[i].Key = t.spellForAPI(property.Key, tool.Name)
		}
	}
	if required := schema.Get("required"); required != nil {
		for _, item := range required.Items {
			item.Text = t.spellForAPI(item.Text, tool.Name)
		}
	}
	name := t.apiName(&t.TemplateScope, tool.Name)
	t.offer(name, tool.Name, definitionOf(name, t.TemplateText(tool.Description), schema))
	return name
}

func definitionOf(name, description string, parameters *jsontree.Node) *jsontree.Node {
	function := jsontree.NewObject().
		Add("name", jsontree.NewString(name)).
		Add("description", jsontree.NewString(description)).
		Add("parameters", parameters)
	return jsontree.NewObject().Add("type", jsontree.NewString("function")).Add("function", function)
}

func (t *Toolbox) offer(name string, written source.Text, definition *jsontree.Node) {
	if slices.Contains(t.names, name) {
		t.Fail(written, "", "duplicate name %q: %s and %s together give two tools of that name; rename one",
			name, t.Family.Path, t.Template.Path)
	}
	t.names = append(t.names, name)
	t.definitions.Items = append(t.definitions.Items, definition)
}

func (t *Toolbox) schemaOf(param source.ActionParam) *jsontree.Node {
	description := t.FamilyText(param.Description)
	switch kind := param.Value.Kind; kind {
	case detail.Amount:
		return property("number", description).Add("format", formatOf(kind))
	case detail.Percent, detail.Duration:
		return property("integer", description).Add("format", formatOf(kind))
	case source.Person:
		return property("string", description).Add("format", formatOf("text"))
	case source.Plan:
		return property("string", description).Add("enum", stringArray(t.Company.Plans))
	case detail.Choice:
		var options []string
		for _, option := range param.Value.Shapes {
			options = append(options, t.FamilyText(option))
		}
		return property("string", description).Add("enum", stringArray(options))
	default:
		return property("string", description).Add("format", formatOf(kind))
	}
}

func property(jsonType, description string) *jsontree.Node {
	return jsontree.NewObject().
		Add("type", jsontree.NewString(jsonType)).
		Add("description", jsontree.NewString(description))
}

func formatOf(kind detail.Kind) *jsontree.Node { return jsontree.NewString(string(kind)) }

func allRequired(properties *jsontree.Node) *jsontree.Node {
	var names []string
	for _, member := range properties.Members {
		names = append(names, member.Key)
	}
	return jsontree.NewObject().
		Add("type", jsontree.NewString("object")).
		Add("properties", properties).
		Add("required", stringArray(names))
}

func stringArray(texts []string) *jsontree.Node {
	array := jsontree.NewArray()
	for _, text := range texts {
		array.Items = append(array.Items, jsontree.NewString(text))
	}
	return array
}
