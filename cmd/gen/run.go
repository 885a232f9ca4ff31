package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/baseline"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/play"
)

const runsDir = "runs"

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [RELEASE]",
		Short: "Play a release against agents, and score the chats",
		Long: `Play a release against agents, and score the chats. Without RELEASE it plays seed 7,
and without --agent every baseline, offline.

Agents: ` + strings.Join(baseline.Names(), ", ") + `,
` + agent.Forms + ` for a service.
Arms: stock, the other built-in ones such as contract and gate, and those in the arms/ of a --source.

Each chat is saved as it ends. With the same --out, a run plays only what is missing or in
error. Without --out, the same command goes on with a run that was interrupted, and otherwise
starts a new one under runs/.`,
		Example: `  gen run
  gen run --agent openai:MODEL --sample 10 --dry-run
  gen run dist/seed-7 --agent openai:MODEL --arm stock --arm contract --out runs/first
  gen run --agent anthropic:MODEL --effort low --price 1,5 --max-cost 10 --label 4f2a9c1
  gen run --agent openai:qwen3:8b --base-url http://localhost:11434/v1 --concurrency 1`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var releaseDir string
			if len(args) == 1 {
				releaseDir = args[0]
			}
			err := f.run(cmd, releaseDir)
			if _, wrong := errors.AsType[*play.UsageError](err); wrong {
				return usageErrorf("%w", err)
			}
			return err
		},
	}
	f.define(cmd)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, releaseDir string) (err error) {
	if err := f.read(cmd); err != nil {
		return err
	}
	f.roster.Options.Warn = func(message string) { cmd.PrintErrln(terminal.Text(message)) }
	if f.dryRun {
		f.roster.KeyIsMissing = func(err error) { cmd.PrintErrln("Before a real run:", terminal.Text(err.Error())) }
	}
	f.spec.Agents, err = f.roster.Open()
	if err != nil {
		return err
	}
	defer play.CloseAgents(f.spec.Agents)

	sources := f.sources
	if releaseDir != "" {
		sources = nil // they add only arms to a release that is built already
	}
	releaseDir, cleanup, err := releaseOrDefault(cmd, releaseDir, sources)
	if err != nil {
		return err
	}
	defer cleanup()
	release, err := play.OpenRelease(releaseDir)
	if err != nil {
		return err
	}
	defer release.Close()
	plan, err := play.NewPlan(release, f.spec)
	if err != nil {
		return err
	}
	return f.play(cmd, plan)
}
