package release

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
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

// checkLine checks that a line that we wrote can be read again and, if thorough is set, that it fits the schema.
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

// A groupSet finds a group that occurs twice. An id is its group, its condition
// and a hash, so that proves the ids unique. It keeps 128-bit hashes, and so
// takes a few megabytes for a million cases.
type groupSet map[[2]uint64]bool

var groupSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func (s groupSet) add(group string) error {
	hash := [2]uint64{maphash.String(groupSeeds[0], group), maphash.String(groupSeeds[1], group)}
	if s[hash] {
		const message = "an earlier group has the same name, and so the same ids"
		return invariants.Violation{Group: group, Rule: "ids", Byte: -1, Message: message}
	}
	s[hash] = true
	return nil
}

// blame finds the cause of each broken rule, by building the group again with one wording
// left out at a time. If the rule is broken without each of them, it blames the likeliest file.
func blame(
	plan *expand.Plan, pair expand.Pairing, variant int, group *expand.Group, violations []invariants.Violation,
) tomlfile.Problems {
	// without holds what is still broken when a wording is left out.
	without := map[*tomlfile.Value][]invariants.Violation{}
	for _, wording := range group.Wordings {
		without[wording] = violations
		if blanked, err := plan.Variant(pair, variant, wording); err == nil {
			without[wording] = slices.Concat(
				invariants.CheckGroup(blanked.Cases, plan.Selection.Conditions),
				invariants.CheckAnswers(blanked.Cases))
		}
	}
	var problems tomlfile.Problems
	blamed := map[string]bool{}
	for _, v := range violations {
		if blamed[v.Rule] {
			continue
		}
		blamed[v.Rule] = true
		if cause := likeliestWording(v.Rule, group.Wordings, without); cause != nil {
			problems = append(problems, cause.Problem("", "this wording breaks an invariant; reword it. "+v.Error()))
			continue
		}
		message := fmt.Sprintf("%s, %s and %s together break an invariant. %v",
			pair.Company.Path, pair.Family.Path, pair.Template.Path, v)
		problems = append(problems, likeliestFile(pair).Problem("", message))
	}
	return problems
}

// likeliestWording returns nil if no wording mends the rule. Leaving one out
// can break other rules, and the likeliest cause breaks the fewest.
func likeliestWording(
	rule string, wordings []*tomlfile.Value, without map[*tomlfile.Value][]invariants.Violation,
) *tomlfile.Value {
	isOfRule := func(v invariants.Violation) bool { return v.Rule == rule }
	var cause *tomlfile.Value
	for _, wording := range wordings {
		stillBroken := slices.ContainsFunc(without[wording], isOfRule)
		if !stillBroken && (cause == nil || len(without[wording]) < len(without[cause])) {
			cause = wording
		}
	}
	return cause
}

// likeliestFile prefers a user's file, since the built-in ones are known to work together.
func likeliestFile(pair expand.Pairing) *source.File {
	for _, file := range []*source.File{pair.Template.File, pair.Family.File, pair.Company.File} {
		if file.Custom {
			return file
		}
	}
	return pair.Family.File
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
	var document any
	if err := textfile.DecodeJSON(line, &document); err != nil {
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
