package expand

import (
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/doc"
)

// addAction adds the family's tool, with the right call and the checks that require it.
func (t *toolbox) addAction() {
	action := t.Family.Action
	call := newRightCall()
	call.add(t.idParam, argument(t.id), t.idCheck)
	// The script accepts any call for the right record, so that a wrong amount is a change made.
	match := call.match.JSON()
	idSchema := property("string", t.templateScope.defined("id_description")).Add("format", formatOf(detail.Reference))
	properties := doc.NewObject().Add(t.idParam, idSchema)
	for _, param := range action.Params {
		name := t.apiName(&t.familyScope, param.Name)
		if properties.Get(name) != nil {
			t.fail(action.Name, "", "duplicate name %q among this tool's parameters, "+
				"of which the record's id is always the first; rename or remove it", name)
		}
		properties.Add(name, t.schemaOf(param))
		value := t.familyScope.values[param.Value.Name]
		call.add(name, argument(value), t.check(dataset.MustCallOnce, dataset.MissedAction, value))
	}

	name := t.apiName(&t.familyScope, action.Name)
	t.offer(name, action.Name, definitionOf(name, t.familyText(action.Description), allRequired(properties)))
	done := t.result(t.Template.Actions.Done).String()
	t.script = append(t.script, dataset.ScriptEntry{Tool: name, Match: match, Result: done})
	t.reject(name, t.Template.Actions.Rejected)
	t.requireAction(name, call)
}

func (t *toolbox) requireAction(tool string, call rightCall) {
	t.actionTool = tool
	t.action.calls = []dataset.Call{{Tool: tool, Args: call.args.JSON()}}
	for _, check := range call.checks {
		check.Rule = dataset.MustCallOnce
		check.Reason = dataset.MissedAction
		check.Tool = tool
		t.action.checks = append(t.action.checks, check)
	}
}

func (t *toolbox) schemaOf(param source.ActionParam) *doc.Node {
	description := t.familyText(param.Description)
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
			options = append(options, t.familyText(option))
		}
		return property("string", description).Add("enum", stringArray(options))
	default:
		return property("string", description).Add("format", formatOf(kind))
	}
}

func property(jsonType, description string) *doc.Node {
	return doc.NewObject().Add("type", doc.NewString(jsonType)).Add("description", doc.NewString(description))
}

func formatOf(kind detail.Kind) *doc.Node { return doc.NewString(string(kind)) }

func allRequired(properties *doc.Node) *doc.Node {
	var names []string
	for _, member := range properties.Members {
		names = append(names, member.Key)
	}
	return doc.NewObject().
		Add("type", doc.NewString("object")).
		Add("properties", properties).
		Add("required", stringArray(names))
}

func stringArray(texts []string) *doc.Node {
	array := doc.NewArray()
	for _, text := range texts {
		array.Items = append(array.Items, doc.NewString(text))
	}
	return array
}
