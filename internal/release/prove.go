package release

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/textfile"
	"example.com/hearsay/invariants"
)

// prove checks a group's invariants: the byte comparisons always, and the
// answer keys too if thorough is set.
func prove(cases []*dataset.Case, conditions []string, thorough bool) []invariants.Violation {
	violations := invariants.CheckGroup(cases, conditions)
	if thorough && len(violations) == 0 {
		return invariants.CheckAnswers(cases)
	}
	return violations
}

// checkLine checks that a line that we wrote can be read again.
func checkLine(c *dataset.Case, line []byte, thorough bool) error {
	if len(line) > textfile.MaxCaseBytes {
		return fmt.Errorf("case %s is larger than the limit of %s; shorten the texts of %s, %s or %s", c.ID, textfile.Size(textfile.MaxCaseBytes), c.Company, c.Family, c.Template)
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
		for _, child := range node {
			if holdsReference(child) {
				return true
			}
		}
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

// An idSet finds an id that occurs twice. It keeps 128-bit hashes, so that a
// million ids take a few dozen megabytes.
type idSet map[[2]uint64]struct{}

var idSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func (s idSet) add(cases []*dataset.Case) error {
	for _, c := range cases {
		key := [2]uint64{maphash.String(idSeeds[0], c.ID), maphash.String(idSeeds[1], c.ID)}
		if _, seen := s[key]; seen {
			return invariants.Violation{Group: c.Group, Case: c.ID, Rule: "ids", Byte: -1, Message: "an earlier case has the same id"}
		}
		s[key] = struct{}{}
	}
	return nil
}
