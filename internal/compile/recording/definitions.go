package recording

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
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

// A tool is one [tools.NAME].
type tool struct {
	Name       string
	Definition *jsontree.Node
	// copies are the different definitions that it was given. It has none if its calls gave the definition.
	copies []string

	IsLookup, Changes bool
	// IsRecorded is false if no call of the tool succeeded. Answers may then be empty.
	IsRecorded bool
	Answers    []answer
	Rejected   string
}

// tool returns nil for a name that has no definition.
func (l *log) tool(name string) *tool {
	return lists.Find(l.Tools, func(t *tool) bool { return t.Name == name })
}

// schema returns a member of the parameters' schema, which is empty if there is none. It accepts a nil tool.
func (t *tool) schema(key string) *jsontree.Node {
	return cmp.Or(cmp.Or(t, &tool{}).Definition.Get("function").Get("parameters").Get(key), &jsontree.Node{})
}

func (t *tool) parameters() []string {
	return lists.Map(t.schema("properties").Members, func(m jsontree.Member) string { return m.Key })
}

// isOptional reports whether a call may leave the parameter out and still say what it wants.
func (t *tool) isOptional(parameter string) bool {
	required := lists.Map(t.schema("required").Items, textOf)
	return len(required) > 0 && !slices.Contains(required, parameter)
}

func (l *log) readToolsFile(path string) error {
	text, err := textfile.Read(path, maxToolsBytes)
	if err != nil {
		return err
	}
	tools, others, err := chat.ReadTools(text)
	if err := cmp.Or(err, l.addTools(tools, others)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(tools) == 0 {
		return fmt.Errorf(`%s defines no function; write a JSON list of {"name": ..., "parameters": ...}`, path)
	}
	return nil
}

// addTools keeps the first definition of each name.
func (l *log) addTools(tools []chat.ToolDefinition, others []string) error {
	l.otherTools = slices.Sorted(slices.Values(lo.Union(l.otherTools, others)))
	for _, given := range tools {
		definition, err := jsontree.Parse(given.JSON)
		if err != nil {
			return err
		}
		if t := l.tool(given.Name); t == nil {
			written := definition.JSON()
			l.Tools = append(l.Tools, &tool{Name: given.Name, Definition: inlined(definition), copies: []string{written}})
		} else if len(t.copies) < enoughCopies && !slices.Contains(t.copies, definition.JSON()) {
			t.copies = append(t.copies, definition.JSON())
		}
		if len(l.Tools) > maxTools {
			return errTooManyTools
		}
	}
	return nil
}

var errTooManyTools = fmt.Errorf("there are more than %d tools; give --tools a file with fewer", maxTools)

// inlined follows a schema's own $ref, since all that reads a case looks for "properties" at its top.
func inlined(definition *jsontree.Node) *jsontree.Node {
	schema := definition.Get("function").Get("parameters")
	target := schema
	for step := range strings.SplitSeq(strings.TrimPrefix(textOf(schema.Get("$ref")), "#/"), "/") {
		target = target.Get(step)
	}
	if target != nil && schema.Get("properties") == nil {
		own := lists.Filter(schema.Members, func(m jsontree.Member) bool { return m.Key != "$ref" && target.Get(m.Key) == nil })
		schema.Members = slices.Concat(target.Members, own)
	}
	return treeOf(definition.JSON()) // in which no node stands twice
}

func textOf(node *jsontree.Node) string { return cmp.Or(node, &jsontree.Node{}).Text }

// schemaTest returns the test that a value in this argument's place has to pass, or nil if there is none.
// It has every constraint that the argument met, whichever parameter that belongs to: one too many does no harm.
func (r *redrawer) schemaTest(text string) func(string) bool {
	patterns := lists.Filter(r.patterns, func(p *regexp.Regexp) bool { return p.MatchString(text) })
	isNearLimit := slices.ContainsFunc(r.lengths, func(most int) bool {
		return len(text) <= most && most < len(text)+shortestID
	})
	if !r.passed[text] || len(patterns) == 0 && !isNearLimit {
		return nil
	}
	return func(other string) bool {
		return lo.EveryBy(patterns, func(p *regexp.Regexp) bool { return p.MatchString(other) })
	}
}

// inferTools defines tools by their calls. Beside given definitions it adds only the lookup:
// any other may be one that a model made up.
func (l *log) inferTools(lookup string) error {
	hasGiven := len(l.Tools) > 0
	for _, calls := range lo.PartitionBy(l.calls, func(c *call) string { return c.tool }) {
		if name := calls[0].tool; l.tool(name) == nil && (!hasGiven || name == lookup) {
			l.Tools = append(l.Tools, &tool{Name: name, Definition: inferDefinition(name, calls)})
		}
		if len(l.Tools) > maxTools {
			return errTooManyTools
		}
	}
	return nil
}

// inferDefinition requires the parameters that every call gives.
func inferDefinition(name string, calls []*call) *jsontree.Node {
	properties, required := jsontree.NewObject(), jsontree.NewArray()
	isGiven := func(value *jsontree.Node) bool { return value != nil && value.JSON() != "null" }
	for _, arg := range lists.FlatMap(calls, func(c *call) []jsontree.Member { return c.args.Members }) {
		isName := fieldName().MatchString(arg.Key) && !strings.Contains(arg.Key, " ")
		if isName && isGiven(arg.Value) && properties.Get(arg.Key) == nil {
			properties.Add(arg.Key, schemaOf(arg.Value))
			if lo.EveryBy(calls, func(c *call) bool { return isGiven(c.args.Get(arg.Key)) }) {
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
