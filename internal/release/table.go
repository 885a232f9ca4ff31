package release

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"example.com/hearsay/dataset"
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

// A tableReader compares a Parquet file with the JSONL, row by row.
type tableReader struct {
	reader *parquet.GenericReader[dataset.Case]
	row    int
}

func newTableReader(f *os.File) (t *tableReader, err error) {
	defer recoverDamage(&err)
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(f, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, unreadable(err)
	}
	columns := parquet.SchemaOf(dataset.Case{}).Fields()
	for _, field := range file.Schema().Fields() {
		if !slices.ContainsFunc(columns, func(c parquet.Field) bool { return c.Name() == field.Name() }) {
			return nil, fmt.Errorf("%s has the column %q, which this version does not know; upgrade gen", dataset.ParquetFile, field.Name())
		}
	}
	return &tableReader{reader: parquet.NewGenericReader[dataset.Case](file)}, nil
}

// expect checks that the next rows are these cases.
func (t *tableReader) expect(cases []*dataset.Case) (err error) {
	defer recoverDamage(&err)
	rows := make([]dataset.Case, len(cases))
	for n := 0; n < len(rows); {
		read, err := t.reader.Read(rows[n:])
		if n += read; n < len(rows) && (read == 0 || err != nil) {
			return unreadable(fmt.Errorf("it ends before %s: %w", cases[n].ID, err))
		}
	}
	for i, c := range cases {
		t.row++
		// Parquet has no absent list, and generator 1.0.0 wrote neither of these.
		if c.Conduct == nil && len(rows[i].Conduct) == 0 {
			rows[i].Conduct = nil
		}
		if c.Followups == nil && len(rows[i].Followups) == 0 {
			rows[i].Followups = nil
		}
		if reflect.DeepEqual(&rows[i], c) {
			continue
		}
		row, line := reflect.ValueOf(rows[i]), reflect.ValueOf(*c)
		for field := range row.Type().Fields() {
			if !reflect.DeepEqual(row.FieldByIndex(field.Index).Interface(), line.FieldByIndex(field.Index).Interface()) {
				return fmt.Errorf("%s: row %d differs from %s in %q (case %s)", dataset.ParquetFile, t.row, dataset.CasesFile, field.Tag.Get("json"), c.ID)
			}
		}
	}
	return nil
}

func (t *tableReader) expectEnd() (err error) {
	defer recoverDamage(&err)
	if n, err := t.reader.Read(make([]dataset.Case, 1)); n > 0 || !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s has more rows than the %d of %s", dataset.ParquetFile, t.row, dataset.CasesFile)
	}
	return nil
}

// recoverDamage is deferred around parquet-go, which panics on some damaged files.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = unreadable(fmt.Errorf("%v", cause))
	}
}

func unreadable(err error) error {
	return fmt.Errorf("%s cannot be read as these cases: %w", dataset.ParquetFile, err)
}
