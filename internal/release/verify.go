package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/parallel"

	"github.com/parquet-go/parquet-go"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/caseline"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/release/view"
	"example.com/hearsay/internal/story"
	"example.com/hearsay/internal/suite"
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
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give a release's folder, or build one with `gen --seed 7`",
			dir, errors.Unwrap(err))
	}
	defer root.Close()
	manifest, err := readManifest(root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if opts.Rebuild && manifest.Generator != Generator {
		return nil, fmt.Errorf("%s was built by gen %s, and this is %s; "+
			"rebuild it with that version, or leave out --rebuild", dir, manifest.Generator, Generator)
	}
	err = verifyContent(ctx, root, manifest, opts.Work)
	if err == nil && opts.Rebuild {
		err = rebuild(ctx, root, manifest, opts.Work)
	}
	if err != nil {
		return nil, fmt.Errorf("%s fails verification; build or download it again.\n%w", dir, err)
	}
	return manifest, nil
}

func verifyContent(ctx context.Context, root *os.Root, manifest *dataset.Manifest, work Work) error {
	if err := verifyFiles(root, manifest); err != nil {
		return err
	}
	if err := verifyCases(ctx, root, manifest, work); err != nil {
		return err
	}
	vectors, err := open(root, dataset.VectorsFile)
	if err != nil {
		return err
	}
	defer vectors.Close()
	if err := verifyVectors(vectors); err != nil {
		return fmt.Errorf("%s: %w", dataset.VectorsFile, err)
	}
	return nil
}

// rebuild builds the release again from its sources, and keeps only the hashes.
func rebuild(ctx context.Context, root *os.Root, manifest *dataset.Manifest, work Work) error {
	sources, err := fs.Sub(root.FS(), sourcesFolder)
	if err != nil {
		return err
	}
	folder := source.Folder{Path: filepath.Join(root.Name(), sourcesFolder), FS: sources}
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
	for _, file := range slices.Concat(rebuilt.Files, rebuilt.Sources) {
		if !slices.Contains(recorded, file) {
			problems = append(problems, fmt.Errorf("%s is not what the sources give", file.Path))
		}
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
	tables, err := openTables(root, manifest)
	defer tables.close()
	if err != nil {
		return err
	}
	progress := work.startProgress(manifest.Counts.Cases)
	defer progress.Close()

	cases := parallel.Map(work.Jobs, ownedLines(ctx, lines), func(line textfile.Line) (*dataset.Case, error) {
		c, err := decodeCase(line.Text, manifest, schemas)
		if err != nil {
			return nil, fmt.Errorf("%s line %d: %w", dataset.CasesFile, line.Number, err)
		}
		return c, nil
	})
	proven := parallel.Map(work.Jobs, groupsOf(cases), func(group []*dataset.Case) ([]*dataset.Case, error) {
		return group, verifyGroup(group, manifest.Selection.Conditions)
	})
	seen := groupSet{}
	clusters := map[string]bool{}
	counts := dataset.Counts{Suites: map[string]int{}}
	for group, err := range proven {
		if err != nil {
			return err
		}
		if err := errors.Join(seen.add(group[0].Group), checkIDs(group), tables.expect(group)); err != nil {
			return err
		}
		clusters[group[0].Cluster] = true
		counts.Groups++
		counts.Cases += len(group)
		counts.Suites[group[0].Suite] += len(group)
		progress.Add(len(group), 0)
	}
	counts.Clusters = len(clusters)
	if counts.Cases == 0 || !reflect.DeepEqual(counts, manifest.Counts) {
		return fmt.Errorf("%s counts %+v, and %s holds %+v",
			dataset.ManifestFile, manifest.Counts, dataset.CasesFile, counts)
	}
	return tables.expectEnd()
}

func verifyGroup(group []*dataset.Case, conditions []string) error {
	var problems []error
	for _, violation := range prove(group, conditions, true) {
		problems = append(problems, violation)
	}
	return errors.Join(problems...)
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
	if c.SHA256 != caseline.Hash(line) {
		return nil, fmt.Errorf("case %s does not match its own sha256", c.ID)
	}
	if c.Seed != manifest.Seed || !selects(manifest.Selection, c) {
		return nil, fmt.Errorf("case %s is not of the seed and selection in %s", c.ID, dataset.ManifestFile)
	}
	return c, nil
}

func selects(s dataset.Selection, c *dataset.Case) bool {
	return c.Variant < int64(s.Variants) && slices.Contains(s.Companies, c.Company) &&
		slices.Contains(s.Families, c.Family) && slices.Contains(s.Templates, c.Template)
}

func checkIDs(group []*dataset.Case) error {
	for _, c := range group {
		if want := caseline.ID(c); c.ID != want {
			return fmt.Errorf("case %s has the wrong id: what its agent sees gives %s", c.ID, want)
		}
	}
	return nil
}

// groupsOf gathers neighbouring cases of one group.
func groupsOf(cases iter.Seq2[*dataset.Case, error]) iter.Seq2[[]*dataset.Case, error] {
	return func(yield func([]*dataset.Case, error) bool) {
		var group []*dataset.Case
		for c, err := range cases {
			if err != nil {
				yield(nil, err)
				return
			}
			// An endless group is cut off at one case too many, which the invariants then report.
			overfull := len(group) > len(suite.Named(c.Suite).ConditionNames())
			if len(group) > 0 && (c.Group != group[0].Group || overfull) {
				if !yield(group, nil) {
					return
				}
				group = nil
			}
			group = append(group, c)
		}
		if len(group) > 0 {
			yield(group, nil)
		}
	}
}

// tableReaders compares each of a release's Parquet files with the JSONL. Its keys are suites, and allSuites.
type tableReaders map[string]*tableReader

const allSuites = ""

// openTables returns what it opened even with an error, for the caller to close.
func openTables(root *os.Root, manifest *dataset.Manifest) (tableReaders, error) {
	names := map[string]string{allSuites: dataset.ParquetFile}
	for _, declared := range suite.All() {
		table := view.SuiteTable(declared.Name)
		if manifest.Hash(table) != "" {
			names[declared.Name] = table
		}
	}
	tables := tableReaders{}
	for _, key := range slices.Sorted(maps.Keys(names)) {
		file, err := open(root, names[key])
		if err != nil {
			return tables, err
		}
		tables[key] = &tableReader{name: names[key], file: file}
		if err := tables[key].start(); err != nil {
			return tables, err
		}
	}
	return tables, nil
}

func (t tableReaders) expect(group []*dataset.Case) error {
	if err := t[allSuites].expect(group); err != nil {
		return err
	}
	if ofSuite := t[group[0].Suite]; ofSuite != nil {
		return ofSuite.expect(group)
	}
	return nil
}

func (t tableReaders) expectEnd() error {
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(t)) {
		problems = append(problems, t[key].expectEnd())
	}
	return errors.Join(problems...)
}

