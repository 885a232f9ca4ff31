package release

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
)

var ownSchema = sync.OnceValue(func() *jsonschema.Schema {
	schema, err := compileSchema(dataset.Schema())
	if err != nil {
		panic("release: the embedded schema does not compile: " + err.Error())
	}
	return schema
})

func compileSchema(text []byte) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	// References can point outside the release, or make validation take exponential time.
	if holdsReference(document) {
		return nil, errors.New("it holds a $ref, and a release's schema is written out in full")
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default one reads local files
	const name = "hearsay:///" + dataset.SchemaFile
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}
	return compiler.Compile(name)
}

func holdsReference(document any) bool {
	switch node := document.(type) {
	case map[string]any:
		for key, child := range node {
			if key == "$ref" || key == "$dynamicRef" || key == "$recursiveRef" || holdsReference(child) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(node, holdsReference)
	}
	return false
}

func validate(line []byte, schemas ...*jsonschema.Schema) error {
	reader := treeReaders.Get().(*treeReader)
	defer treeReaders.Put(reader)
	document, err := reader.read(line)
	if err != nil {
		return fmt.Errorf("not JSON: %w", err)
	}
	for _, schema := range schemas {
		if err := schema.Validate(document); err != nil {
			_, causes, _ := strings.Cut(err.Error(), "\n")
			return fmt.Errorf("schema: the case does not fit it:\n%s", causes)
		}
	}
	return nil
}

const maxSchemaBytes = 64 << 10

// schemasFor returns our schema, since a release's own could allow anything,
// and the release's too if it differs.
func schemasFor(root *os.Root) ([]*jsonschema.Schema, error) {
	text, err := textfile.ReadFS(root.FS(), dataset.SchemaFile, maxSchemaBytes)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(text, dataset.Schema()) {
		return []*jsonschema.Schema{ownSchema()}, nil
	}
	theirs, err := compileSchema(text)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be used: %w", dataset.SchemaFile, err)
	}
	return []*jsonschema.Schema{ownSchema(), theirs}, nil
}
