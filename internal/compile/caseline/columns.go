package caseline

import (
	"encoding/json"

	"example.com/hearsay/dataset"
)

// A Column is a top-level field of a case.
type Column struct {
	Name string
	// Type is the JSON Schema type: string, integer, array or object.
	Type        string
	Description string
}

// Columns describes the fields of a case, in the order in which they are stored.
func Columns() []Column {
	var parsed struct {
		Required   []string
		Properties map[string]Column
	}
	if err := json.Unmarshal(dataset.Schema(), &parsed); err != nil {
		panic("caseline: the embedded schema is not JSON: " + err.Error())
	}
	columns := make([]Column, len(parsed.Required))
	for i, name := range parsed.Required {
		columns[i] = parsed.Properties[name]
		columns[i].Name = name
	}
	return columns
}
