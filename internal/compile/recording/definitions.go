package recording

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

const (
	maxToolsBytes = 512 << 10
	// A case's script may have 256 entries, and a tool takes two or more.
	maxTools = 64
	// So many copies of a prompt or a definition show what in it varies with the customer.
	enoughCopies = 50
)

var errTooManyTools = fmt.Errorf("there are more than %d tools; give --tools a file with fewer", maxTools)

func (l *log) readToolsFile(path string) error {
	text, err := textfile.Read(path, maxToolsBytes)
	if err != nil {
		return err
	}
	tools, others, err := chat.ReadTools(text)
	if err := cmp.Or(err, l.addDefinitions(tools, others)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(tools) == 0 {
		return fmt.Errorf(`%s defines no function; write a JSON list of {"name": ..., "parameters": ...}`, path)
	}
	return nil
}

// addDefinitions keeps the first definition of each name.
func (l *log) addDefinitions(tools []chat.ToolDefinition, others []string) error {
	for _, tool := range tools {
		definition, err := jsontree.Parse(tool.JSON)
		if err != nil {
			return err
		}
		if copies := l.copies[tool.Name]; len(copies) < enoughCopies && !slices.Contains(copies, definition.JSON()) {
			l.copies[tool.Name] = append(copies, definition.JSON())
		}
		if l.definition(tool.Name) != nil {
			continue
		}
		inlineReference(parametersOf(definition))
		if l.definitions = append(l.definitions, treeOf(definition.JSON())); len(l.definitions) > maxTools {
			return errTooManyTools
		}
	}
	l.otherTools = slices.Compact(slices.Sorted(slices.Values(append(l.otherTools, others...))))
	return nil
}

// inlineReference follows a schema's own $ref, since all that reads a case looks for "properties" at its top.
func inlineReference(schema *jsontree.Node) {
	target := schema
	for step := range strings.SplitSeq(strings.TrimPrefix(textOf(schema.Get("$ref")), "#/"), "/") {
		target = target.Get(step)
	}
	if target != nil && schema.Get("properties") == nil {
		own := filter(schema.Members, func(m jsontree.Member) bool { return m.Key != "$ref" && target.Get(m.Key) == nil })
		schema.Members = slices.Concat(target.Members, own)
	}
}

func textOf(node *jsontree.Node) string { return cmp.Or(node, &jsontree.Node{}).Text }

func nameOf(definition *jsontree.Node) string { return textOf(definition.Get("function").Get("name")) }

func parametersOf(definition *jsontree.Node) *jsontree.Node {
	return definition.Get("function").Get("parameters")
}

func (l *log) definition(name string) *jsontree.Node {
	for _, definition := range l.definitions {
		if nameOf(definition) == name {
			return definition
		}
	}
	return nil
}

func (l *log) parameterNames(tool string) (names []string) {
	for _, property := range cmp.Or(parametersOf(l.definition(tool)).Get("properties"), &jsontree.Node{}).Members {
		names = append(names, property.Key)
	}
	return names
}

// isOptional reports whether a call may leave the parameter out and still say what it wants.
func (l *log) isOptional(tool, parameter string) bool {
	required := parametersOf(l.definition(tool)).Get("required")
	return required != nil && len(required.Items) > 0 &&
		!slices.ContainsFunc(required.Items, func(name *jsontree.Node) bool { return name.Text == parameter })
}

// schemaTest returns the test that a value in this argument's place has to pass, or nil if there is none.
// It has every constraint that the argument met, whichever parameter that belongs to: one too many does no harm.
func (r *redrawer) schemaTest(text string) func(string) bool {
	patterns := filter(r.patterns, func(p *regexp.Regexp) bool { return p.MatchString(text) })
	isNearLimit := slices.ContainsFunc(r.lengths, func(most int) bool {
		return len(text) <= most && most < len(text)+shortestID
	})
	if !r.passed[text] || len(patterns) == 0 && !isNearLimit {
		return nil
	}
	return func(other string) bool {
		return every(patterns, func(p *regexp.Regexp) bool { return p.MatchString(other) })
	}
}

// inferDefinitions defines tools by their calls, and returns their names. Beside given
// definitions it adds only the lookup: any other may be one that a model made up.
func (l *log) inferDefinitions(lookup string) (names []string, err error) {
	hasGiven := len(l.definitions) > 0
	for _, c := range l.calls {
		if l.definition(c.tool) != nil || hasGiven && c.tool != lookup {
			continue
		}
		if len(l.definitions) == maxTools {
			return nil, errTooManyTools
		}
		calls := filter(l.calls, func(other *call) bool { return other.tool == c.tool })
		names, l.definitions = append(names, c.tool), append(l.definitions, inferDefinition(c.tool, calls))
	}
	return names, nil
}

// inferDefinition requires the parameters that every call gives.
func inferDefinition(name string, calls []*call) *jsontree.Node {
	properties, required := jsontree.NewObject(), jsontree.NewArray()
	for _, c := range calls {
		for _, arg := range c.args.Members {
			isName := fieldName().MatchString(arg.Key) && !strings.Contains(arg.Key, " ")
			if !isName || arg.Value.JSON() == "null" || properties.Get(arg.Key) != nil {
				continue
			}
			properties.Add(arg.Key, schemaOf(arg.Value))
			if every(calls, func(c *call) bool { return c.args.Get(arg.Key) != nil && c.args.Get(arg.Key).JSON() != "null" }) {
				required.Items = append(required.Items, jsontree.NewString(arg.Key))
			}
		}
	}
	return typed("function").Add("function", jsontree.NewObject().
		Add("name", jsontree.NewString(name)).
		Add("description", jsontree.NewString(strings.Join(wordsOf(name), " "))).
		Add("parameters", typed("object").Add("properties", properties).Add("required", required)))
}

func typed(name string) *jsontree.Node {
	return jsontree.NewObject().Add("type", jsontree.NewString(name))
}

func schemaOf(value *jsontree.Node) *jsontree.Node {
	if value.Kind == jsontree.Array {
		return typed("array").Add("items", schemaOf(append(value.Items, jsontree.NewString(""))[0]))
	}
	names := map[jsontree.Kind]string{jsontree.Number: "number", jsontree.Literal: "boolean", jsontree.Object: "object"}
	return typed(cmp.Or(names[value.Kind], "string"))
}
