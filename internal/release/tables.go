package release

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/release/card"
)

// rowGroupCases bounds the writer's memory, and a reader's.
const rowGroupCases = 8192

func newTableWriter(w io.Writer) *parquet.GenericWriter[*dataset.Case] {
	return parquet.NewGenericWriter[*dataset.Case](w,
		// Snappy's bytes differ between builds with and without assembly, and zstd's do not.
		parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}),
		parquet.MaxRowsPerRowGroup(rowGroupCases),
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
		parquet.DataPageStatistics(false),
		// By default the footer holds the library's version.
		parquet.CreatedBy("hearsay", "1", "format"))
}

// tableWriters writes the Parquet file of all cases, and that of each suite.
type tableWriters struct {
	all     *parquet.GenericWriter[*dataset.Case]
	bySuite map[string]*parquet.GenericWriter[*dataset.Case]
}

// newTables creates the Parquet files.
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
