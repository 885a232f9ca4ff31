package release

import (
	"io"

	"example.com/hearsay/internal/base/terminal"
)

// Work says how a long job runs. It changes no byte of the result.
type Work struct {
	// Jobs is the number of workers, or 0 for one for each CPU.
	Jobs int
	// Progress, if set, is told how far a long job has come.
	Progress io.Writer
}

func (w Work) startProgress(cases int) *terminal.Progress {
	to := w.Progress
	if to == nil {
		to = io.Discard
	}
	return terminal.NewProgress(to, cases, "cases")
}
