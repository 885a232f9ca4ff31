package card

import (
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsontree"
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
	schema, err := jsontree.Parse(string(dataset.Schema()))
	if err != nil {
		panic("card: the embedded schema is not JSON: " + err.Error())
	}
	var columns []Column
	for _, property := range schema.Get("properties").Members {
		columns = append(columns, Column{
			Name:        property.Key,
			Type:        property.Value.Get("type").Text,
			Description: property.Value.Get("description").Text,
		})
	}
	return columns
}
