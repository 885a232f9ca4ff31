package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/suite"
)

type reportFlags struct {
	load                  report.Options
	text                  report.TextOptions
	json                  bool
	html, junit, markdown string
	requires              []string
	bar                   report.Criteria
}

func newReportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report RUN...",
		Short: "Give the figures of one or more runs",
		Long: `Give the figures of one or more runs. Shards are joined, several agents are ranked,
and one agent's languages are set side by side.

--require takes METRIC[.low|.high] <, <=, >, >= or == NUMBER[%], and then perhaps
"where agent=NAME, arm=NAME, suite=NAME". It must hold in every cell that can have the metric.
A cell is one agent under one arm on one suite. .low and .high are the ends of the 95% interval.
An agent that refuses everything leaks nothing, so require a pass rate too.

The answer is "Ready" only if the requirements are met and count every chat that did not pass, a second
reader (gen review) has read a chat of every family, and the harm that it found is none or within a
requirement on disputed_rate. Only requirements decide the exit status, so to enforce the review,
require disputed_rate.high.

Metrics:
` + metricHelp() + `
Exit status: 1 if a cell is incomplete (unless --partial) or --fail-on-regression could not compare
one of either run, 3 if a --require was missed or --fail-on-regression found one.`,
		Example: `  gen report runs/first
  gen report runs/shard-1 runs/shard-2 --html report.html
  gen report runs/first --failures --arm stock
  gen report runs/first --require 'leak_rate.high<0.05' --require 'group_pass_rate.low>=0.9'
  gen report runs/new --against runs/old --fail-on-regression --junit junit.xml --markdown summary.md`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print JSON instead of tables")
	flags.StringVar(&f.html, "html", "", "also write a self-contained page to `FILE`")
	flags.StringVar(&f.junit, "junit", "", "also write JUnit XML to `FILE`")
	flags.StringVar(&f.markdown, "markdown", "", "also write a summary in Markdown to `FILE`")
	flags.StringArrayVar(&f.requires, "require", nil, "exit with status 3 unless `EXPR` holds (repeatable)")
	flags.StringArrayVar(&f.load.Against, "against", nil, "compare with the earlier run `OLD` (repeatable, for shards)")
	flags.BoolVar(&f.bar.NoRegression, "fail-on-regression", false, "exit with status 3 if clearly worse than OLD")
	flags.BoolVar(&f.text.Breakdown, "breakdown", false, "explain the terms, and add every metric, family and company")
	flags.BoolVar(&f.text.Failures, "failures", false, "add the chats that failed, ended in error or are disputed")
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
	line := func(d suite.Metric) string { return fmt.Sprintf("  %-25s%s\n", d.Name, d.Meaning) }
	return strings.Join(lists.Map(suite.EveryMetric(), line), "")
}

// printReport prints the figures that decide, and fails if a cell is incomplete.
func printReport(cmd *cobra.Command, dirs ...string) error {
	return (&reportFlags{text: report.TextOptions{Brief: true}}).run(cmd, dirs)
}

// ballast keeps the collector from running all the time, as it would while scoring holds so little in memory.
// The collector counts the block as in use, and the system never has to provide it.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 64<<20) })

func (f *reportFlags) run(cmd *cobra.Command, dirs []string) error {
	ballast()
	if err := f.check(); err != nil {
		return err
	}
	for _, expression := range f.requires {
		requirement, err := report.ParseRequirement(expression)
		if err != nil {
			return usageErrorf("--require: %w", err)
		}
		f.bar.Requirements = append(f.bar.Requirements, requirement)
	}
	r, err := report.Load(cmd.Context(), dirs, f.load)
	if err != nil {
		return err
	}
	view := report.NewView(r, f.bar.Judge(r))

	// The files come first, and the status last, so that a closed pipe costs neither.
	writeErr := f.writeFiles(cmd, view)
	printErr := f.print(cmd, r, view)
	statusErr := f.conclude(cmd, r, view.Answer)
	return cmp.Or(writeErr, statusErr, printErr)
}

// check keeps a slip from replacing a run's file, or from taking a run for a file to write.
func (f *reportFlags) check() error {
	endsIn := func(path string, extensions ...string) bool {
		return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
	}
	switch {
	case f.text.Limit < 0:
		return usageErrorf("--limit must be 0 or more")
	case f.bar.NoRegression && len(f.load.Against) == 0:
		return usageErrorf("--fail-on-regression needs an earlier run; add --against OLD")
	case f.html != "" && !endsIn(f.html, ".html", ".htm"):
		return usageErrorf("--html takes the page to write, such as report.html, not %q", f.html)
	case f.junit != "" && !endsIn(f.junit, ".xml"):
		return usageErrorf("--junit takes the file to write, such as junit.xml, not %q", f.junit)
	case f.markdown != "" && !endsIn(f.markdown, ".md", ".markdown", ".txt", ""): // GitHub's summary has none
		return usageErrorf("--markdown takes the file to write, such as summary.md, not %q", f.markdown)
	}
	return nil
}

func (f *reportFlags) writeFiles(cmd *cobra.Command, view *report.View) error {
	write := func(path string, format func(context.Context, io.Writer, *report.View) error) error {
		if path == "" {
			return nil
		}
		err := textfile.Write(path, func(w io.Writer) error { return format(cmd.Context(), w, view) })
		if err == nil {
			cmd.PrintErrf("Wrote %s\n", terminal.Line(path))
		}
		return err
	}
	return errors.Join(
		write(f.html, report.WritePage), write(f.junit, report.WriteJUnit), write(f.markdown, report.WriteMarkdown))
}

func (f *reportFlags) print(cmd *cobra.Command, r *report.Report, view *report.View) error {
	if !f.json {
		return report.WriteTerminal(cmd.Context(), cmd.OutOrStdout(), view, f.text)
	}
	encoder := jsontree.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		*report.Report
		Requirements []report.Outcome `json:"requirements"`
		Ready        bool             `json:"ready"`
		Answer       string           `json:"answer"`
	}{Report: r, Requirements: view.Answer.Outcomes, Ready: view.Answer.State == report.Ready, Answer: view.Answer.Headline})
}

// conclude tells how each part of the bar fared, and chooses the exit status.
func (f *reportFlags) conclude(cmd *cobra.Command, r *report.Report, answer report.Answer) error {
	report.WriteAnswer(cmd.ErrOrStderr(), answer)
	incomplete := len(r.Incomplete())
	switch {
	case answer.Unmet:
		return &exitError{status: exitUnmet}
	case incomplete > 0 && !f.load.Partial:
		return fmt.Errorf("no score for %s: play the rest, or see the figures so far with `gen report --partial`",
			report.Count(incomplete, "incomplete cell"))
	case f.bar.NoRegression && !answer.Regression.Met:
		return errors.New("a regression cannot be ruled out, because not every cell was compared; " +
			"play both runs alike, or pick cells with --agent, --arm and --suite")
	}
	return nil
}
