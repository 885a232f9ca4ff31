package recording

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/jsontree"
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
	list, err := jsontree.Parse(text)
	if err != nil {
		return fmt.Errorf("the tools are not JSON (%w); %s", err, toolsAdvice)
	}
	list = cmp.Or(list.Get("tools"), list)
	if list.Kind != jsontree.Array {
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
func inOpenAIFormat(item *jsontree.Node) *jsontree.Node {
	if item.Get("function") != nil {
		return item
	}
	function := jsontree.NewObject()
	for _, member := range item.Members {
		switch member.Key {
		case "name", "description", "strict":
			function.Add(member.Key, member.Value)
		case "parameters", "input_schema", "inputSchema":
			function.Add("parameters", member.Value)
		}
	}
	return jsontree.NewObject().Add("type", jsontree.NewString("function")).Add("function", function)
}

func textOf(node *jsontree.Node) string {
	if node == nil || node.Kind != jsontree.String {
		return ""
	}
	return node.Text
}

func nameOf(definition *jsontree.Node) string { return textOf(definition.Get("function").Get("name")) }

func (l *log) definition(name string) *jsontree.Node {
	for _, definition := range l.definitions {
		if nameOf(definition) == name {
			return definition
		}
	}
	return nil
}
