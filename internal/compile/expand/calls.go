package expand

import (
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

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
			call.add(name, jsontree.NewString(query), check)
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