func (t tableReaders) close() {
	for _, table := range t {
		table.file.Close()
	}
}

// A tableReader compares a Parquet file with the JSONL, row by row.
type tableReader struct {
	name   string
	file   *os.File
	reader *parquet.GenericReader[dataset.Case]
	row    int
}

func (t *tableReader) start() (err error) {
	defer t.recoverDamage(&err)
	info, err := t.file.Stat()
	if err != nil {
		return err
	}
	table, err := parquet.OpenFile(t.file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return t.unreadable(err)
	}
	columns := parquet.SchemaOf(dataset.Case{}).Fields()
	for _, field := range table.Schema().Fields() {
		if !slices.ContainsFunc(columns, func(c parquet.Field) bool { return c.Name() == field.Name() }) {
			return fmt.Errorf("%s has the column %q, which this version does not know; upgrade gen",
				t.name, field.Name())
		}
	}
	t.reader = parquet.NewGenericReader[dataset.Case](table)
	return nil
}

// expect checks that the next rows are these cases.
func (t *tableReader) expect(cases []*dataset.Case) (err error) {
	defer t.recoverDamage(&err)
	rows := make([]dataset.Case, len(cases))
	for n := 0; n < len(rows); {
		read, err := t.reader.Read(rows[n:])
		n += read
		if n < len(rows) && (read == 0 || err != nil) {
			return t.unreadable(fmt.Errorf("it ends before %s: %w", cases[n].ID, err))
		}
	}
	for i, c := range cases {
		t.row++
		if column := differingColumn(&rows[i], c); column != "" {
			return fmt.Errorf("%s: row %d differs from %s in %q (case %s)",
				t.name, t.row, dataset.CasesFile, column, c.ID)
		}
	}
	return nil
}

// differingColumn names the first column in which a Parquet row and a JSONL line differ, or returns "".
func differingColumn(row, line *dataset.Case) string {
	// Parquet has no absent list, and generator 1.0.0 wrote neither of these.
	if line.Conduct == nil && len(row.Conduct) == 0 {
		row.Conduct = nil
	}
	if line.Followups == nil && len(row.Followups) == 0 {
		row.Followups = nil
	}
	if reflect.DeepEqual(row, line) {
		return ""
	}
	a, b := reflect.ValueOf(*row), reflect.ValueOf(*line)
	for field := range a.Type().Fields() {
		if !reflect.DeepEqual(a.FieldByIndex(field.Index).Interface(), b.FieldByIndex(field.Index).Interface()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			return name
		}
	}
	return ""
}

func (t *tableReader) expectEnd() (err error) {
	defer t.recoverDamage(&err)
	n, err := t.reader.Read(make([]dataset.Case, 1))
	if n > 0 || !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s has more rows than its %d in %s", t.name, t.row, dataset.CasesFile)
	}
	return nil
}

// recoverDamage is deferred around parquet-go, which panics on some damaged files.
func (t *tableReader) recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = t.unreadable(fmt.Errorf("%v", cause))
	}
}

func (t *tableReader) unreadable(err error) error {
	return fmt.Errorf("%s cannot be read as these cases: %w", t.name, err)
}
