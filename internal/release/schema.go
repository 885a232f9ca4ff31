package release

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
)

// checkLine checks that a line that we wrote can be read again.
func checkLine(c *dataset.Case, line []byte, thorough bool) error {
	if len(line) > textfile.MaxCaseBytes {
		return fmt.Errorf("case %s is larger than the limit of %s; shorten the texts of %s, %s or %s",
			c.ID, textfile.Size(textfile.MaxCaseBytes), c.Company, c.Family, c.Template)
	}
	if thorough {
		if err := validate(line, ownSchema()); err != nil {
			return fmt.Errorf("group %s: %w", c.Group, err)
		}
	}
	return nil
}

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
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(line))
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
