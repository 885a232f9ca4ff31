package main

import "github.com/spf13/cobra"

// commands lists the subcommands. The root command builds a release.
var commands = []func() *cobra.Command{
	newCheckCommand,
	newInitCommand,
	newListCommand,
	newShowCommand,
	newVerifyCommand,
	newDiffCommand,
	newRunCommand,
	newScoreCommand,
	newReportCommand,
	newGateCommand,
	newExportCommand,
	newPublishCommand,
}

func newRootCommand() *cobra.Command {
	root := newBuildCommand()
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	root.SilenceErrors = true // execute prints them
	root.SilenceUsage = true
	return root
}
