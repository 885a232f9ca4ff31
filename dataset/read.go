package dataset

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"example.com/hearsay/internal/base/fastjson"
	"example.com/hearsay/internal/base/textfile"
)

// Cases yields the cases of a JSONL file, one at a time. It stops after the
// first error, which names the line. A line may have 1 MiB.
func Cases(r io.Reader) iter.Seq2[*Case, error] {
	return func(yield func(*Case, error) bool) {
		for line, err := range textfile.Lines(r, textfile.MaxCaseBytes) {
			if err != nil {
				yield(nil, err)
				return
			}
			c := new(Case)
			err := fastjson.Unmarshal(line.Text, c)
			if err == nil && c.ID == "" {
				err = errors.New("it has no id")
			}
			if err != nil {
				yield(nil, fmt.Errorf("line %d is not a case: %w", line.Number, err))
				return
			}
			if !yield(c, nil) {
				return
			}
		}
	}
}
