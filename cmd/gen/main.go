// Command gen builds Hearsay releases, plays them against agents and scores the chats.
//
// It holds only flags, printing and exit statuses. Each command has a file of
// its own name, and commands.go lists them.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
)

func main() {
	os.Exit(execute(watchSignals()))
}

// execute runs the command line, and returns the exit status.
func execute(ctx context.Context) int {
	root := newRootCommand()
	// cobra returns its own complaints as it returns ours, so note whether a command got to run.
	started := false
	for _, cmd := range append(root.Commands(), root) {
		run := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			started = true
			return run(cmd, args)
		}
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit := exitFor(err, started)
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, "gen:", terminal.Text(exit.err.Error()))
	}
	if exit.status == exitUsage {
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
	}
	return exit.status
}
