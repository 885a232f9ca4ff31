package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/release"
)

func newVerifyCommand() *cobra.Command {
	var rebuild bool
	var jobs uint
	cmd := &cobra.Command{
		Use:   "verify RELEASE",
		Short: "Check a release's hashes, schema and invariants",
		Long: `Checks every hash, every case against the schema, every invariant of every
group, the vectors, and that the Parquet equals the JSONL. It reads nothing
outside the release's folder.`,
		Example: "  gen verify dist/seed-7 --rebuild",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			boundMemory()
			options := release.VerifyOptions{Work: workOf(cmd, jobs), Rebuild: rebuild}
			manifest, err := release.Verify(cmd.Context(), args[0], options)
			if err != nil {
				return err
			}
			printRelease(cmd, "Verified", args[0], manifest)
			if rebuild {
				fmt.Fprintln(cmd.OutOrStdout(), "Its sources give the same bytes.")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&rebuild, "rebuild", false, "also build it again from its sources, and compare the bytes")
	addJobsFlag(cmd, &jobs)
	return cmd
}
