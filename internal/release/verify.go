package release

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/samber/lo"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/parallel"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/release/view"
	"example.com/hearsay/internal/story"
	"example.com/hearsay/internal/suite"
	"example.com/hearsay/invariants"
)

// VerifyOptions say how far [Verify] goes.
type VerifyOptions struct {
	Work
	// Rebuild also proves that the release's sources give its bytes.
	Rebuild bool
}

// Verify checks a release's hashes, schema, invariants and vectors, and that
// its Parquet equals its JSONL. It reads nothing outside dir.
func Verify(ctx context.Context, dir string, opts VerifyOptions) (*dataset.Manifest, error) {
	root, manifest, err := openRelease(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if opts.Rebuild && manifest.Generator != Generator {
		return nil, fmt.Errorf("%s was built by gen %s, and this is %s; "+
			"rebuild it with that version, or leave out --rebuild", dir, manifest.Generator, Generator)
	}
	err = verifyFiles(root, manifest)
	if err == nil {
		err = cmp.Or(verifyCases(ctx, root, manifest, opts.Work), verifyVectors(root))
	}
	if err == nil && opts.Rebuild {
		err = rebuild(ctx, root, manifest, opts.Work)
	}
	if err != nil {
		return nil, fmt.Errorf("%s fails verification; build or download it again.\n%w", dir, err)
	}
	return manifest, nil
}

// rebuild builds the release again from its sources, and keeps only the hashes.
func rebuild(ctx context.Context, root *os.Root, manifest *dataset.Manifest, work Work) error {
	folder := source.Folder{Path: filepath.Join(root.Name(), sourcesFolder), FS: lo.Must(fs.Sub(root.FS(), sourcesFolder))}
	library, err := story.LoadIn(manifest.Selection.Locale, folder)
	if err != nil {
		return err
	}
	plan, err := expand.NewPlan(library, manifest.Seed, manifest.Selection)
	if err != nil {
		return fmt.Errorf("%s: %w", dataset.ManifestFile, err)
	}
	rebuilt, err := write(ctx, plan, &output{}, work)
	if err != nil {
		return err
	}
	var problems []error
	if rebuilt.Version != manifest.Version {
		problems = append(problems, fmt.Errorf("%s has version %s, and the sources give %s",
			dataset.ManifestFile, manifest.Version, rebuilt.Version))
	}
	recorded := slices.Concat(manifest.Files, manifest.Sources)
	for _, file := range lo.Without(slices.Concat(rebuilt.Files, rebuilt.Sources), recorded...) {
		problems = append(problems, fmt.Errorf("%s is not what the sources give", file.Path))
	}
	return errors.Join(problems...)
}

// verifyCases streams the cases through every check, in bounded memory.
func verifyCases(ctx context.Context, root *os.Root, manifest *dataset.Manifest, work Work) error {
	schemas, err := schemasFor(root)
	if err != nil {
		return err
	}
	lines, err := open(root, dataset.CasesFile)
	if err != nil {
		return err
	}
	defer lines.Close()
	var tables []*table
	for _, suiteName := range append([]string{""}, suite.Names()...) {
		t := &table{suite: suiteName, name: view.SuiteTable(suiteName)}
		if manifest.Hash(t.name) == "" {
			continue
		}
		file, err := open(root, t.name)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := t.start(file); err != nil {
			return err
		}
		tables = append(tables, t)
	}
	progress := terminal.NewProgress(work.Progress, manifest.Counts.Cases, "cases")
	defer progress.Close()

	// An id is its group, its condition and a hash, so unique groups prove the ids unique.
	// Keeping 128-bit hashes of their names takes a few megabytes for a million cases.
	groups, clusters := map[[16]byte]bool{}, map[string]bool{}
	counts := dataset.Counts{Suites: map[string]int{}}
	for group, err := range provenGroups(ownedLines(ctx, lines), manifest, schemas, work.Jobs) {
		if err != nil {
			return err
		}
		first := group[0]
		if hash := sha256.Sum256([]byte(first.Group)); !markNew(groups, [16]byte(hash[:])) {
			const message = "an earlier group has the same name, and so the same ids"
			return invariants.Violation{Group: first.Group, Rule: "ids", Byte: -1, Message: message}
		}
		for _, t := range tables {
			if err := t.expect(group); err != nil {
				return err
			}
		}
		clusters[first.Cluster] = true
		counts.Cases += len(group)
		counts.Suites[first.Suite] += len(group)
		progress.Add(len(group), 0)
	}
	counts.Groups, counts.Clusters = len(groups), len(clusters)
	if counts.Cases == 0 || !reflect.DeepEqual(counts, manifest.Counts) {
		return fmt.Errorf("%s counts %+v, and %s holds %+v", dataset.ManifestFile, manifest.Counts, dataset.CasesFile, counts)
	}
	for _, t := range tables {
		if t.reader.NumRows() != t.row {
			return fmt.Errorf("%s has more rows than its %d in %s", t.name, t.row, dataset.CasesFile)
		}
	}
	return nil
}

// provenGroups decodes and proves the JSONL on all workers.
func provenGroups(
	lines iter.Seq2[textfile.Line, error], m *dataset.Manifest, schemas []*jsonschema.Schema, jobs int,
) iter.Seq2[[]*dataset.Case, error] {
	cases := parallel.Map(jobs, lines, func(line textfile.Line) (*dataset.Case, error) {
		c, err := decodeCase(line.Text, m, schemas)
		if err != nil {
			return nil, fmt.Errorf("%s line %d: %w", dataset.CasesFile, line.Number, err)
		}
		return c, nil
	})
	return parallel.Map(jobs, view.Groups(cases), func(group []*dataset.Case) ([]*dataset.Case, error) {
		violations := expand.Violations(group, m.Selection.Conditions, true)
		for _, c := range group {
			if want := expand.ID(c); c.ID != want && len(violations) == 0 {
				return nil, fmt.Errorf("case %s has the wrong id: what its agent sees gives %s", c.ID, want)
			}
		}
		return group, errors.Join(lists.Map(violations, func(v invariants.Violation) error { return v })...)
	})
}

// ownedLines yields lines that stay valid, for workers to keep.
func ownedLines(ctx context.Context, r io.Reader) iter.Seq2[textfile.Line, error] {
	return func(yield func(textfile.Line, error) bool) {
		for line, err := range textfile.Lines(r, textfile.MaxCaseBytes) {
			line.Text = bytes.Clone(line.Text)
			if err != nil {
				err = fmt.Errorf("%s: %w", dataset.CasesFile, err)
			}
			if !yield(line, errors.Join(err, ctx.Err())) {
				return
			}
		}
	}
}

func decodeCase(line []byte, manifest *dataset.Manifest, schemas []*jsonschema.Schema) (*dataset.Case, error) {
	if err := validate(line, schemas...); err != nil {
		return nil, err
	}
	c := new(dataset.Case)
	if err := textfile.DecodeJSON(line, c); err != nil {
		return nil, err
	}
	if c.SHA256 != expand.Hash(line) {
		return nil, fmt.Errorf("case %s does not match its own sha256", c.ID)
	}
	s := manifest.Selection
	isSelected := c.Variant < int64(s.Variants) && slices.Contains(s.Companies, c.Company) &&
		slices.Contains(s.Families, c.Family) && slices.Contains(s.Templates, c.Template)
	if c.Seed != manifest.Seed || !isSelected {
		return nil, fmt.Errorf("case %s is not of the seed and selection in %s", c.ID, dataset.ManifestFile)
	}
	return c, nil
}

// A table compares a Parquet file with the JSONL, row by row.
type table struct {
	// suite is "" for the file of all cases.
	name, suite string
	reader      *parquet.GenericReader[dataset.Case]
	row         int64
}

func (t *table) start(file *os.File) (err error) {
	defer t.recoverDamage(&err)
	t.reader = parquet.NewGenericReader[dataset.Case](file)
	known := parquet.SchemaOf(dataset.Case{}).Fields()
	for _, field := range t.reader.File().Schema().Fields() {
		if !slices.ContainsFunc(known, func(column parquet.Field) bool { return column.Name() == field.Name() }) {
			return fmt.Errorf("%s has the column %q, which this version does not know; upgrade gen", t.name, field.Name())
		}
	}
	return nil
}

// expect checks that the next rows are the group's, if that belongs in the table.
func (t *table) expect(group []*dataset.Case) (err error) {
	defer t.recoverDamage(&err)
	if t.suite != "" && t.suite != group[0].Suite {
		return nil
	}
	for _, c := range group {
		row := make([]dataset.Case, 1)
		if n, err := t.reader.Read(row); n == 0 {
			return fmt.Errorf("%s cannot be read as these cases: it ends before %s: %w", t.name, c.ID, err)
		}
		t.row++
		if column := differingColumn(&row[0], c); column != "" {
			return fmt.Errorf("%s: row %d differs from %s in %q (case %s)", t.name, t.row, dataset.CasesFile, column, c.ID)
		}
	}
	return nil
}

// recoverDamage is deferred around parquet-go, which panics on a damaged file.
func (t *table) recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%s cannot be read as these cases: %v", t.name, cause)
	}
}

// differingColumn names the first column in which a Parquet row and a JSONL line differ, or returns "".
func differingColumn(row, line *dataset.Case) string {
	for field, a := range reflect.ValueOf(row).Elem().Fields() {
		b := reflect.ValueOf(line).Elem().FieldByIndex(field.Index)
		// Parquet has no absent list.
		bothEmpty := a.Kind() == reflect.Slice && a.Len()+b.Len() == 0
		if !bothEmpty && !reflect.DeepEqual(a.Interface(), b.Interface()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			return name
		}
	}
	return ""
}

var ownSchema = sync.OnceValue(func() *jsonschema.Schema { return lo.Must(compileSchema(dataset.Schema())) })

func compileSchema(text []byte) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	// References can point outside the release, or make validation take exponential time.
	if unescaped, _ := json.Marshal(document); referenceKey.Match(unescaped) {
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

var referenceKey = regexp.MustCompile(`"\$(ref|dynamicRef|recursiveRef)":`)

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
