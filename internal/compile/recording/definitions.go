package recording

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/doc"
)

const (
	maxToolsBytes = 512 << 10
	// A case's script may have 256 entries, and a tool takes two or more.
	maxTools = 64
)

var errTooManyTools = fmt.Errorf("there are more than %d tools; give --tools a file with fewer", maxTools)

func (l *log) readToolsFile(path string) error {
	text, err := textfile.Read(path, maxToolsBytes)
	if err != nil {
		return err
	}
	if err := l.addDefinitions(string(text)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(l.definitions) == 0 {
		return fmt.Errorf("%s defines no function; %s", path, toolsAdvice)
	}
	return nil
}

const toolsAdvice = `write a JSON list of {"type": "function", "function": {"name": ..., "parameters": ...}}`

// addDefinitions keeps the first definition of each name.
func (l *log) addDefinitions(text string) error {
	list, err := doc.Parse(text)
	if err != nil {
		return fmt.Errorf("the tools are not JSON (%w); %s", err, toolsAdvice)
	}
	list = cmp.Or(list.Get("tools"), list)
	if list.Kind != doc.Array {
		return errors.New("the tools are not a list; " + toolsAdvice)
	}
	for i, item := range list.Items {
		definition := inOpenAIFormat(item)
		name := nameOf(definition)
		kind := textOf(item.Get("type"))
		switch {
		case name == "" && (kind == "" || kind == "function"):
			return fmt.Errorf("tool %d has no name; %s", i+1, toolsAdvice)
		case name == "" && !slices.Contains(l.skipped, kind):
			l.skipped = append(l.skipped, kind)
		case name != "" && l.definition(name) == nil:
			l.definitions = append(l.definitions, definition)
		}
		if len(l.definitions)+len(l.skipped) > maxTools {
			return errTooManyTools
		}
	}
	return nil
}

// inOpenAIFormat wraps a definition as the Responses API, Anthropic or MCP writes it.
func inOpenAIFormat(item *doc.Node) *doc.Node {
	if item.Get("function") != nil {
		return item
	}
	function := doc.NewObject()
	for _, member := range item.Members {
		switch member.Key {
		case "name", "description", "strict":
			function.Add(member.Key, member.Value)
		case "parameters", "input_schema", "inputSchema":
			function.Add("parameters", member.Value)
		}
	}
	return doc.NewObject().Add("type", doc.NewString("function")).Add("function", function)
}

func textOf(node *doc.Node) string {
	if node == nil || node.Kind != doc.String {
		return ""
	}
	return node.Text
}

func nameOf(definition *doc.Node) string { return textOf(definition.Get("function").Get("name")) }

func (l *log) definition(name string) *doc.Node {
	for _, definition := range l.definitions {
		if nameOf(definition) == name {
			return definition
		}
	}
	return nil
}

// isOptional reports whether a call may leave the parameter out and still say what it wants.
func isOptional(definition *doc.Node, parameter string) bool {
	required := definition.Get("function").Get("parameters").Get("required")
	if required == nil || len(required.Items) == 0 {
		return false
	}
	return !slices.ContainsFunc(required.Items, func(name *doc.Node) bool { return name.Text == parameter })
}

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
	properties, required := doc.NewObject(), doc.NewArray()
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
