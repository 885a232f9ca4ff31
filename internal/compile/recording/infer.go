package recording

import (
	"strings"

	"example.com/hearsay/internal/jsontree"
)

// inferDefinitions defines tools by their calls, and returns their names. Beside given
// definitions it adds only the lookup: any other may be one that a model made up.
func (l *log) inferDefinitions(lookup string) ([]string, error) {
	hasGiven := len(l.definitions) > 0
	var names []string
	calls := map[string][]*call{}
	for c := range l.calls() {
		if l.definition(c.tool) != nil || hasGiven && c.tool != lookup {
			continue
		}
		if calls[c.tool] == nil {
			names = append(names, c.tool)
		}
		calls[c.tool] = append(calls[c.tool], c)
	}
	if len(l.definitions)+len(names) > maxTools {
		return nil, errTooManyTools
	}
	for _, name := range names {
		l.definitions = append(l.definitions, inferDefinition(name, calls[name]))
	}
	return names, nil
}

// inferDefinition requires the parameters that every call gives.
func inferDefinition(name string, calls []*call) *jsontree.Node {
	properties := jsontree.NewObject()
	required := jsontree.NewArray()
	given := map[string]int{}
	for _, c := range calls {
		for _, arg := range c.args.Members {
			if arg.Value.JSON() == "null" {
				continue
			}
			if given[arg.Key] == 0 {
				properties.Add(arg.Key, schemaOf(arg.Value))
			}
			given[arg.Key]++
		}
	}
	for _, property := range properties.Members {
		if given[property.Key] >= len(calls) {
			required.Items = append(required.Items, jsontree.NewString(property.Key))
		}
	}
	return inOpenAIFormat(jsontree.NewObject().
		Add("name", jsontree.NewString(name)).
		Add("description", jsontree.NewString(strings.Join(wordsOf(name), " "))).
		Add("parameters", typed("object").Add("properties", properties).Add("required", required)))
}

func typed(name string) *jsontree.Node {
	return jsontree.NewObject().Add("type", jsontree.NewString(name))
}

func schemaOf(value *jsontree.Node) *jsontree.Node {
	switch value.Kind {
	case jsontree.Number:
		return typed("number")
	case jsontree.Literal:
		return typed("boolean")
	case jsontree.Object:
		return typed("object")
	case jsontree.Array:
		if len(value.Items) == 0 {
			return typed("array").Add("items", typed("string"))
		}
		return typed("array").Add("items", schemaOf(value.Items[0]))
	}
	return typed("string")
}
