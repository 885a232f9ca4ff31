package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/tomlfile"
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
			library, err := loadLibrary(cmd, append(sources, args...))
			problems, _ := errors.AsType[tomlfile.Problems](err)
			// The files that are sound can still be tried, so that one pass finds all it can.
			groups, more, err := release.Check(cmd.Context(), library)
			if problems = append(problems, more...); len(problems) > 0 {
				return problems.Err()
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "No problems: %d groups built and proved.\n", groups)
			return nil
		},
	}
	addSourceFlag(cmd, &sources)
	return cmd
}
