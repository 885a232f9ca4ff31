package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// A ToolDefinition is the function of a definition in OpenAI's format.
type ToolDefinition struct {
	Name, Description string
	// Parameters is the JSON Schema of the arguments, as it was written.
	Parameters json.RawMessage
}

// A Parameter is one argument that a tool takes.
type Parameter struct {
	Name, Description, Format string
	Enum                      []string
}

// ParseTools reads a JSON array of tool definitions. "" holds none.
func ParseTools(text string) ([]ToolDefinition, error) {
	var definitions []struct{ Function ToolDefinition }
	if err := json.Unmarshal([]byte(cmp.Or(text, "[]")), &definitions); err != nil {
		return nil, fmt.Errorf("the case's tools cannot be read: %w", err)
	}
	tools := make([]ToolDefinition, len(definitions))
	for i, definition := range definitions {
		tools[i] = definition.Function
	}
	return tools, nil
}

// Required returns the tool's required parameters, in order.
func (t ToolDefinition) Required() ([]Parameter, error) {
	if t.Parameters == nil {
		return nil, nil
	}
	var schema struct {
		Required   []string
		Properties map[string]Parameter
	}
	if err := json.Unmarshal(t.Parameters, &schema); err != nil {
		return nil, fmt.Errorf("the parameters of the tool %s cannot be read: %w", t.Name, err)
	}
	required := make([]Parameter, len(schema.Required))
	for i, name := range schema.Required {
		required[i] = schema.Properties[name]
		required[i].Name = name
	}
	return required, nil
}
