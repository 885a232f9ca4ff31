package main

import (
	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/play"
)

func newScoreCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "score RELEASE CHATS --out RUN",
		Short: "Score chats that were played elsewhere",
		Long: `Score chats that were played elsewhere, and make a run of them for gen report.

CHATS is an Inspect log (.eval or .json), a Kaggle Benchmarks .run.json, or a JSONL file.

Each line of a JSONL file is an object with the case's "id", and "messages" in OpenAI's or
Anthropic's format. It may have "agent" (default: the file's name), "arm" (stock), "repeat" (0)
and "error". The opening system and user messages may be left out.

Exit status: 1 if a chat cannot be read, or if over 10% of a suite's chats are missing or in error.`,
		Example: `  gen score dist/seed-7 my-agent.jsonl --out runs/my-agent
  gen score dist/seed-7 logs/tooltrap.eval --out runs/inspect`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" {
				return usageErrorf("give the folder for the verdicts with --out, such as --out runs/scored")
			}
			ballast()
			if err := importChats(cmd, args[0], args[1], out); err != nil {
				return err
			}
			err := printReport(cmd, out)
			cmd.PrintErrf("\nThe run is in %s. See its failures with `gen report %[1]s --failures`.\n",
				terminal.Line(out))
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the run to the folder `RUN`")
	return cmd
}

// importChats lets go of the release before the report needs the memory.
func importChats(cmd *cobra.Command, releaseDir, chatsFile, out string) error {
	arms, err := play.LoadArms()
	if err != nil {
		return err
	}
	release, err := play.OpenRelease(releaseDir)
	if err != nil {
		return err
	}
	defer release.Close()
	chats := play.Import{Release: release, Chats: chatsFile, Out: out, Defined: arms, Generator: cmd.Root().Version}
	return chats.Run(cmd.Context(), cmd.ErrOrStderr())
}
