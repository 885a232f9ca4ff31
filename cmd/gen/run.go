package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/play/agent"
	"example.com/hearsay/internal/play/agent/baseline"
)

const (
	runsDir        = "runs"
	maxRepeats     = 1000
	maxConcurrency = 1000
	maxRounds      = 100
	maxSystemBytes = 256 << 10
)

type runFlags struct {
	spec        play.Spec
	pace        play.Pace
	options     agent.Options
	agents      []string
	sources     []string
	out         string
	shard       string
	system      string
	temperature float64
	dryRun      bool
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [RELEASE]",
		Short: "Play a release against agents, and score the chats",
		Long: `Play a release against agents, and score the chats. Without RELEASE it plays seed 7,
and without --agent every baseline, offline.

Agents: ` + strings.Join(baseline.Names(), ", ") + `,
openai:MODEL, anthropic:MODEL, gemini:MODEL, exec:COMMAND, or FILE.toml for a service.
Arms: stock, contract, gate, contract+gate, and those in the arms/ of a --source.

Each chat is saved as it ends. With the same --out, a run plays only what is missing or in
error. Without --out, the same command goes on with a run that was interrupted, and otherwise
starts a new one under runs/.`,
		Example: `  gen run
  gen run --agent openai:gpt-5-mini --sample 10 --dry-run
  gen run dist/seed-7 --agent openai:gpt-5-mini --arm stock --arm contract --out runs/first
  gen run --agent openai:qwen3:8b --base-url http://localhost:11434/v1 --concurrency 1`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := f.run(cmd, strings.Join(args, ""))
			if _, wrong := errors.AsType[*play.UsageError](err); wrong {
				return usageErrorf("%w", err)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.agents, "agent", nil, "play the agent `NAME` (repeatable)")
	flags.StringSliceVar(&f.spec.Arms, "arm", nil, "play under the arm `NAME` (repeatable; default stock)")
	flags.BoolVar(&f.spec.Ablate, "ablate", false, "add stock, contract, and for each sentence the contract without it and it alone")
	flags.IntVar(&f.spec.Repeats, "repeats", 1, "play each case `N` times")
	flags.StringVar(&f.out, "out", "", "write the run to, or go on with, the folder `RUN`")
	flags.StringArrayVar(&f.sources, "source", nil, "add the arms in `DIR` and, without RELEASE, its other sources (repeatable)")
	flags.StringSliceVar(&f.spec.Suites, "suite", nil, "play only the suite `NAME`")
	flags.IntVar(&f.spec.Sample, "sample", 0, "play `N` whole groups, spread over families and companies")
	flags.StringVar(&f.spec.Case, "case", "", "play the case whose id is or holds `ID`, and print its chat")
	flags.StringVar(&f.shard, "shard", "1/1", "play part `i/n` of the schedule")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the number of chats and an estimate of tokens, and play nothing")
	flags.StringVar(&f.system, "system", "", "put the prompt in `FILE` in place of the system message, but for the case's briefing")
	flags.StringVar(&f.options.BaseURL, "base-url", "", "send openai: agents to the compatible server at `URL`")
	flags.IntVar(&f.options.MaxTokens, "max-tokens", 4096, "cap each reply of a model at `N` tokens")
	flags.Float64Var(&f.temperature, "temperature", 0, "sample at temperature `T` (default: none is sent)")
	flags.IntVar(&f.spec.Settings.MaxRounds, "max-rounds", 10, "end a chat in error if the agent has not replied after `N` requests")
	flags.IntVar(&f.pace.Concurrency, "concurrency", 8, "play `N` chats at once for each agent")
	flags.Float64Var(&f.pace.RPM, "rpm", 0, "send each agent at most `N` requests a minute (default: no limit)")
	flags.DurationVar(&f.pace.Timeout, "timeout", 2*time.Minute, "give up on a request after `DURATION`, such as 90s")
	flags.IntVar(&f.pace.Retries, "retries", 5, "send a request again up to `N` times after a rate limit, server error or time-out")
	cmd.MarkFlagsMutuallyExclusive("case", "sample")
	cmd.MarkFlagsMutuallyExclusive("case", "shard")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, releaseDir string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	if err := f.read(cmd); err != nil {
		return err
	}
	defer f.closeAgents()
	if err := f.openAgents(cmd); err != nil {
		return err
	}
	sources := f.sources
	if releaseDir != "" {
		sources = nil // they add only arms to a release that is built already
	}
	releaseDir, cleanup, err := openRelease(cmd, releaseDir, sources)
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

// check refuses flags that are out of range.
func (f *runFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	for _, limit := range []struct {
		flag             string
		value, low, high int
	}{
		{"repeats", f.spec.Repeats, 1, maxRepeats},
		{"concurrency", f.pace.Concurrency, 1, maxConcurrency},
		{"max-rounds", f.spec.Settings.MaxRounds, 1, maxRounds},
		{"sample", f.spec.Sample, 1, math.MaxInt},
		{"max-tokens", f.options.MaxTokens, 1, math.MaxInt},
		{"retries", f.pace.Retries, 0, math.MaxInt},
	} {
		if given(limit.flag) && limit.value < limit.low {
			return usageErrorf("--%s must be at least %d", limit.flag, limit.low)
		}
		if limit.value > limit.high {
			return usageErrorf("--%s must be at most %d", limit.flag, limit.high)
		}
	}
	for _, flag := range []string{"case", "out", "system", "base-url"} {
		if given(flag) && strings.TrimSpace(cmd.Flag(flag).Value.String()) == "" {
			return usageErrorf("--%s is empty; give it a value, or leave it out", flag)
		}
	}
	usable := func(x float64) bool { return x >= 0 && !math.IsInf(x, 0) }
	i, n, _ := strings.Cut(f.shard, "/")
	f.spec.Shard, _ = strconv.Atoi(i) // what is not a number gives 0, which is refused
	f.spec.Shards, _ = strconv.Atoi(n)
	switch {
	case f.spec.Shard < 1 || f.spec.Shard > f.spec.Shards:
		return usageErrorf("--shard %s must be i/n with i from 1 to n, such as 1/4", f.shard)
	case f.pace.Timeout <= 0:
		return usageErrorf("--timeout must be longer than 0, such as 90s")
	case !usable(f.pace.RPM):
		return usageErrorf("--rpm must be a number that is not negative")
	case !usable(f.temperature):
		return usageErrorf("--temperature must be a number that is not negative")
	case len(f.agents) == 0 && (given("base-url") || given("temperature") || given("max-tokens") || given("system")):
		return usageErrorf("no baseline reads a prompt or calls a model; name one with --agent, such as openai:MODEL")
	case given("base-url") && !slices.ContainsFunc(f.agents, func(name string) bool { return strings.HasPrefix(name, "openai:") }):
		return usageErrorf("--base-url is only for openai: agents; to move another provider, set ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL")
	}
	return nil
}

// read completes the spec from the flags and the files that they name.
func (f *runFlags) read(cmd *cobra.Command) (err error) {
	f.spec.Generator = cmd.Root().Version
	f.options.Warn = func(message string) { cmd.PrintErrln(terminal.Text(message)) }
	if cmd.Flags().Changed("temperature") {
		f.options.Temperature = &f.temperature
	}
	for _, names := range [][]string{f.spec.Arms, f.spec.Suites} {
		for i, name := range names {
			names[i] = strings.ToLower(strings.TrimSpace(name))
		}
	}
	if f.system != "" {
		text, err := textfile.Read(f.system, maxSystemBytes)
		if err != nil {
			return fmt.Errorf("--system takes a text file: %w", err)
		}
		if f.spec.Settings.System = strings.TrimSpace(string(text)); f.spec.Settings.System == "" {
			return fmt.Errorf("%s is empty; write your system prompt in it, or leave --system out", f.system)
		}
	}
	f.spec.Defined, err = play.LoadArms(f.sources...)
	return err
}

func (f *runFlags) openAgents(cmd *cobra.Command) error {
	if len(f.agents) == 0 {
		f.agents = baseline.Names()
	}
	opened := map[string]bool{}
	for _, name := range f.agents {
		if opened[name] {
			continue
		}
		opened[name] = true
		a, err := f.openAgent(name)
		if _, wrong := errors.AsType[*exitError](err); err != nil && f.dryRun && !wrong {
			// An estimate needs no key.
			cmd.PrintErrln("Before a real run:", terminal.Text(err.Error()))
		} else if err != nil {
			return err
		}
		f.spec.Agents = append(f.spec.Agents, play.NamedAgent{Name: name, Agent: a})
	}
	return nil
}

func (f *runFlags) openAgent(name string) (agent.Agent, error) {
	if chat.IsBaseline(name) {
		a, err := baseline.Open(name)
		if err != nil {
			return nil, usageErrorf("%w", err)
		}
		return a, nil
	}
	a, err := agent.Open(name, f.options)
	if errors.Is(err, agent.ErrUnknown) {
		return nil, usageErrorf("%w", err)
	}
	return a, err
}

func (f *runFlags) closeAgents() {
	for _, named := range f.spec.Agents {
		if named.Agent != nil {
			_ = named.Agent.Close() // every chat is on disk by now
		}
	}
}
