package runfolder

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
)

// Cases yields the cases that the folder's shard owes, as [CasesIn] does.
func (f *Folder) Cases() iter.Seq2[*dataset.Case, error] { return CasesIn(f.Dir) }

// CasesIn yields the cases in the folder of a run or a release. It stops after the first error.
// Neighbouring cases share their lists, so callers must not change them.
func CasesIn(dir string) iter.Seq2[*dataset.Case, error] {
	return casesAt(dir, func(int) bool { return true })
}

// casesAt decodes only the cases whose positions, counted from 0, are wanted.
func casesAt(dir string, wanted func(position int) bool) iter.Seq2[*dataset.Case, error] {
	return func(yield func(*dataset.Case, error) bool) {
		file, err := os.Open(filepath.Join(dir, CasesFile))
		if err != nil {
			yield(nil, fmt.Errorf("%w; give the folder of a release or a run", err))
			return
		}
		defer file.Close()
		var decoder caseDecoder
		position := -1
		for line, err := range textfile.Lines(file, textfile.MaxCaseBytes) {
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", file.Name(), err))
				return
			}
			position++
			if !wanted(position) {
				continue
			}
			c, err := decoder.decode(line.Text)
			if err != nil {
				yield(nil, fmt.Errorf("%s: line %d is not a case: %w", file.Name(), line.Number, err))
				return
			}
			if !yield(c, nil) {
				return
			}
		}
	}
}
