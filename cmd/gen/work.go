package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/release"
)

const (
	gcPercent = 200
	heapLimit = 176 << 20
	// maxJobs keeps --jobs within an int on any machine.
	maxJobs = 1 << 16
)

// boundMemory suits work that streams: the collector runs rarely, but before
// the heap passes a fixed size. A user's own settings win.
func boundMemory() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(heapLimit)
	}
}

func addJobsFlag(cmd *cobra.Command, jobs *uint) {
	cmd.Flags().UintVar(jobs, "jobs", 0, "the `number` of workers, which changes no result (default one for each CPU)")
}

func workOf(cmd *cobra.Command, jobs uint) release.Work {
	return release.Work{Jobs: int(min(jobs, maxJobs)), Progress: cmd.ErrOrStderr()}
}
