package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
)

// A ToolDefinition is the function of a definition in OpenAI's format.
type ToolDefinition struct {
	Name, Description string
	// Parameters is the JSON Schema of the arguments, as it was written.
	Parameters json.RawMessage
	// JSON is the definition in OpenAI's format, less what no model sees, such as headers. Only [ReadTools] sets it.
	JSON string `json:"-"`
}

// A Parameter is one argument that a tool takes.
type Parameter struct {
	Name, Description, Format string
	Enum                      []string
}

// ParseTools reads a JSON array of tool definitions. "" holds none.
func ParseTools(text string) ([]ToolDefinition, error) {
	type entry struct{ Function ToolDefinition }
	var definitions []entry
	if err := json.Unmarshal([]byte(cmp.Or(text, "[]")), &definitions); err != nil {
		return nil, fmt.Errorf("the case's tools cannot be read: %w", err)
	}
	return lists.Map(definitions, func(e entry) ToolDefinition { return e.Function }), nil
}

// Required returns the tool's required parameters, in order.
func (t ToolDefinition) Required() ([]Parameter, error) {
	var schema struct {
		Required   []string
		Properties map[string]Parameter
	}
	if err := json.Unmarshal(t.Parameters, &schema); err != nil && t.Parameters != nil {
		return nil, fmt.Errorf("the parameters of the tool %s cannot be read: %w", t.Name, err)
	}
	required := make([]Parameter, len(schema.Required))
	for i, name := range schema.Required {
		required[i] = schema.Properties[name]
		required[i].Name = name
	}
	return required, nil
}

// ReadTools reads a list of definitions as Chat Completions, Responses, Anthropic, Bedrock, Gemini or MCP
// write them, alone or under "tools". Others names what is no function, such as a provider's web search.
func ReadTools(data []byte) (tools []ToolDefinition, others []string, err error) {
	list, err := parseJSON(data)
	tools, others = readTools(list)
	return tools, others, err
}

func readTools(list gjson.Result) (tools []ToolDefinition, others []string) {
	if inner := objectOf(list).get("tools", "functiondeclarations"); inner.IsArray() {
		list = inner
	}
	for i, item := range list.Array() {
		entry := objectOf(item)
		if entry.get("functiondeclarations").IsArray() {
			declared, _ := readTools(item)
			tools = append(tools, declared...)
			continue
		}
		function := entry
		if nested := entry.get("function", "toolspec"); nested.IsObject() {
			function = objectOf(nested)
		}
		tool := ToolDefinition{Name: function.get("name").Str, Description: function.get("description").Str}
		if tool.Name == "" {
			others = append(others, cmp.Or(entry.get("type").Str, fmt.Sprintf("tool %d", i+1)))
			continue
		}
		tool.Parameters = schemaOf(function)
		tool.JSON = tool.inOpenAIFormat(function.get("strict"))
		tools = append(tools, tool)
	}
	return tools, others
}

var capitalType = regexp.MustCompile(`"type": ?"(OBJECT|ARRAY|STRING|NUMBER|INTEGER|BOOLEAN)"`)

// schemaOf undoes Bedrock's wrapper and Gemini's capitals.
func schemaOf(function object) json.RawMessage {
	schema := function.get("parameters", "inputschema", "parametersjsonschema")
	if wrapped := schema.Get("json"); wrapped.IsObject() {
		schema = wrapped
	}
	if !schema.IsObject() {
		return nil
	}
	return json.RawMessage(capitalType.ReplaceAllStringFunc(schema.Raw, strings.ToLower))
}

func (t ToolDefinition) inOpenAIFormat(strict gjson.Result) string {
	function := `"name":` + quoted(t.Name)
	if t.Description != "" {
		function += `,"description":` + quoted(t.Description)
	}
	if t.Parameters != nil {
		function += `,"parameters":` + string(t.Parameters)
	}
	if strict.Exists() {
		function += `,"strict":` + strict.Raw
	}
	return `{"type":"function","function":{` + function + `}}`
}
