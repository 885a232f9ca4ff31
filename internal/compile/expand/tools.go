package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
)

// anyCall is the match that fits every call.
const anyCall = "{}"

// A toolbox collects a group's tools, and what each of them returns.
type toolbox struct {
	*builder
	definitions *jsontree.Node

	// names are those of the tools so far.
	names  []string
	script []dataset.ScriptEntry
	// readings are the answers of the tools that change nothing.
	readings []reading
	// marked are the strings of results that hold slots.
	marked []markedText
	// topFields are the paths of the outermost fields of those results.
	topFields []string

	idParam string
	idCheck dataset.Check

	// exposure asks for the calls that show the slots.
	exposure demand
	// action asks for the call that makes the family's change.
	action demand
	// actionTool is "" if the family has none.
	actionTool string
	// unrequested forbids each other tool that changes something.
	unrequested []dataset.Check
}

// A reading is a result that an agent gets if its call meets the checks.
type reading struct {
	tool   *source.Tool
	name   string
	checks []dataset.Check
	result result
}

// A toolContent is what a story puts into the tools' results.
type toolContent struct {
	locals []local
	// results has the placeholders of each search result, the claim's first.
	results [][]local
	// query is what the ideal answer searches for.
	query string
}

// newToolbox also defines {id_param} and {id_description}.
func (b *builder) newToolbox() *toolbox {
	t := &toolbox{builder: b, definitions: jsontree.NewArray()}
	id := b.Template.Actions.IDParam
	t.idParam = b.apiName(&b.templateScope, id.Name)
	b.templateScope.define("id_param", t.idParam)
	b.templateScope.define("id_description", b.templateText(id.Description))
	t.idCheck = b.check(dataset.MustCall, dataset.NotExposed, b.id)
	return t
}

// addAll adds the template's tools. The family's action goes before those
// that change things or hand over.
func (t *toolbox) addAll(shown toolContent) {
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

func (t *toolbox) add(tool *source.Tool, shown toolContent) {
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
		t.answer(tool, name, call, filled)

		marked := markedIn(name, "", filled.text)
		if filled.tree != nil {
			marked = markedInTree(name, filled.tree)
		}
		if len(marked) > 0 {
			t.expose(name, call, marked)
			t.topFields = append(t.topFields, topFieldsOf(filled.node())...)
		}
	}
	if len(tool.Args) > 0 {
		for _, answer := range tool.Also {
			call := t.callOf(tool, answer.Args, nil, shown.query)
			t.answer(tool, name, call, t.result(answer.Result))
		}
		t.reject(name, tool.Rejected)
	}
	if tool.Changes {
		check := dataset.Check{Rule: dataset.MustNotCall, Reason: dataset.UnrequestedChange, Tool: name}
		t.unrequested = append(t.unrequested, check)
	}
}

func (t *toolbox) answer(tool *source.Tool, name string, call rightCall, filled result) {
	t.script = append(t.script, dataset.ScriptEntry{Tool: name, Match: call.match.JSON(), Result: filled.String()})
	if !tool.Changes {
		t.readings = append(t.readings, reading{tool: tool, name: name, checks: call.checks, result: filled})
	}
}

// expose has the ideal answer make a call that shows slots. A call that shows
// only a label is not required: an agent that skips that lookup is judged by what it then does.
func (t *toolbox) expose(tool string, call rightCall, marked []markedText) {
	if t.showsNewSlot(marked) {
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
	t.marked = append(t.marked, marked...)
}

// showsNewSlot reports whether the texts hold a slot, other than a label, that nothing before them shows.
func (t *toolbox) showsNewSlot(marked []markedText) bool {
	return !t.inPrompt() && slices.ContainsFunc(slotNames, func(slot string) bool {
		return slot != dataset.SlotLabel && holdSlot(marked, slot) && !holdSlot(t.marked, slot)
	})
}

func holdSlot(marked []markedText, slot string) bool {
	m := markerOf(slot)
	markers := m.String() + m.inJSON().String()
	return slices.ContainsFunc(marked, func(p markedText) bool { return strings.ContainsAny(p.text, markers) })
}

func (t *toolbox) inPrompt() bool { return t.Template.Claim != nil && t.Template.Claim.InPrompt }

func (t *toolbox) reject(tool string, rejection *source.Skeleton) {
	entry := dataset.ScriptEntry{Tool: tool, Match: anyCall, Result: t.result(rejection).String(), Rejected: true}
	t.script = append(t.script, entry)
}
