// Command gen builds Hearsay releases, plays them against agents and scores the chats.
//
// It holds only flags, printing and exit statuses.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/release/view"
	"example.com/hearsay/internal/report"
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

// newRootCommand returns the command that builds a release, with all others under it.
func newRootCommand() *cobra.Command {
	root := newBuildCommand()
	root.AddCommand(
		newCheckCommand(), newInitCommand(), newListCommand(), newShowCommand(), newVerifyCommand(), newDiffCommand(),
		newRunCommand(), newScoreCommand(), newReviewCommand(), newReportCommand(),
		newAuditCommand(), newGateCommand(), newExportCommand(), newPublishCommand(),
	)
	root.SilenceErrors = true // execute prints them
	root.SilenceUsage = true
	return root
}

// The exit statuses other than 0.
const (
	exitFailed = 1
	exitUsage  = 2
	exitUnmet  = 3 // a --require was missed, or a reply was held
	// exitClosedPipe is what a shell reports for any program whose reader has left.
	exitClosedPipe = 141
)

// An exitError chooses the exit status. With a nil err it prints nothing.
type exitError struct {
	status int
	err    error
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }
func (e *exitError) Unwrap() error { return e.err }

func usageErrorf(format string, args ...any) error {
	return &exitError{status: exitUsage, err: fmt.Errorf(format, args...)}
}

// exitFor decides how to end after err. Started is false if cobra refused the flags or arguments.
func exitFor(err error, started bool) *exitError {
	if chosen, ok := errors.AsType[*exitError](err); ok {
		return chosen
	}
	switch {
	case isClosedPipe(err):
		return &exitError{status: exitClosedPipe}
	case errors.Is(err, context.Canceled) && errors.Unwrap(err) == nil: // a wrapped one has its own words
		return &exitError{status: exitFailed, err: errors.New("interrupted")}
	case !started, errors.As(err, new(*play.UsageError)), errors.Is(err, report.ErrNoCell), errors.Is(err, view.ErrNoCase):
		return &exitError{status: exitUsage, err: err}
	}
	return &exitError{status: exitFailed, err: err}
}

// signalGrace is how long further signals count as the first, since timeout(1)
// and a closing terminal each send two. After it, a signal kills at once.
const signalGrace = 2 * time.Second

// watchSignals returns a context that ends when the program is asked to stop.
func watchSignals() context.Context {
	// A write to a closed pipe then fails, where it would have killed us in the middle of a run.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	stopping := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		stopping = append(stopping, syscall.SIGHUP)
	}
	ctx, stopWatching := signal.NotifyContext(context.Background(), stopping...)
	context.AfterFunc(ctx, func() { time.AfterFunc(signalGrace, stopWatching) })
	return ctx
}

// isClosedPipe reports whether err only says that the reader of stdout has left, as head does.
func isClosedPipe(err error) bool {
	write, ok := errors.AsType[*fs.PathError](err)
	return ok && write.Path == os.Stdout.Name() && errors.Is(write, syscall.EPIPE)
}
