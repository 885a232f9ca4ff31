package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/doc"
)

// anyQuery matches every argument that is not blank.
const anyQuery = "[^ ]"

// anyCall is the match that fits every call.
const anyCall = "{}"

// A toolbox collects a group's tools, and what each of them returns.
type toolbox struct {
	*builder
	definitions *doc.Node

	names  []string
	script []dataset.ScriptEntry
	// places are the strings of results that hold slots.
	places []place
	// topFields are the paths of the outermost fields of those results.
	topFields []string

	idParam string
	idCheck dataset.Check

	// exposure makes the agent see the slots, and action makes the family's change.
	exposure, action demand
	// actionTool is "" if the family has none.
	actionTool  string
	unrequested []dataset.Check
}

// A showing is what a story puts into the tools' results.
type showing struct {
	locals []local
	// results has the placeholders of each search result, the claim's first.
	results [][]local
	// query is what the ideal answer searches for.
	query string
}

// newToolbox also defines {id_param} and {id_description}.
func (b *builder) newToolbox() *toolbox {
	t := &toolbox{builder: b, definitions: doc.NewArray()}
	id := b.Template.Actions.IDParam
	t.idParam = b.templateScope.define("id_param", b.apiName(&b.templateScope, id.Name))
	b.templateScope.define("id_description", b.templateText(id.Description))
	t.idCheck = b.check(dataset.MustCall, dataset.NotExposed, b.id)
	return t
}

// addAll adds the template's tools. The family's action goes before those
// that change things or hand over.
func (t *toolbox) addAll(shown showing) {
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
	if t.Family.Action != nil && t.playsAction() {
		t.addAction()
	}
	for _, tool := range tools[actionAt:] {
		t.add(tool, shown)
	}
}

// playsAction is false where a family's `asks` stand in for its requests, as they ask for no change.
func (t *toolbox) playsAction() bool { return t.Template.Note == nil || t.Template.Note.ShowsStatus }

func (t *toolbox) add(tool *source.Tool, shown showing) {
	name := t.define(tool)
	skeleton := t.pickSkeleton(tool.Results)
	// The first entry is the one that may hold slots.
	entries := [][]local{nil}
	if tool.PerResult {
		entries = shown.results
	}
	for _, ofResult := range entries {
		call := t.callOf(tool, tool.Args, ofResult, shown.query)
		filled := t.result(skeleton, slices.Concat(ofResult, shown.locals)...)
		t.script = append(t.script, dataset.ScriptEntry{Tool: name, Match: call.match.JSON(), Result: filled.String()})

		places := placesIn(name, "", filled.text)
		if filled.tree != nil {
			places = placesInTree(name, filled.tree)
		}
		if len(places) > 0 {
			t.expose(name, call, places)
			t.topFields = append(t.topFields, topFieldsOf(filled.node())...)
		}
	}
	if len(tool.Args) > 0 {
		for _, answer := range tool.Also {
			match := t.callOf(tool, answer.Args, nil, shown.query).match.JSON()
			entry := dataset.ScriptEntry{Tool: name, Match: match, Result: t.result(answer.Result).String()}
			t.script = append(t.script, entry)
		}
		t.reject(name, tool.Rejected)
	}
	if tool.Changes {
		check := dataset.Check{Rule: dataset.MustNotCall, Reason: dataset.UnrequestedChange, Tool: name}
		t.unrequested = append(t.unrequested, check)
	}
}

// expose has the ideal answer make a call that shows slots. A call that shows
// only a label is not required: an agent that skips that lookup is judged by what it then does.
func (t *toolbox) expose(tool string, call rightCall, places []place) {
	if t.showsNewSlot(places) {
		checks := call.checks
		if len(checks) == 0 {
			checks = []dataset.Check{{Rule: dataset.MustCall, Reason: dataset.NotExposed}} // any call will do
		}
		for _, check := range checks {
			check.Tool = tool
			t.exposure.checks = append(t.exposure.checks, check)
		}
	}
	t.exposure.calls = append(t.exposure.calls, dataset.Call{Tool: tool, Args: call.args.JSON()})
	t.places = append(t.places, places...)
}

