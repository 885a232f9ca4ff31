package release

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/release/card"
	"example.com/hearsay/internal/suite"
)

// tableReaders compares each of a release's Parquet files with the JSONL. Its keys are suites, and allSuites.
type tableReaders map[string]*tableReader

const allSuites = ""

// openTables returns what it opened even with an error, for the caller to close.
func openTables(root *os.Root, manifest *dataset.Manifest) (tableReaders, error) {
	names := map[string]string{allSuites: dataset.ParquetFile}
	for _, declared := range suite.All() {
		table := card.SuiteTable(declared.Name)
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
