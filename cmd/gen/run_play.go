package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/report/words"
)

func (f *runFlags) play(cmd *cobra.Command, plan *play.Plan) (err error) {
	dir, saved := f.out, f.out != "" || f.spec.Case == ""
	if dir == "" && saved {
		dir = plan.Interrupted(runsDir)
	}
	switch {
	case f.dryRun:
		return printEstimate(cmd.OutOrStdout(), plan, dir)
	case !saved:
		dir, err = os.MkdirTemp("", "hearsay-case-")
		defer os.RemoveAll(dir)
	case dir == "":
		dir, err = plan.NewFolder(runsDir)
	}
	if err != nil {
		return err
	}
	folder, err := runfolder.Lock(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	tally, err := plan.Play(cmd.Context(), folder, f.pace, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	switch {
	case cmd.Context().Err() != nil && saved:
		return fmt.Errorf("interrupted with %s finished in %s; run the same command to go on", words.Count(tally.Scored, "chat"), dir)
	case f.spec.Case != "":
		return printCase(cmd.OutOrStdout(), &folder.Folder, tally)
	}
	return f.conclude(cmd, dir, tally)
}

// conclude prints the figures, and what is left to do.
func (f *runFlags) conclude(cmd *cobra.Command, dir string, tally play.Tally) (err error) {
	switch {
	case f.spec.Shards > 1:
		// A shard alone is an incomplete cell, which is no failure of its own.
		fmt.Fprintf(cmd.OutOrStdout(), "Shard %s: %s scored, %d in error, %d missing. Give the folders of all shards to one `gen report`.\n",
			terminal.Line(f.shard), words.Count(tally.Scored, "chat"), tally.Errors, tally.Missing)
		if !runfolder.EnoughScored(tally.Scored, tally.Scored+tally.Errors+tally.Missing) {
			err = errors.New("over 10% of the shard's chats are missing or in error")
		}
	case tally.Scored+tally.Errors > 0:
		err = printReport(cmd, dir)
	}
	dir = terminal.Line(dir)
	cmd.PrintErrf("\nThe run is in %s. See its failures with `gen report %[1]s --failures`.\n", dir)
	if tally.Errors > 0 {
		cmd.PrintErrf("%s ended in error. To play only those again, run the same command with --out %s.\n", words.Count(tally.Errors, "chat"), dir)
	}
	if len(tally.Stopped) > 0 {
		return fmt.Errorf("%s stopped with %s missing; mend the cause above, and run the same command to go on",
			strings.Join(tally.Stopped, " and "), words.Count(tally.Missing, "chat"))
	}
	return err
}

func printEstimate(w io.Writer, plan *play.Plan, dir string) error {
	estimates, err := plan.Estimate(dir)
	if err != nil {
		return err
	}
	chats, toPlay := 0, 0
	for _, e := range estimates {
		chats, toPlay = chats+e.Chats, toPlay+e.ToPlay
	}
	fmt.Fprintf(w, "%s scheduled, %d to play.\n\n", words.Count(chats, "chat"), toPlay)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "agent\tchats\tto play\trequests\tinput tokens\toutput tokens")
	for _, e := range estimates {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", terminal.Line(e.Agent), e.Chats, e.ToPlay, e.Requests, e.InputTokens, e.OutputTokens)
	}
	fmt.Fprintln(table, "\nTokens are estimated from the ideal answers, at 4 bytes each. Real replies are longer, and reasoning adds more.")
	return table.Flush()
}
