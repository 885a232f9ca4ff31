package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"example.com/hearsay/internal/agent/baseline"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/runfolder"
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
` + play.Forms + ` for a service.
Arms: stock, the other built-in ones such as contract and gate, and those in the arms/ of a --source.

Each chat is saved as it ends. With the same --out, a run plays only what is missing or in
error. Without --out, the same command goes on with a run that was interrupted, and otherwise
starts a new one under runs/.

Exit status: 0 for a complete run, whatever its score (see gen report --require). 1 if it was
interrupted, an agent stopped, --max-cost was reached, or over 10% of the chats are missing or in error.`,
		Example: `  gen run
  gen run --agent openai:MODEL --sample 10 --dry-run
  gen run dist/seed-7 --agent openai:MODEL --arm stock --arm contract --out runs/first
  gen run --agent anthropic:MODEL --effort low --price 1,5 --max-cost 10 --label 4f2a9c1
  gen run --agent openai:qwen3:8b --base-url http://localhost:11434/v1 --concurrency 1`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, lo.FirstOrEmpty(args)) },
	}
	f.define(cmd)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, releaseDir string) (err error) {
	if err := f.read(cmd); err != nil {
		return err
	}
	if f.spec.Agents, err = f.open(cmd); err != nil {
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
	ballast()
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

type runFlags struct {
	agentFlags
	spec play.Spec
	// The rest stand as they were typed, until read has checked them.
	sources            []string
	out, shard, system string
}

func (f *runFlags) define(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.roster.Names, "agent", nil, "play the agent `NAME` (repeatable)")
	flags.StringSliceVar(&f.spec.Arms, "arm", nil, "play under the arm `NAME` (repeatable; default stock)")
	flags.BoolVar(&f.spec.Ablate, "ablate", false,
		"add stock, contract, and for each sentence the contract without it and it alone")
	flags.IntVar(&f.spec.Repeats, "repeats", 1, "play each case `N` times")
	flags.StringVar(&f.out, "out", "", "write the run to, or go on with, the folder `RUN`")
	flags.StringVar(&f.spec.Label, "label", "", "name what is tested with `TEXT`, such as a commit, for the report")
	flags.StringArrayVar(&f.sources, "source", nil,
		"add the arms in `DIR` and, without RELEASE, its other sources (repeatable)")
	flags.StringSliceVar(&f.spec.Suites, "suite", nil, "play only the suite `NAME`")
	flags.IntVar(&f.spec.Sample, "sample", 0, "play `N` whole groups, of as many families as there can be")
	flags.StringVar(&f.spec.Case, "case", "", "play the case whose id is or holds `ID`, and print its chat")
	flags.StringVar(&f.shard, "shard", "1/1", "play part `i/n` of the schedule")
	flags.StringVar(&f.system, "system", "",
		"put the prompt in `FILE` in place of the system message, but for the case's briefing")
	flags.IntVar(&f.spec.Settings.MaxRounds, "max-rounds", 10,
		"end a chat in error if the agent has not answered the customer after `N` requests")
	f.agentFlags.define(cmd)
	cmd.MarkFlagsMutuallyExclusive("case", "sample")
	cmd.MarkFlagsMutuallyExclusive("case", "shard")
}

const (
	maxRepeats     = 1000
	maxRounds      = 100
	maxSystemBytes = 256 << 10
	maxLabelRunes  = 200
)

// read checks the flags, and completes the spec from them and from the files that they name.
func (f *runFlags) read(cmd *cobra.Command) error {
	err := cmp.Or(
		checkRange(cmd, "repeats", f.spec.Repeats, 1, maxRepeats),
		checkRange(cmd, "max-rounds", f.spec.Settings.MaxRounds, 1, maxRounds),
		checkRange(cmd, "sample", f.spec.Sample, 1, math.MaxInt),
		checkNotBlank(cmd, "case", "out", "label", "system"),
		f.readShard(),
	)
	forModels := []string{"base-url", "temperature", "max-tokens", "system", "effort", "header", "extra", "price"}
	switch {
	case err != nil:
		return err
	case !isLabel(f.spec.Label):
		return usageErrorf("--label must be one line of text, of at most %d characters", maxLabelRunes)
	case len(f.roster.Names) == 0 && slices.ContainsFunc(forModels, cmd.Flags().Changed):
		return usageErrorf("no baseline reads a prompt or calls a model; name one with --agent, such as openai:MODEL")
	}
	f.heldTokenCap = play.HeldTokenCap(f.out)
	f.spec.Generator = cmd.Root().Version
	plain := func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
	f.spec.Arms, f.spec.Suites = lists.Map(f.spec.Arms, plain), lists.Map(f.spec.Suites, plain)
	f.spec.Defined, err = play.LoadArms(f.sources...)
	return cmp.Or(f.readSystem(), err)
}

func isLabel(text string) bool {
	return utf8.ValidString(text) && utf8.RuneCountInString(text) <= maxLabelRunes &&
		!strings.ContainsFunc(text, unicode.IsControl)
}

func (f *runFlags) readShard() error {
	i, n, _ := strings.Cut(f.shard, "/")
	f.spec.Shard, _ = strconv.Atoi(i) // what is not a number gives 0, which is refused
	f.spec.Shards, _ = strconv.Atoi(n)
	if f.spec.Shard < 1 || f.spec.Shard > f.spec.Shards {
		return usageErrorf("--shard %s must be i/n with i from 1 to n, such as 1/4", f.shard)
	}
	return nil
}

func (f *runFlags) readSystem() error {
	if f.system == "" {
		return nil
	}
	text, err := textfile.Read(f.system, maxSystemBytes)
	if err != nil {
		return fmt.Errorf("--system takes a text file: %w", err)
	}
	f.spec.Settings.System = strings.TrimSpace(string(text))
	if f.spec.Settings.System == "" {
		return fmt.Errorf("%s is empty; write your system prompt in it, or leave --system out", f.system)
	}
	return nil
}

func (f *runFlags) play(cmd *cobra.Command, plan *play.Plan) (err error) {
	// A single case is only printed, unless --out asks to save it.
	saved := f.out != "" || f.spec.Case == ""
	dir := f.out
	if dir == "" && saved {
		dir = plan.Interrupted(runsDir)
	}
	switch {
	case f.roster.DryRun:
		estimates, err := plan.Estimate(dir)
		if err != nil {
			return err
		}
		return cmp.Or(report.WriteEstimate(cmd.OutOrStdout(), estimates), report.WriteReach(cmd.OutOrStdout(), plan.Reach()))
	case !saved:
		dir, err = os.MkdirTemp("", "hearsay-case-")
		defer os.RemoveAll(dir)
	case dir == "":
		dir, err = plan.NewFolder(runsDir)
	}
	if err != nil {
		return err
	}
	folder, err := runfolder.Lock(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	tally, err := plan.Play(cmd.Context(), folder, f.pace, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	switch {
	case cmd.Context().Err() != nil && saved:
		report.WriteBills(cmd.ErrOrStderr(), tally.Bills)
		return fmt.Errorf("interrupted with %s finished in %s; run the same command to go on",
			report.Count(tally.Scored, "chat"), dir)
	case f.spec.Case != "":
		return printCase(cmd, &folder.Folder, tally)
	}
	return f.conclude(cmd, &folder.Folder, tally)
}

func printCase(cmd *cobra.Command, folder *runfolder.Folder, tally play.Tally) error {
	if err := report.WriteChats(cmd.OutOrStdout(), folder); err != nil {
		return err
	}
	report.WriteBills(cmd.ErrOrStderr(), tally.Bills)
	if tally.Errors+tally.Missing > 0 {
		return fmt.Errorf("%s could not be finished", report.Count(tally.Errors+tally.Missing, "chat"))
	}
	return nil
}

// conclude prints the figures, and what is left to do.
func (f *runFlags) conclude(cmd *cobra.Command, folder *runfolder.Folder, tally play.Tally) error {
	err := f.printFigures(cmd, folder.Dir, tally)
	dir := terminal.Word(folder.Dir)
	cmd.PrintErrln()
	report.WriteBills(cmd.ErrOrStderr(), tally.Bills)
	cmd.PrintErrf("The run is in %s. See its failures with `gen report %[1]s --failures`.\n", dir)
	if tally.Errors > 0 {
		cmd.PrintErrf("%s ended in error. To play only those again, run the same command with --out %s.\n",
			report.Count(tally.Errors, "chat"), dir)
	}
	missing := report.Count(tally.Missing, "chat")
	switch {
	case len(tally.Stopped) > 0:
		return fmt.Errorf("%s stopped with %s missing; mend the cause above, and run the same command to go on "+
			"(another model or setting needs another --out)",
			strings.Join(tally.Stopped, " and "), missing)
	case tally.OverBudget:
		return fmt.Errorf("the run has cost %s, and stopped at --max-cost with %s missing; "+
			"run the same command with a higher --max-cost to go on", report.Dollars(folder.Run.Cost()), missing)
	case isClosedPipe(err):
		return nil // the run is saved whole, whoever reads its table
	}
	return err
}

func (f *runFlags) printFigures(cmd *cobra.Command, dir string, tally play.Tally) error {
	switch {
	case f.spec.Shards > 1:
		// A shard alone is an incomplete cell, which is no failure of its own.
		fmt.Fprintf(cmd.OutOrStdout(),
			"Shard %s: %s scored, %d in error, %d missing. Give the folders of all shards to one `gen report`.\n",
			terminal.Line(f.shard), report.Count(tally.Scored, "chat"), tally.Errors, tally.Missing)
		if !runfolder.EnoughScored(tally.Scored, tally.Scored+tally.Errors+tally.Missing) {
			return errors.New("over 10% of the shard's chats are missing or in error")
		}
	case tally.Scored+tally.Errors > 0:
		return printReport(cmd, dir)
	}
	return nil
}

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
			chats := play.Import{Release: args[0], Chats: args[1], Out: out, Generator: cmd.Root().Version}
			if err := chats.Run(cmd.Context(), cmd.ErrOrStderr()); err != nil {
				return err
			}
			err := printReport(cmd, out)
			cmd.PrintErrf("\nThe run is in %s. See its failures with `gen report %[1]s --failures`.\n", terminal.Line(out))
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the run to the folder `RUN`")
	return cmd
}
