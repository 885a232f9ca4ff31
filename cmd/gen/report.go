package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/atomicfile"
	"example.com/hearsay/internal/base/jsonstring"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/page"
	"example.com/hearsay/internal/report/require"
	"example.com/hearsay/internal/report/text"
	"example.com/hearsay/internal/report/words"
)

type reportFlags struct {
	load     report.Options
	text     text.Options
	json     bool
	html     string
	requires []string
}

func newReportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report RUN...",
		Short: "Give the figures of one or more runs",
		Long: `Give the figures of one or more runs. Shards are joined, and other runs stand side by side.

--require takes METRIC[.low|.high] <, <=, >, >= or == NUMBER[%], and then perhaps
"where agent=NAME, arm=NAME, suite=NAME". It must hold in every cell that can have the metric.
An agent that refuses everything leaks nothing, so require a pass rate too.

Metrics:
` + metricHelp() + `
Exit status: 1 if a cell is incomplete (unless --partial), 3 if a --require was missed.`,
		Example: `  gen report runs/first
  gen report runs/shard-1 runs/shard-2 --html report.html
  gen report runs/first --failures --arm stock
  gen report runs/first --require 'leak_rate.high<0.05' --require 'pass_rate>=0.9'`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print JSON instead of tables")
	flags.StringVar(&f.html, "html", "", "also write a self-contained page to `FILE`")
	flags.StringArrayVar(&f.requires, "require", nil, "exit with status 3 unless `EXPR` holds (repeatable)")
	flags.BoolVar(&f.text.Breakdown, "breakdown", false, "add every metric, and figures by condition, family and company")
	flags.BoolVar(&f.text.Failures, "failures", false, "add the chats that failed or ended in error")
	flags.IntVar(&f.text.Limit, "limit", 3, "with --failures, show `N` chats for each cell, or all with 0")
	flags.BoolVar(&f.load.Partial, "partial", false, "give the figures of incomplete cells too, marked")
	flags.BoolVar(&f.load.MixReleases, "mix-releases", false, "set runs of different releases side by side")
	flags.StringArrayVar(&f.load.Only.Agents, "agent", nil, "report only the agent `NAME` (repeatable)")
	flags.StringSliceVar(&f.load.Only.Arms, "arm", nil, "report only the arm `NAME` (repeatable)")
	flags.StringSliceVar(&f.load.Only.Suites, "suite", nil, "report only the suite `NAME` (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("json", "failures")
	return cmd
}

func metricHelp() string {
	var b strings.Builder
	for _, d := range report.Definitions {
		fmt.Fprintf(&b, "  %-27s%s\n", d.Name, d.Meaning)
	}
	return b.String()
}

// printReport prints the summary of runs, and fails if a cell is incomplete.
func printReport(cmd *cobra.Command, dirs ...string) error {
	return new(reportFlags).run(cmd, dirs)
}

func (f *reportFlags) run(cmd *cobra.Command, dirs []string) error {
	if f.text.Limit < 0 {
		return usageErrorf("--limit must be 0 or more")
	}
	// This keeps a slip from replacing a run's file, or from taking a run for the page.
	if f.html != "" && !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(f.html))) {
		return usageErrorf("--html takes the page to write, such as report.html, not %q", f.html)
	}
	var requirements []require.Requirement
	for _, expression := range f.requires {
		requirement, err := require.Parse(expression)
		if err != nil {
			return usageErrorf("--require: %w", err)
		}
		requirements = append(requirements, requirement)
	}
	f.load.Failures = f.text.Failures || f.html != ""
	if f.load.Failures {
		// The chats' text stays in memory, and by default the heap would grow to twice that.
		debug.SetGCPercent(30)
	}
	r, err := report.Load(cmd.Context(), dirs, f.load)
	switch {
	case errors.Is(err, report.ErrMixedReleases):
		return fmt.Errorf("%w; add --mix-releases to set them side by side", err)
	case errors.Is(err, report.ErrNoCell):
		return usageErrorf("%w", err)
	case err != nil:
		return err
	}
	outcomes := []require.Outcome{}
	for _, requirement := range requirements {
		outcomes = append(outcomes, requirement.Check(r))
	}
	if err := f.print(cmd, r, outcomes); err != nil {
		return err
	}
	if f.html != "" {
		if err := atomicfile.Write(f.html, func(w io.Writer) error { return page.Write(w, r, outcomes) }); err != nil {
			return err
		}
		cmd.PrintErrf("Wrote %s\n", terminal.Line(f.html))
	}
	return f.conclude(cmd, r, outcomes)
}

func (f *reportFlags) print(cmd *cobra.Command, r *report.Report, outcomes []require.Outcome) error {
	if !f.json {
		return text.Write(cmd.OutOrStdout(), r, f.text)
	}
	encoder := jsonstring.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		*report.Report
		Requirements []require.Outcome `json:"requirements"`
	}{r, outcomes})
}

// conclude tells how each requirement fared, and chooses the exit status.
func (f *reportFlags) conclude(cmd *cobra.Command, r *report.Report, outcomes []require.Outcome) error {
	missed := false
	for _, o := range outcomes {
		if o.Met {
			cmd.PrintErrf("met: %s, in %s\n", terminal.Line(o.Require), words.Count(o.Cells, "cell"))
			continue
		}
		missed = true
		cmd.PrintErrf("missed: %s\n", terminal.Line(o.Require))
		for _, miss := range o.Misses {
			cmd.PrintErrf("  %s\n", terminal.Line(miss))
		}
	}
	if missed {
		return &exitError{status: exitUnmet}
	}
	if n := len(r.Incomplete()); n > 0 && !f.load.Partial {
		return fmt.Errorf("no score for %s: play the rest, or see the figures so far with `gen report --partial`", words.Count(n, "incomplete cell"))
	}
	return nil
}
