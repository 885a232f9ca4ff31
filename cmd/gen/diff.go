package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/release"
)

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
			_, err = fmt.Fprint(cmd.OutOrStdout(), terminal.Text(changes.String()))
			return err
		},
	}
}
