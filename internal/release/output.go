package release

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"golang.org/x/sync/errgroup"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/release/view"
)

// syncEvery keeps the disk busy during a long build, and not only after it.
const syncEvery = 32 << 20

// An output hashes a release's files as they are written.
type output struct {
	// dir is "" to write nothing, and keep only the hashes.
	dir  string
	open []*outputFile
	// err is the first error of the files that take has finished.
	err error
}

type outputFile struct {
	path     string
	hash     hash.Hash
	file     *os.File
	err      error
	unsynced int
	syncing  errgroup.Group
}

func (o *output) create(path string) *outputFile {
	f := &outputFile{path: path, hash: sha256.New()}
	f.syncing.SetLimit(1)
	o.open = append(o.open, f)
	if o.dir != "" {
		name := filepath.Join(o.dir, path)
		f.err = os.MkdirAll(filepath.Dir(name), 0o777)
		if f.err == nil {
			f.file, f.err = os.Create(name)
		}
	}
	return f
}

func (f *outputFile) Write(p []byte) (int, error) {
	if f.file != nil && f.err == nil {
		_, f.err = f.file.Write(p)
		f.syncNowAndThen(len(p))
	}
	if f.err != nil {
		return 0, f.err
	}
	return f.hash.Write(p)
}

func (f *outputFile) syncNowAndThen(written int) {
	f.unsynced += written
	if f.unsynced <= syncEvery {
		return
	}
	started := f.syncing.TryGo(f.file.Sync)
	if started {
		f.unsynced = 0
	}
}

func (f *outputFile) close() {
	if f.file != nil {
		f.err = cmp.Or(f.err, errors.Join(f.syncing.Wait(), f.file.Sync(), f.file.Close()))
		f.file = nil
	}
}

func (o *output) add(path string, content []byte) {
	f := o.create(path)
	_, _ = f.Write(content) // f.err keeps it
	f.close()
}

// take finishes the files made since the last call, and lists them.
func (o *output) take() []dataset.File {
	var files []dataset.File
	for _, f := range o.open {
		f.close()
		o.err = cmp.Or(o.err, f.err)
		files = append(files, dataset.File{Path: f.path, SHA256: hex.EncodeToString(f.hash.Sum(nil))})
	}
	o.open = nil
	return files
}

// abandon closes what a failed build left open.
func (o *output) abandon() {
	for _, f := range o.open {
		if f.file != nil {
			f.file.Close()
			_ = f.syncing.Wait()
		}
	}
}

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
			t.bySuite[suite] = newTableWriter(out.create(view.SuiteTable(suite)))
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
