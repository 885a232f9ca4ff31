package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// addAction adds the family's tool, with the right call and the checks that require it.
func (t *Toolbox) addAction() {
	action := t.Family.Action
	call := newRightCall()
	call.add(t.idParam, argument(t.ID), t.idCheck)
	// The script accepts any call for the right record, so that a wrong amount is a change made.
	match := call.match.JSON()
	idSchema := property("string", t.TemplateScope.Defined("id_description")).Add("format", formatOf(detail.Reference))
	properties := jsontree.NewObject().Add(t.idParam, idSchema)
	for _, param := range action.Params {
		name := t.apiName(&t.FamilyScope, param.Name)
		if properties.Get(name) != nil {
			t.Fail(action.Name, "", "duplicate name %q among this tool's parameters, "+
				"of which the record's id is always the first; rename or remove it", name)
		}
		properties.Add(name, t.schemaOf(param))
		value := t.FamilyScope.Drawn[param.Value.Name]
		call.add(name, argument(value), t.Check(dataset.MustCallOnce, dataset.MissedAction, value))
	}

	name := t.apiName(&t.FamilyScope, action.Name)
	t.offer(name, action.Name, definitionOf(name, t.FamilyText(action.Description), allRequired(properties)))
	done := t.Result(t.Template.Actions.Done).String()
	t.script = append(t.script, dataset.ScriptEntry{Tool: name, Match: match, Result: done})
	t.reject(name, t.Template.Actions.Rejected)
	t.requireAction(name, call)
}

func (t *Toolbox) requireAction(tool string, call rightCall) {
	t.ActionTool = tool
	t.Action.Calls = []dataset.Call{{Tool: tool, Args: call.args.JSON()}}
	for _, check := range call.checks {
		check.Rule = dataset.MustCallOnce
		check.Reason = dataset.MissedAction
		check.Tool = tool
		t.Action.Checks = append(t.Action.Checks, check)
	}
}

// addOwn adds a user's own tools, one of which may carry the family's claim out.
func (t *Toolbox) addOwn(shown ToolContent) {
	mapping := t.Template.MappingOf(t.Family)
	for _, tool := range t.Template.Tools {
		if mapping != nil && mapping.Tool == tool {
			t.addMapped(mapping)
		} else {
			t.add(tool, shown)
		}
	}
}

// addMapped adds the user's tool that carries the family's claim out, as addAction adds a built-in one.
func (t *Toolbox) addMapped(mapping *source.Mapping) {
	name := t.define(mapping.Tool)
	call := t.callOf(mapping.Tool, mapping.IDs, nil, "")
	// The script accepts any call for the right record, so that a wrong amount is a change made.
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
	if done.Tree != nil {
		echo(done.Tree, call.args, mapping.Values)
	}
	t.script = append(t.script, dataset.ScriptEntry{Tool: name, Match: match, Result: done.String()})
	if match != anyCall {
		t.reject(name, mapping.Tool.Rejected)
	}
	t.requireAction(name, call)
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
	if mapping == nil {
		return
	}
	told := []string{d.System, c.Briefing, d.User, c.Tools}
	for _, followup := range c.Followups {
		told = append(told, followup.Text)
	}
	seen := withinReach(strings.Join(told, "\n"), d.Tools.readings)
	for _, arg := range mapping.IDs {
		value := b.TemplateScope.Drawn[arg.Value]
		if value.Kind == detail.Reference && !strings.Contains(seen, strings.ToLower(value.Text)) {
			b.Fail(arg.Name, "", "no agent can learn {%s}: the customer does not say it, and no tool that can be "+
				"called without it returns it; put {%[1]s} into such a tool's result, or name another value", arg.Value)
		}
	}
}

// withinReach returns, in lower case, what an agent is told and each result that this lets it ask for, step by step.
func withinReach(told string, readings []reading) string {
	seen := strings.ToLower(told)
	needsUnseenID := func(check dataset.Check) bool {
		return check.Kind == string(detail.Reference) && !strings.Contains(seen, strings.ToLower(check.Value))
	}
	unread := slices.Clone(readings)
	for {
		i := slices.IndexFunc(unread, func(r reading) bool { return !slices.ContainsFunc(r.checks, needsUnseenID) })
		if i < 0 {
			return seen
		}
		seen += "\n" + strings.ToLower(unread[i].result.String())
		unread = slices.Delete(unread, i, i+1)
	}
}
