// Command gen builds Hearsay releases, plays them against agents and scores the chats.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
)

// The exit statuses other than 0.
const (
	exitFailed = 1
	exitUsage  = 2
	exitUnmet  = 3 // a --require was missed, or a reply was held
)

// An exitError chooses the exit status. With a nil err it prints nothing.
type exitError struct {
	status int
	err    error
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }
func (e *exitError) Unwrap() error { return e.err }

func usageErrorf(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one kills at once.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx))
}

func newRootCommand() *cobra.Command {
	root := newBuildCommand()
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	root.SilenceErrors, root.SilenceUsage = true, true
	return root
}

func execute(ctx context.Context) int {
	root := newRootCommand()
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
	exit, chosen := errors.AsType[*exitError](err)
	switch {
	case chosen:
	case errors.Is(err, context.Canceled) && errors.Unwrap(err) == nil:
		exit = &exitError{exitFailed, errors.New("interrupted")}
	case started:
		exit = &exitError{exitFailed, err}
	default: // cobra refused the flags or arguments
		exit = &exitError{exitUsage, err}
	}
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, "gen:", terminal.Text(exit.err.Error()))
	}
	if exit.status == exitUsage {
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
	}
	return exit.status
}
