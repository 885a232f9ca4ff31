package recording

import (
	"cmp"

	"example.com/hearsay/internal/jsontree"
)

// A field is a string or a number in a call's arguments or result.
type field struct {
	*jsontree.Node
	key string
	// owner names what the field belongs to: the key above it or, at the top, the tool.
	owner string
	// object is the one that holds it, or nil.
	object *jsontree.Node
}

// fieldsOf lists the fields of a tree, at any depth. It accepts nil.
func fieldsOf(tool string, tree *jsontree.Node) []field {
	var fields []field
	var visit func(f field)
	visit = func(f field) {
		for _, member := range f.Members {
			visit(field{Node: member.Value, key: member.Key, owner: cmp.Or(f.key, tool), object: f.Node})
		}
		for _, item := range f.Items {
			visit(field{Node: item, key: f.key, owner: f.owner})
		}
		if isStringOrNumber(f.Node) {
			fields = append(fields, f)
		}
	}
	if tree != nil {
		visit(field{Node: tree, owner: tool})
	}
	return fields
}

func isStringOrNumber(node *jsontree.Node) bool {
	return node.Kind == jsontree.String || node.Kind == jsontree.Number
}
