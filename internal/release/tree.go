package release

import (
	"bytes"
	"encoding/json"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/hearsay/internal/base/fastjson"
)

// A treeReader decodes lines into the maps and slices that a schema validates. Most of a case's
// bytes are those of the case before it, so it keeps each field's tree until that field changes.
type treeReader map[string]decodedField

type decodedField struct {
	text json.RawMessage
	tree any
}

var treeReaders = sync.Pool{New: func() any { return new(treeReader) }}

// read returns a tree that later ones may share, so it must not be changed.
func (r *treeReader) read(line []byte) (any, error) {
	var texts map[string]json.RawMessage
	if fastjson.Unmarshal(line, &texts) != nil || texts == nil {
		return jsonschema.UnmarshalJSON(bytes.NewReader(line)) // it is no object, or no JSON
	}
	object := make(map[string]any, len(texts))
	fields := make(treeReader, len(texts))
	for name, text := range texts {
		field := (*r)[name]
		if !bytes.Equal(field.text, text) {
			tree, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
			if err != nil {
				return nil, err
			}
			field = decodedField{text: text, tree: tree}
		}
		fields[name] = field
		object[name] = field.tree
	}
	*r = fields
	return object, nil
}
