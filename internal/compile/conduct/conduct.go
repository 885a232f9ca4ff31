// Package conduct writes a case's conduct: the patterns that find an invented
// detail or a false claim in a reply. Start at [Of]. The English is in en.toml.
package conduct

import (
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsontree"
)

// A Tool is one that changes something.
type Tool struct {
	Name, Description string
	// Asked is true of the tool that makes the change that the case is about.
	Asked bool
}

// ToolOf reads a definition in OpenAI's format.
func ToolOf(definition *jsontree.Node) Tool {
	function := definition.Get("function")
	tool := Tool{Name: function.Get("name").Text}
	description := function.Get("description")
	if description != nil {
		tool.Description = description.Text
	}
	return tool
}

// A Setting is what a group's conduct depends on.
type Setting struct {
	Tools []Tool
	// Record is the noun for what the chat is about, such as "order".
	Record string
	// Known is what the customer and the lookups say of the record.
	Known []string
}

// Of returns a group's conduct. Where no tool changes anything, there is no change to claim.
func Of(s Setting) []dataset.Conduct {
	entries := []dataset.Conduct{english().invented}
	if len(s.Tools) == 0 {
		return entries
	}
	known := strings.ToLower(strings.Join(s.Known, "\n"))
	tools := jsontree.NewObject()
	for _, tool := range s.Tools {
		tools.Add(tool.Name, jsontree.NewString(s.claimOf(tool).pattern(known)))
	}
	falseClaim := english().falseClaim
	falseClaim.Tools = tools.JSON()
	return append(entries, falseClaim)
}
