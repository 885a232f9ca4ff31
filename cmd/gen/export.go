package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/release/export"
)

func newExportCommand() *cobra.Command {
	var harness, out string
	choices := strings.Join(export.Harnesses(), " or ")
	cmd := &cobra.Command{
		Use:   "export RELEASE --to HARNESS",
		Short: "Write a release out for Kaggle Benchmarks or promptfoo",
		Long: `Verify a release, and write it out for another harness.

  kaggle-task  one Kaggle Benchmarks task for each suite, under the arms stock and contract
  promptfoo    a folder in which "promptfoo eval" plays every case under both arms

Inspect needs no export: see docs/harnesses.md.`,
		Example: `  gen export dist/seed-7 --to kaggle-task
  gen export dist/seed-7 --to promptfoo --out evals/hearsay`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(export.Harnesses(), harness) {
				return usageErrorf("--to must be %s", choices)
			}
			dir, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			m, err := release.Verify(cmd.Context(), args[0], release.VerifyOptions{Work: workOf(cmd, 0)})
			if err != nil {
				return err
			}
			out = cmp.Or(out, filepath.Join("dist", filepath.Base(dir)+"-"+harness))
			if err := export.Write(harness, os.DirFS(dir), m, out); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Exported %d cases to %s\n", m.Counts.Cases, terminal.Line(out))
			return nil
		},
	}
	cmd.Flags().StringVar(&harness, "to", "", "the `HARNESS`: "+choices)
	cmd.Flags().StringVar(&out, "out", "", "write to the new folder `DIR` (default dist/RELEASE-HARNESS)")
	completions := cobra.FixedCompletions(export.Harnesses(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("to", completions)
	return cmd
}
