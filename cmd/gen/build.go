package main

import "github.com/spf13/cobra"

func newBuildCommand() *cobra.Command {
	return &cobra.Command{
		Use:  "gen",
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}
