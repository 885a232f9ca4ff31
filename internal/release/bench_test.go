package release

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/parallel"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/jsontree"
)

var variants = flag.Int("variants", 100, "the size of BenchmarkBuild and BenchmarkFloor")

func countBytes(b *testing.B, dir string) {
	b.SetBytes(must(os.Stat(filepath.Join(dir, dataset.CasesFile))).Size())
}

// BenchmarkBuild gives MB of JSONL a second, from the TOML to the installed release.
func BenchmarkBuild(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "release")
	for b.Loop() {
		must(Build(b.Context(), planOf(7, dataset.Selection{Variants: *variants}), dir, Work{}))
	}
	countBytes(b, dir)
}

// BenchmarkFloor only encodes (with encoding/json), compresses, hashes and writes the same rows, on as many workers.
func BenchmarkFloor(b *testing.B) {
	plan, dir := planOf(7, dataset.Selection{Variants: *variants}), b.TempDir()
	var rows []*dataset.Case
	for index := range plan.Counts.Groups {
		rows = append(rows, must(plan.Group(index)).Cases...)
	}
	batches := func(yield func([]*dataset.Case, error) bool) {
		for chunk := range slices.Chunk(rows, 4*batchGroups) {
			yield(chunk, nil)
		}
	}
	runtime.GC()
	for b.Loop() {
		out := &output{dir: dir}
		encoded := parallel.Map(0, batches, func(rows []*dataset.Case) (batch, error) {
			lines := encoders.Get().(*expand.Encoder)
			for _, c := range rows {
				line := bytes.NewBuffer(lines.Lines)
				must(0, jsontree.NewEncoder(line).Encode(c))
				c.SHA256 = expand.Hash(line.Bytes()[len(lines.Lines):])
				lines.Lines = line.Bytes()
			}
			return batch{cases: rows, lines: lines}, nil
		})
		table := newTableWriter(out.create(dataset.ParquetFile))
		for b, err := range writeLines(encoded, out) {
			must(table.Write(must(b, err).cases))
		}
		must(0, table.Close())
		must(0, out.finish())
	}
	countBytes(b, dir)
}

// BenchmarkDefaultBuild includes what only a first variant costs: the thorough proofs.
func BenchmarkDefaultBuild(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "release")
	for b.Loop() {
		must(Build(b.Context(), planOf(7, dataset.Selection{Variants: 1}), dir, Work{}))
	}
}

// BenchmarkVerify has enough variants for the start to count for little.
func BenchmarkVerify(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "release")
	must(Build(b.Context(), planOf(7, dataset.Selection{Variants: 10}), dir, Work{}))
	for b.Loop() {
		must(Verify(b.Context(), dir, VerifyOptions{}))
	}
	countBytes(b, dir)
}

// BenchmarkMillionCases is for its peak memory. It hashes its 15 GB of files, and keeps none.
func BenchmarkMillionCases(b *testing.B) {
	each := planOf(7, dataset.Selection{Variants: 1}).Counts.Cases
	for b.Loop() {
		must(write(b.Context(), planOf(7, dataset.Selection{Variants: 1_000_000/each + 1}), &output{}, Work{}))
	}
}
