package main

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/export"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/runfolder"
)

func newExportCommand() *cobra.Command {
	var harness, out string
	var sample int
	var priced agentFlags
	choices := strings.Join(export.Harnesses(), " or ")
	cmd := &cobra.Command{
		Use:   "export RELEASE --to HARNESS",
		Short: "Write a release out for Kaggle Benchmarks or promptfoo",
		Long: `Verify a release, and write it out for another harness.

  kaggle-task  one Kaggle Benchmarks task for each suite, under the arms stock and contract
  promptfoo    a folder in which "promptfoo eval" plays every case under both arms

Kaggle's quota is $10 a day. So without --sample, a task plays one group from each of 76 families,
or as many as fit that quota at $4 and $20 for a million tokens. The export prints what each task
will use if the model answers briefly. Reasoning costs more.

Inspect needs no export: see docs/dataset.md.`,
		Example: `  gen export dist/seed-7 --to kaggle-task --price 0.5,3
  gen export dist/seed-7 --to promptfoo --out evals/hearsay`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(export.Harnesses(), harness) {
				return usageErrorf("--to must be %s", choices)
			}
			dir, err := filepath.Abs(args[0])
			if err := cmp.Or(err, checkRange(cmd, "sample", sample, 1, math.MaxInt), priced.readPrices()); err != nil {
				return err
			}
			m, err := release.Verify(cmd.Context(), args[0], release.VerifyOptions{Work: workOf(cmd, 0)})
			if err != nil {
				return err
			}
			out = cmp.Or(out, filepath.Join("dist", filepath.Base(dir)+"-"+harness))
			tasks, err := export.Export{Dir: args[0], Manifest: m, Sample: sample}.Write(harness, out)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Exported to %s\n\n", terminal.Line(out))
			return printTasks(cmd, harness, tasks, append(priced.roster.Prices, export.SizingPrice)[0])
		},
	}
	cmd.Flags().StringVar(&harness, "to", "", "the `HARNESS`: "+choices)
	cmd.Flags().StringVar(&out, "out", "", "write to the new folder `DIR` (default dist/RELEASE-HARNESS)")
	cmd.Flags().IntVar(&sample, "sample", 0, "export `N` groups in all, the same that gen run --sample plays")
	cmd.Flags().StringArrayVar(&priced.prices, "price", nil,
		"give the cost at `IN,OUT` dollars for a million input and output tokens (default 4,20)")
	completions := cobra.FixedCompletions(export.Harnesses(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("to", completions)
	return cmd
}

func printTasks(cmd *cobra.Command, harness string, tasks []play.Estimate, price runfolder.Price) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "task\tchats\trequests\ttokens in\ttokens out\tcost at $%g and $%g\n", price.Input, price.Output)
	for _, task := range tasks {
		cost := report.Dollars(price.Cost(task.Usage))
		if harness == export.Kaggle && !export.FitsQuota(task, price) {
			cost += ", over the quota: lower --sample"
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%s\n",
			task.Agent, task.Chats, task.Requests, task.Usage.InputTokens, task.Usage.OutputTokens, cost)
	}
	if harness == export.Kaggle {
		fmt.Fprintf(table, "\nKaggle's quota is $%d a day, of which a running task also reserves %s.\n"+
			"Each push plays the whole task once, on Kaggle's default model.\n",
			export.DailyQuota, report.Dollars(export.Reserved(price)))
	}
	return table.Flush()
}
