package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/release/groupview"
)

func newShowCommand() *cobra.Command {
	chosen := selection{seed: referenceSeed}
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
			if errors.Is(err, groupview.ErrNoCase) {
				return usageErrorf("%w", err)
			}
			if err != nil {
				return err
			}
			return groupview.Print(cmd.OutOrStdout(), group)
		},
	}
	chosen.addFlags(cmd)
	cmd.Flags().StringVar(&id, "case", "", "the group of the first case whose id is or holds `ID`")
	return cmd
}

func findGroup(cmd *cobra.Command, args []string, chosen *selection, id string) ([]*dataset.Case, error) {
	filter := groupview.Filter{Selection: chosen.Selection, ID: id}
	if len(args) == 1 {
		if slices.ContainsFunc([]string{"seed", "source", "preset", "split"}, cmd.Flags().Changed) {
			return nil, usageErrorf("a release has its own seed, sources and preset; " +
				"leave out those flags, or the release")
		}
		return filter.InFolder(args[0])
	}
	chosen.Variants = 1
	plan, err := chosen.plan(cmd)
	if err != nil {
		return nil, err
	}
	return filter.InPlan(plan)
}