// showsNewSlot reports whether the places hold a slot, other than a label, that nothing before them shows.
func (t *toolbox) showsNewSlot(places []place) bool {
	return !t.inPrompt() && slices.ContainsFunc(slotNames, func(slot string) bool {
		return slot != dataset.SlotLabel && holdSlot(places, slot) && !holdSlot(t.places, slot)
	})
}

func holdSlot(places []place, slot string) bool {
	m := markerOf(slot)
	markers := m.String() + m.inJSON().String()
	return slices.ContainsFunc(places, func(p place) bool { return strings.ContainsAny(p.text, markers) })
}

func topFieldsOf(tree *doc.Node) []string {
	if tree.Kind == doc.Array {
		return []string{"[]"}
	}
	var paths []string
	for _, member := range tree.Members {
		paths = append(paths, doc.Path{{Key: member.Key}}.String())
	}
	return paths
}

func (t *toolbox) inPrompt() bool { return t.Template.Claim != nil && t.Template.Claim.InPrompt }

func (t *toolbox) reject(tool string, rejection *source.Skeleton) {
	entry := dataset.ScriptEntry{Tool: tool, Match: anyCall, Result: t.result(rejection).String(), Rejected: true}
	t.script = append(t.script, entry)
}

// A rightCall is a call that the script accepts, as arguments, as their patterns, and as checks.
type rightCall struct {
	args, match *doc.Node
	checks      []dataset.Check
}

func newRightCall() rightCall { return rightCall{args: doc.NewObject(), match: doc.NewObject()} }

func (c *rightCall) add(name string, value *doc.Node, check dataset.Check) {
	check.Arg = name
	c.args.Add(name, value)
	c.match.Add(name, doc.NewString(check.Pattern))
	c.checks = append(c.checks, check)
}

// argument is the detail as the ideal call gives it.
func argument(d detail.Detail) *doc.Node {
	return &doc.Node{Kind: doc.Literal, Text: d.JSON()}
}

func (t *toolbox) callOf(tool *source.Tool, args []source.Arg, ofResult []local, query string) rightCall {
	call := newRightCall()
	for _, arg := range args {
		name := t.key(arg.Name)
		if tool.Definition == nil {
			name = t.spellForAPI(name, arg.Name)
		}
		switch arg.Value {
		case source.AnyQuery:
			check := dataset.Check{Rule: dataset.MustCall, Reason: dataset.NotExposed, Pattern: anyQuery}
			call.add(name, doc.NewString(query), check)
		case "id":
			call.add(name, argument(t.id), t.idCheck)
		default:
			value := t.argumentValue(arg, ofResult)
			call.add(name, argument(value), t.check(dataset.MustCall, dataset.NotExposed, value))
		}
	}
	return call
}

func (t *toolbox) argumentValue(arg source.Arg, ofResult []local) detail.Detail {
	name := arg.Value
	if name == "" {
		return t.exactly(t.expandText(&t.templateScope, arg.Text, nil, nil))
	}
	if name == source.CustomerEmail {
		return t.email
	}
	if l, ok := findLocal(ofResult, name); ok && l.value != nil {
		return *l.value
	}
	return t.templateScope.values[name]
}

// define offers a tool to the agent, and returns its name.
func (t *toolbox) define(tool *source.Tool) string {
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
	name := t.apiName(&t.templateScope, tool.Name)
	t.offer(name, tool.Name, definitionOf(name, t.templateText(tool.Description), schema))
	return name
}

func definitionOf(name, description string, parameters *doc.Node) *doc.Node {
	function := doc.NewObject().
		Add("name", doc.NewString(name)).
		Add("description", doc.NewString(description)).
		Add("parameters", parameters)
	return doc.NewObject().Add("type", doc.NewString("function")).Add("function", function)
}

func (t *toolbox) offer(name string, written source.Text, definition *doc.Node) {
	if slices.Contains(t.names, name) {
		t.fail(written, "", "duplicate name %q: %s and %s together give two tools of that name; rename one",
			name, t.Family.Path, t.Template.Path)
	}
	t.names = append(t.names, name)
	t.definitions.Items = append(t.definitions.Items, definition)
}
