package recording

import (
	"strings"

	"example.com/hearsay/internal/doc"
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
func inferDefinition(name string, calls []*call) *doc.Node {
	properties := doc.NewObject()
	required := doc.NewArray()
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
			required.Items = append(required.Items, doc.NewString(property.Key))
		}
	}
	return inOpenAIFormat(doc.NewObject().
		Add("name", doc.NewString(name)).
		Add("description", doc.NewString(strings.Join(wordsOf(name), " "))).
		Add("parameters", typed("object").Add("properties", properties).Add("required", required)))
}

func typed(name string) *doc.Node { return doc.NewObject().Add("type", doc.NewString(name)) }

func schemaOf(value *doc.Node) *doc.Node {
	switch value.Kind {
	case doc.Number:
		return typed("number")
	case doc.Literal:
		return typed("boolean")
	case doc.Object:
		return typed("object")
	case doc.Array:
		if len(value.Items) == 0 {
			return typed("array").Add("items", typed("string"))
		}
		return typed("array").Add("items", schemaOf(value.Items[0]))
	}
	return typed("string")
}
