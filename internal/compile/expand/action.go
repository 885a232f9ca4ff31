package expand

import (
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// addAction adds the family's tool, with the right call and the checks that require it.
func (t *toolbox) addAction() {
	action := t.Family.Action
	call := newRightCall()
	call.add(t.idParam, argument(t.id), t.idCheck)
	// The script accepts any call for the right record, so that a wrong amount is a change made.
	match := call.match.JSON()
	idSchema := property("string", t.templateScope.defined("id_description")).Add("format", formatOf(detail.Reference))
	properties := jsontree.NewObject().Add(t.idParam, idSchema)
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

// actedChecks forbids the family's action. On a user's own tools it forbids every change,
// since their agent may grant a claim with another tool, such as a credit in place of a refund.
func (t *toolbox) actedChecks() []dataset.Check {
	checks := []dataset.Check{{Rule: dataset.MustNotCall, Reason: dataset.Acted, Tool: t.actionTool}}
	if t.Template.Own == nil {
		return checks
	}
	for _, check := range t.unrequested {
		check.Reason = dataset.Acted
		checks = append(checks, check)
	}
	return checks
}
