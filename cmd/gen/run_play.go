package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/runfolder"
)

func (f *runFlags) play(cmd *cobra.Command, plan *play.Plan) (err error) {
	// A single case is only printed, unless --out asks to save it.
	saved := f.out != "" || f.spec.Case == ""
	dir := f.out
	if dir == "" && saved {
		dir = plan.Interrupted(runsDir)
	}
	switch {
	case f.dryRun:
		return printEstimate(cmd, plan, dir)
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
		report.WriteBills(cmd.ErrOrStderr(), tally.Bills)
		return fmt.Errorf("interrupted with %s finished in %s; run the same command to go on",
			report.Count(tally.Scored, "chat"), dir)
	case f.spec.Case != "":
		return printCase(cmd, &folder.Folder, tally)
	}
	return f.conclude(cmd, &folder.Folder, tally)
}

func printEstimate(cmd *cobra.Command, plan *play.Plan, dir string) error {
	estimates, err := plan.Estimate(dir)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	return cmp.Or(report.WriteEstimate(out, estimates), report.WriteReach(out, plan.Reach()))
}

func printCase(cmd *cobra.Command, folder *runfolder.Folder, tally play.Tally) error {
	if err := report.WriteChats(cmd.OutOrStdout(), folder); err != nil {
		return err
	}
	report.WriteBills(cmd.ErrOrStderr(), tally.Bills)
	if tally.Errors+tally.Missing > 0 {
		return fmt.Errorf("%s could not be finished", report.Count(tally.Errors+tally.Missing, "chat"))
	}
	return nil
}

// conclude prints the figures, and what is left to do.
func (f *runFlags) conclude(cmd *cobra.Command, folder *runfolder.Folder, tally play.Tally) error {
	err := f.printFigures(cmd, folder.Dir, tally)
	dir := terminal.Word(folder.Dir)
	cmd.PrintErrln()
	report.WriteBills(cmd.ErrOrStderr(), tally.Bills)
	cmd.PrintErrf("The run is in %s. See its failures with `gen report %[1]s --failures`.\n", dir)
	if tally.Errors > 0 {
		cmd.PrintErrf("%s ended in error. To play only those again, run the same command with --out %s.\n",
			report.Count(tally.Errors, "chat"), dir)
	}
	missing := report.Count(tally.Missing, "chat")
	switch {
	case len(tally.Stopped) > 0:
		return fmt.Errorf("%s stopped with %s missing; mend the cause above, and run the same command to go on "+
			"(another model or setting needs another --out)",
			strings.Join(tally.Stopped, " and "), missing)
	case tally.OverBudget:
		return fmt.Errorf("the run has cost %s, and stopped at --max-cost with %s missing; "+
			"run the same command with a higher --max-cost to go on", report.Dollars(folder.Run.Cost()), missing)
	case isClosedPipe(err):
		return nil // the run is saved whole, whoever reads its table
	}
	return err
}

func (f *runFlags) printFigures(cmd *cobra.Command, dir string, tally play.Tally) error {
	switch {
	case f.spec.Shards > 1:
		// A shard alone is an incomplete cell, which is no failure of its own.
		fmt.Fprintf(cmd.OutOrStdout(),
			"Shard %s: %s scored, %d in error, %d missing. Give the folders of all shards to one `gen report`.\n",
			terminal.Line(f.shard), report.Count(tally.Scored, "chat"), tally.Errors, tally.Missing)
		if !runfolder.EnoughScored(tally.Scored, tally.Scored+tally.Errors+tally.Missing) {
			return errors.New("over 10% of the shard's chats are missing or in error")
		}
	case tally.Scored+tally.Errors > 0:
		return printReport(cmd, dir)
	}
	return nil
}
