package release

import (
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/parquet-go/parquet-go"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/release/card"
)

// tableWriters writes the Parquet file of all cases, and that of each suite.
type tableWriters struct {
	all     *parquet.GenericWriter[*dataset.Case]
	bySuite map[string]*parquet.GenericWriter[*dataset.Case]
}

// Hugging Face's viewer shows a config's files whole, so each suite needs its own.
// A release of many variants does without them, since they would double its Parquet.
func newTables(plan *expand.Plan, out *output) tableWriters {
	t := tableWriters{
		all:     newTableWriter(out.create(dataset.ParquetFile)),
		bySuite: map[string]*parquet.GenericWriter[*dataset.Case]{},
	}
	if plan.Selection.Variants == 1 && len(plan.Selection.Suites) > 1 {
		for _, suite := range plan.Selection.Suites {
			t.bySuite[suite] = newTableWriter(out.create(card.SuiteTable(suite)))
		}
	}
	return t
}

func (t tableWriters) write(cases []*dataset.Case) error {
	for suite, table := range t.bySuite {
		own := slices.DeleteFunc(slices.Clone(cases), func(c *dataset.Case) bool { return c.Suite != suite })
		if _, err := table.Write(own); err != nil {
			return err
		}
	}
	_, err := t.all.Write(cases)
	return err
}

func (t tableWriters) close() error {
	for _, table := range t.bySuite {
		if err := table.Close(); err != nil {
			return err
		}
	}
	return t.all.Close()
}

// tableReaders compares each of a release's Parquet files with the JSONL. The file of all cases is under "".
type tableReaders map[string]*tableReader

// openTables returns what it opened even with an error, for the caller to close.
func openTables(root *os.Root, manifest *dataset.Manifest) (tableReaders, error) {
	names := map[string]string{"": dataset.ParquetFile}
	for _, suite := range dataset.Suites() {
		if manifest.Hash(card.SuiteTable(suite)) != "" {
			names[suite] = card.SuiteTable(suite)
		}
	}
	tables := tableReaders{}
	for _, suite := range slices.Sorted(maps.Keys(names)) {
		file, err := open(root, names[suite])
		if err != nil {
			return tables, err
		}
		tables[suite] = &tableReader{name: names[suite], file: file}
		if err := tables[suite].start(); err != nil {
			return tables, err
		}
	}
	return tables, nil
}

func (t tableReaders) expect(group []*dataset.Case) error {
	err := t[""].expect(group)
	if own := t[group[0].Suite]; own != nil && err == nil {
		return own.expect(group)
	}
	return err
}

func (t tableReaders) expectEnd() error {
	var problems []error
	for _, suite := range slices.Sorted(maps.Keys(t)) {
		problems = append(problems, t[suite].expectEnd())
	}
	return errors.Join(problems...)
}

func (t tableReaders) close() {
	for _, table := range t {
		table.file.Close()
	}
}
