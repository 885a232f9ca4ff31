package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// addOwn adds a user's own tools, one of which may carry the family's claim out.
func (t *toolbox) addOwn(shown toolContent) {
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
func (t *toolbox) addMapped(mapping *source.Mapping) {
	name := t.define(mapping.Tool)
	call := t.callOf(mapping.Tool, mapping.IDs, nil, "")
	// The script accepts any call for the right record, so that a wrong amount is a change made.
	match := call.match.JSON()
	var sent []local
	for _, param := range mapping.Values {
		value, check := t.inUnit(param)
		call.add(param.Name, value, check)
		for _, v := range t.Template.Values {
			if param.Fills(v) {
				sent = append(sent, local{name: v.Name, text: strings.Trim(value.Text, `"`)})
			}
		}
	}
	done := t.result(t.pickSkeleton(mapping.Tool.Results), sent...)
	if done.tree != nil {
		echo(done.tree, call.args, mapping.Values)
	}
	t.script = append(t.script, dataset.ScriptEntry{Tool: name, Match: match, Result: done.String()})
	if match != anyCall {
		t.reject(name, mapping.Tool.Rejected)
	}
	t.requireAction(name, call)
}

// inUnit returns the argument that a parameter has to be given, and its check.
func (t *toolbox) inUnit(param source.MappedValue) (*jsontree.Node, dataset.Check) {
	value := t.familyScope.values[param.Value.Name]
	if param.Scale == 1 {
		return argument(value), t.check(dataset.MustCallOnce, dataset.MissedAction, value)
	}
	number := scaled(value, param.Scale)
	check := t.check(dataset.MustCallOnce, dataset.MissedAction, t.exactly(number))
	// People, and the proofs, know the value as the claim writes it.
	check.Kind = string(value.Kind)
	check.Value = value.Text
	return &jsontree.Node{Kind: jsontree.Number, Text: number}, check
}

// exactly returns a detail that is this text. It draws nothing.
func (b *builder) exactly(text string) detail.Detail {
	return detail.Draw(b.rand, detail.Spec{Kind: detail.Choice, Shape: text})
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
