package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/release"
)

func newCheckCommand() *cobra.Command {
	var sources []string
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Validate sources, and the cases that they would give",
		Long: `Reports every mistake in a source folder at once, then tries its wordings in
cases and proves those. Without a folder it checks the built-in library.`,
		Example: "  gen check mine",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sources = append(sources, args...)
			library, err := loadLibrary(cmd, sources)
			problems, _ := errors.AsType[tomlfile.Problems](err)
			_, err = play.LoadArms(sources...)
			inArms, _ := errors.AsType[tomlfile.Problems](err)
			// The files that are sound can still be tried, so that one pass finds all it can.
			groups, more, err := release.Check(cmd.Context(), library)
			if problems = slices.Concat(problems, inArms, more); len(problems) > 0 {
				return problems.Err()
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "No problems: %d groups keep every invariant.\nWhether a case is fair and reads well is for you to judge: see `gen show`, and the rules in docs/authoring.md.\n", groups)
			return nil
		},
	}
	addSourceFlag(cmd, &sources)
	return cmd
}
