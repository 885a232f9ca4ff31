package expand

import (
	"slices"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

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

func definitionOf(name, description string, parameters *jsontree.Node) *jsontree.Node {
	function := jsontree.NewObject().
		Add("name", jsontree.NewString(name)).
		Add("description", jsontree.NewString(description)).
		Add("parameters", parameters)
	return jsontree.NewObject().Add("type", jsontree.NewString("function")).Add("function", function)
}

func (t *toolbox) offer(name string, written source.Text, definition *jsontree.Node) {
	if slices.Contains(t.names, name) {
		t.fail(written, "", "duplicate name %q: %s and %s together give two tools of that name; rename one",
			name, t.Family.Path, t.Template.Path)
	}
	t.names = append(t.names, name)
	t.definitions.Items = append(t.definitions.Items, definition)
}

func (t *toolbox) schemaOf(param source.ActionParam) *jsontree.Node {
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

func property(jsonType, description string) *jsontree.Node {
	return jsontree.NewObject().Add("type", jsontree.NewString(jsonType)).Add("description", jsontree.NewString(description))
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
