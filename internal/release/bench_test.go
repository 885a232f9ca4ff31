package release

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/caseline"
)

var hundredVariants = dataset.Selection{Variants: 100}

func countBytes(b *testing.B, dir string) {
	b.SetBytes(must(os.Stat(filepath.Join(dir, dataset.CasesFile))).Size())
}

// BenchmarkBuild gives MB of JSONL a second, from the TOML to the installed release.
func BenchmarkBuild(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "release")
	for b.Loop() {
		must(Build(b.Context(), planOf(7, hundredVariants), dir, Work{}))
	}
	countBytes(b, dir)
}

// BenchmarkFloor only encodes, compresses, hashes and writes the same rows, on as many workers.
func BenchmarkFloor(b *testing.B) {
	plan, dir := planOf(7, hundredVariants), b.TempDir()
	var rows []*dataset.Case
	for index := range plan.Counts.Groups {
		rows = append(rows, must(plan.Group(index)).Cases...)
	}
	batches := func(yield func([]*dataset.Case, error) bool) {
		for batch := range slices.Chunk(rows, 4*batchGroups) {
			yield(batch, nil)
		}
	}
	type encoded struct {
		rows  []*dataset.Case
		lines *bytes.Buffer
	}
	runtime.GC()
	for b.Loop() {
		out := &output{dir: dir}
		lines, table := out.create(dataset.CasesFile), newTableWriter(out.create(dataset.ParquetFile))
		for batch, err := range mapInOrder(0, batches, func(rows []*dataset.Case) (encoded, error) {
			buffer := lineBuffers.Get().(*bytes.Buffer)
			for _, c := range rows {
				caseline.Encode(buffer, c)
			}
			return encoded{rows, buffer}, nil
		}) {
			must(must(batch, err).lines.WriteTo(lines))
			lineBuffers.Put(batch.lines)
			must(table.Write(batch.rows))
		}
		must(0, table.Close())
		if out.take(); out.err != nil {
			b.Fatal(out.err)
		}
	}
	countBytes(b, dir)
}
