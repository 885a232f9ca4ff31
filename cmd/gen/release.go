package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/release/view"
	"example.com/hearsay/internal/runfolder"
)

// releaseOrDefault returns dir or, if that is "", a temporary folder with the
// reference seed's release of the library and the sources.
func releaseOrDefault(cmd *cobra.Command, dir string, sources []string) (path string, cleanup func(), err error) {
	if dir != "" {
		return dir, func() {}, nil
	}
	chosen := referenceSelection
	chosen.sources = sources
	plan, err := chosen.plan(cmd)
	if err != nil {
		return "", nil, err
	}
	temporary, err := os.MkdirTemp("", "hearsay-")
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(temporary, "release")
	cleanup = func() { os.RemoveAll(temporary) }
	if _, err := release.Build(cmd.Context(), plan, path, workOf(cmd, 0)); err != nil {
		cleanup()
		return "", nil, err
	}
	return path, cleanup, nil
}

func newShowCommand() *cobra.Command {
	chosen := referenceSelection
	var id string
	cmd := &cobra.Command{
		Use:   "show [RELEASE]",
		Short: "Print a group as the agent sees it, with the differences marked",
		Long: `Prints the first group that the flags select, from a release or else straight
from the library: what all its cases share, then what each has of its own.`,
		Example: `  gen show --family store-credit
  gen show --source mine --company quillby --suite tooltrap
  gen show dist/seed-7 --case larkspur.coupon`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			group, err := findGroup(cmd, args, &chosen, id)
			if err != nil {
				return err
			}
			return view.Print(cmd.OutOrStdout(), group)
		},
	}
	chosen.addFlags(cmd)
	cmd.Flags().StringVar(&id, "case", "", "the group of the first case whose id is or holds `ID`")
	return cmd
}

func findGroup(cmd *cobra.Command, args []string, chosen *selection, id string) ([]*dataset.Case, error) {
	filter := view.Filter{Selection: chosen.Selection, ID: id}
	if len(args) == 1 {
		if slices.ContainsFunc([]string{"seed", "source", "preset", "split"}, cmd.Flags().Changed) {
			return nil, usageErrorf("a release has its own seed, sources and preset; " +
				"leave out those flags, or the release")
		}
		return filter.First(view.Groups(runfolder.CasesIn(args[0])))
	}
	plan, err := chosen.plan(cmd)
	if err != nil {
		return nil, err
	}
	return filter.First(plan.Groups())
}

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

func newDiffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Say what changed between two releases",
		Long: `Lists the families, wordings and checks that changed from one release to
another, and says whether scores on the two can be compared.`,
		Example: "  gen diff dist/seed-7 dist/seed-8",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			changes, err := release.Diff(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), terminal.Text(changes.Text))
			return err
		},
	}
}
