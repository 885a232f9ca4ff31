// Package release writes a release, and verifies one.
//
// Start with [Build]. It proves and writes the groups of a plan into a hidden
// folder, the stage, which then takes the place of the release's folder.
// [Verify] proves a finished release again from its bytes, and [Check] proves
// a library without writing anything.
package release

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"iter"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"golang.org/x/sync/errgroup"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/parallel"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/release/view"
)

// Generator is the version of this program. It is a constant, and not the commit, so that every way of
// installing gen writes the same bytes. Raise it whenever the same sources would give other bytes.
const Generator = "3.1.0"

// Build expands, proves and writes the plan's release. It appears in dir
// whole, or dir stays as it was.
func Build(ctx context.Context, plan *expand.Plan, dir string, work Work) (*dataset.Manifest, error) {
	stage, err := newStage(dir)
	if err != nil {
		return nil, err
	}
	defer stage.close()
	manifest, err := write(ctx, plan, &output{dir: stage.next()}, work)
	if err != nil {
		return nil, err
	}
	return manifest, stage.install()
}

// write writes every file of a release. The order matters, since a file can only quote the hashes of earlier ones.
func write(ctx context.Context, plan *expand.Plan, out *output, work Work) (_ *dataset.Manifest, err error) {
	out.closing.SetLimit(maxSyncing)
	defer func() { err = cmp.Or(err, out.finish(), ctx.Err()) }()
	samples, err := writeCases(ctx, plan, out, work)
	if err != nil {
		return nil, err
	}
	m := &dataset.Manifest{
		Format:    dataset.Format,
		Version:   plan.Version,
		Generator: Generator,
		Seed:      plan.Seed,
		Selection: plan.Selection,
		Counts:    plan.Counts,
		Files:     out.add(dataset.SchemaFile, dataset.Schema()),
	}
	for _, file := range plan.Sources {
		m.Sources = append(m.Sources, out.add(path.Join(sourcesFolder, file.Path), file.Text)...)
	}
	m.Files = append(m.Files, out.add(dataset.VectorsFile, vectorLines(samples.patterns))...)
	m.Files = append(m.Files, out.add(view.NotebookFile, view.Notebook(m.Hash(dataset.CasesFile)))...)
	card, err := view.Card{Manifest: m, Library: plan.Library, Sample: samples.groups}.Render()
	if err != nil {
		return nil, err
	}
	m.Files = append(m.Files, out.add(CardFile, card)...)
	text, err := json.MarshalIndent(m, "", "  ")
	out.add(dataset.ManifestFile, append(text, '\n'))
	return m, err
}

// Work says how a long job runs. It changes no byte of the result.
type Work struct {
	// Jobs is the number of workers, or 0 for one for each CPU.
	Jobs int
	// Progress, if set, is told how far a long job has come.
	Progress io.Writer
}

// batchGroups is part of the format: Parquet's bytes depend on how many rows each write has.
const batchGroups = 16

// A batch is a run of proven groups, with their JSONL.
type batch struct {
	cases []*dataset.Case
	lines *expand.Encoder
	// firsts are the groups that are a first variant, and preview holds their CSV rows.
	firsts  []*expand.Group
	preview []byte
}

// encoders have room for a batch of usual groups.
var encoders = sync.Pool{New: func() any { return &expand.Encoder{Lines: make([]byte, 0, batchGroups*(80<<10))} }}

// writeCases writes the JSONL, the Parquet and the preview side by side.
func writeCases(ctx context.Context, plan *expand.Plan, out *output, work Work) (*samples, error) {
	progress := terminal.NewProgress(work.Progress, plan.Counts.Cases, "cases")
	defer progress.Close()
	made := parallel.Map(work.Jobs, batchStarts(ctx, plan), func(start int) (b batch, err error) {
		b.lines = encoders.Get().(*expand.Encoder)
		for index := start; index < min(start+batchGroups, plan.Counts.Groups) && err == nil; index++ {
			err = b.add(plan, index)
		}
		return b, err
	})
	written := writeLines(made, out)
	tables := newTables(plan, out)
	preview := out.create(view.PreviewFile)
	_, _ = preview.Write(view.PreviewHeader()) // a later write repeats the error
	kept := &samples{seen: map[string]bool{}}
	for b, err := range written {
		if err != nil {
			return nil, err
		}
		_, err := preview.Write(b.preview)
		if err := cmp.Or(err, tables.write(b.cases)); err != nil {
			return nil, err
		}
		for _, group := range b.firsts {
			kept.consider(group)
		}
		progress.Add(len(b.cases), 0)
	}
	for _, table := range tables {
		if err := table.Close(); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// writeLines yields each batch once its JSONL is written, which a goroutine of its own does.
func writeLines(batches iter.Seq2[batch, error], out *output) iter.Seq2[batch, error] {
	lines := out.create(dataset.CasesFile)
	return parallel.Map(1, batches, func(b batch) (batch, error) {
		_, err := lines.Write(b.lines.Lines)
		b.lines.Lines = b.lines.Lines[:0]
		encoders.Put(b.lines)
		return b, err
	})
}

func batchStarts(ctx context.Context, plan *expand.Plan) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for start := 0; start < plan.Counts.Groups; start += batchGroups {
			if !yield(start, ctx.Err()) {
				return
			}
		}
	}
}

