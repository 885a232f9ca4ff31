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