// add builds, proves and encodes one group.
func (b *batch) add(plan *expand.Plan, index int) error {
	group, err := plan.Group(index)
	if err != nil {
		return err
	}
	if len(group.Violations) > 0 {
		return blame(plan, group).Err()
	}
	var line []byte
	for _, c := range group.Cases {
		if line = b.lines.Encode(c); len(line) > textfile.MaxCaseBytes {
			return fmt.Errorf("case %s is larger than the limit of %s; shorten the texts of %s, %s or %s",
				c.ID, textfile.Size(textfile.MaxCaseBytes), c.Company, c.Family, c.Template)
		}
	}
	b.cases = append(b.cases, group.Cases...)
	if group.Variant > 0 {
		return nil
	}
	b.firsts = append(b.firsts, group)
	b.preview = append(b.preview, view.PreviewRows(group.Cases)...)
	// The built-in files are known to fit the schema. Of a user's group one case stands for all, which are proved alike.
	if hasCustomFile(group.Pairing) || plan.Library.Custom {
		if err := validate(line, ownSchema()); err != nil {
			return fmt.Errorf("group %s: %w", group.Cases[0].Group, err)
		}
	}
	return nil
}

// samples keeps what the data card and the vectors are made from, as the groups go by.
type samples struct {
	// groups are the first of each suite.
	groups [][]*dataset.Case
	// patterns are the first of each rule, kind and locale.
	patterns []expand.Pattern
	seen     map[string]bool
}

func (s *samples) consider(group *expand.Group) {
	if markNew(s.seen, group.Family.Suite) {
		s.groups = append(s.groups, group.Cases)
	}
	for _, pattern := range group.Patterns {
		if markNew(s.seen, fmt.Sprintln(pattern.Rule, pattern.Detail.Kind, group.Company.Locale)) {
			s.patterns = append(s.patterns, pattern)
		}
	}
}

const (
	// syncEvery keeps the disk busy during a long build, and not only after it.
	syncEvery = 32 << 20
	// maxSyncing small files share one write of the file system's journal.
	maxSyncing = 32
)

// An output hashes a release's files as they are written, and syncs them in the background.
type output struct {
	// dir is "" to write nothing, and keep only the hashes.
	dir     string
	open    []*outputFile
	closing errgroup.Group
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
		if f.unsynced += len(p); f.unsynced > syncEvery && f.syncing.TryGo(f.file.Sync) {
			f.unsynced = 0
		}
	}
	if f.err != nil {
		return 0, f.err
	}
	return f.hash.Write(p)
}

func (f *outputFile) close() error {
	if f.file == nil {
		return f.err
	}
	return cmp.Or(f.err, f.syncing.Wait(), f.file.Sync(), f.file.Close())
}

// add writes a whole file, and lists it with any others that [output.take] has not yet listed.
func (o *output) add(path string, content []byte) []dataset.File {
	_, _ = o.create(path).Write(content) // finish returns the error
	return o.take()
}

// take ends the files made since the last call, and lists them.
func (o *output) take() (files []dataset.File) {
	for _, f := range o.open {
		o.closing.Go(f.close)
		files = append(files, dataset.File{Path: f.path, SHA256: hex.EncodeToString(f.hash.Sum(nil))})
	}
	o.open = nil
	return files
}

// finish waits until every file is on the disk, and returns the first error.
func (o *output) finish() error {
	o.take()
	return o.closing.Wait()
}

// rowGroupCases bounds the writer's memory, and a reader's.
const rowGroupCases = 8192

// Snappy's bytes differ between builds with and without assembly, and zstd's do not.
var compression = parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest})

func newTableWriter(w io.Writer) *parquet.GenericWriter[*dataset.Case] {
	return parquet.NewGenericWriter[*dataset.Case](w, compression,
		parquet.MaxRowsPerRowGroup(rowGroupCases),
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
		parquet.DataPageStatistics(false),
		// By default the footer holds the library's version.
		parquet.CreatedBy("hearsay", "1", "format"))
}

// tableWriters has the Parquet writer of each suite, and under "" that of all cases.
type tableWriters map[string]*parquet.GenericWriter[*dataset.Case]

// newTables creates the Parquet files.
// Hugging Face's viewer shows a config's files whole, so each suite needs its own.
// A release of many variants does without them, since they would double its Parquet.
func newTables(plan *expand.Plan, out *output) tableWriters {
	tables := tableWriters{"": newTableWriter(out.create(dataset.ParquetFile))}
	if plan.Selection.Variants == 1 && len(plan.Selection.Suites) > 1 {
		for _, suite := range plan.Selection.Suites {
			tables[suite] = newTableWriter(out.create(view.SuiteTable(suite)))
		}
	}
	return tables
}

func (t tableWriters) write(cases []*dataset.Case) error {
	for suite, table := range t {
		own := lists.Filter(cases, func(c *dataset.Case) bool { return suite == "" || c.Suite == suite })
		if _, err := table.Write(own); err != nil {
			return err
		}
	}
	return nil
}
