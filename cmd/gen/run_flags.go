package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/play/agent"
	"example.com/hearsay/internal/play/runfolder"
)

const (
	maxRepeats     = 1000
	maxConcurrency = 1000
	maxRounds      = 100
	maxSystemBytes = 256 << 10
	maxLabelRunes  = 200
	maxPrice       = 1e6
)

type runFlags struct {
	spec   play.Spec
	pace   play.Pace
	roster play.Roster

	sources, headers, prices  []string
	out, shard, system, extra string
	temperature               float64
	dryRun                    bool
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
	flags.BoolVar(&f.dryRun, "dry-run", false,
		"print the chats, their tokens and the bound that they could prove, and play nothing")

	options := &f.roster.Options
	flags.StringVar(&f.system, "system", "",
		"put the prompt in `FILE` in place of the system message, but for the case's briefing")
	flags.StringVar(&options.BaseURL, "base-url", "",
		"send openai: and openai-responses: agents to the server at `URL`")
	flags.IntVar(&options.MaxTokens, "max-tokens", agent.DefaultMaxTokens,
		"cap each reply of a model at `N` tokens, reasoning included")
	flags.Float64Var(&f.temperature, "temperature", 0, "sample at temperature `T` (default: none is sent)")
	flags.StringVar(&options.Effort, "effort", "", "ask a model for the reasoning effort `E`, such as low or high")
	flags.StringArrayVar(&f.headers, "header", nil, "send a model the header `'NAME: VALUE'` (repeatable)")
	flags.StringVar(&f.extra, "extra", "", "merge the object `JSON` into each request to a model")
	flags.IntVar(&f.spec.Settings.MaxRounds, "max-rounds", 10,
		"end a chat in error if the agent has not answered the customer after `N` requests")

	flags.StringArrayVar(&f.prices, "price", nil,
		"count `IN,OUT` dollars for a million input and output tokens (one for each agent)")
	flags.Float64Var(&f.pace.MaxCost, "max-cost", 0, "begin no more chats once the run has cost `USD`; needs --price")
	flags.IntVar(&f.pace.Concurrency, "concurrency", 8, "play `N` chats at once for each agent")
	flags.Float64Var(&f.pace.RPM, "rpm", 0, "send each agent at most `N` requests a minute (default: no limit)")
	flags.DurationVar(&f.pace.Timeout, "timeout", 2*time.Minute, "give up on a request after `DURATION`, such as 90s")
	flags.IntVar(&f.pace.Retries, "retries", 5,
		"send a request again up to `N` times after a rate limit, server error or time-out")
	cmd.MarkFlagsMutuallyExclusive("case", "sample")
	cmd.MarkFlagsMutuallyExclusive("case", "shard")
}

// read checks the flags, and completes the spec from them and from the files that they name.
func (f *runFlags) read(cmd *cobra.Command) error {
	err := cmp.Or(f.checkCounts(cmd), f.checkValues(cmd), f.readShard(), f.readPrices(), f.readModelOptions(cmd))
	if err != nil {
		return err
	}
	f.spec.Generator = cmd.Root().Version
	for _, names := range [][]string{f.spec.Arms, f.spec.Suites} {
		for i, name := range names {
			names[i] = strings.ToLower(strings.TrimSpace(name))
		}
	}
	if err := f.readSystem(); err != nil {
		return err
	}
	f.spec.Defined, err = play.LoadArms(f.sources...)
	return err
}

func (f *runFlags) checkCounts(cmd *cobra.Command) error {
	for _, limit := range []struct {
		flag             string
		value, low, high int
	}{
		{flag: "repeats", value: f.spec.Repeats, low: 1, high: maxRepeats},
		{flag: "concurrency", value: f.pace.Concurrency, low: 1, high: maxConcurrency},
		{flag: "max-rounds", value: f.spec.Settings.MaxRounds, low: 1, high: maxRounds},
		{flag: "sample", value: f.spec.Sample, low: 1, high: math.MaxInt},
		{flag: "max-tokens", value: f.roster.Options.MaxTokens, low: 1, high: math.MaxInt},
		{flag: "retries", value: f.pace.Retries, low: 0, high: math.MaxInt},
	} {
		if cmd.Flags().Changed(limit.flag) && limit.value < limit.low {
			return usageErrorf("--%s must be at least %d", limit.flag, limit.low)
		}
		if limit.value > limit.high {
			return usageErrorf("--%s must be at most %d", limit.flag, limit.high)
		}
	}
	return nil
}

func (f *runFlags) checkValues(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	for _, flag := range []string{"case", "out", "label", "system", "base-url", "effort", "extra"} {
		if given(flag) && strings.TrimSpace(cmd.Flag(flag).Value.String()) == "" {
			return usageErrorf("--%s is empty; give it a value, or leave it out", flag)
		}
	}
	forModels := []string{"base-url", "temperature", "max-tokens", "system", "effort", "header", "extra", "price"}
	switch {
	case f.pace.Timeout <= 0:
		return usageErrorf("--timeout must be longer than 0, such as 90s")
	case !isAmount(f.pace.RPM):
		return usageErrorf("--rpm must be a number that is not negative")
	case !isAmount(f.temperature):
		return usageErrorf("--temperature must be a number that is not negative")
	case given("max-cost") && (!isAmount(f.pace.MaxCost) || f.pace.MaxCost == 0):
		return usageErrorf("--max-cost must be a number of dollars above 0, such as 5")
	case given("max-cost") && !given("price"):
		return usageErrorf("--max-cost needs --price IN,OUT, the dollars for a million input and output tokens")
	case utf8.RuneCountInString(f.spec.Label) > maxLabelRunes, !utf8.ValidString(f.spec.Label),
		strings.ContainsFunc(f.spec.Label, unicode.IsControl):
		return usageErrorf("--label must be one line of text, of at most %d characters", maxLabelRunes)
	case len(f.roster.Names) == 0 && slices.ContainsFunc(forModels, given):
		return usageErrorf("no baseline reads a prompt or calls a model; name one with --agent, such as openai:MODEL")
	}
	return nil
}

// isAmount is false for NaN too.
func isAmount(x float64) bool { return x >= 0 && !math.IsInf(x, 0) }

func (f *runFlags) readShard() error {
	i, n, _ := strings.Cut(f.shard, "/")
	f.spec.Shard, _ = strconv.Atoi(i) // what is not a number gives 0, which is refused
	f.spec.Shards, _ = strconv.Atoi(n)
	if f.spec.Shard < 1 || f.spec.Shard > f.spec.Shards {
		return usageErrorf("--shard %s must be i/n with i from 1 to n, such as 1/4", f.shard)
	}
	return nil
}

func (f *runFlags) readPrices() error {
	for _, text := range f.prices {
		first, second, _ := strings.Cut(text, ",")
		input, inputErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
		output, outputErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
		if cmp.Or(inputErr, outputErr) != nil || !isAmount(min(input, output)) || max(input, output) > maxPrice {
			return usageErrorf("--price %s must be the dollars for a million input and output tokens, such as 0.25,2",
				text)
		}
		f.roster.Prices = append(f.roster.Prices, runfolder.Price{Input: input, Output: output})
	}
	return nil
}

func (f *runFlags) readModelOptions(cmd *cobra.Command) (err error) {
	options := &f.roster.Options
	options.Effort = strings.ToLower(strings.TrimSpace(options.Effort))
	if cmd.Flags().Changed("temperature") {
		options.Temperature = &f.temperature
	}
	if !cmd.Flags().Changed("max-tokens") {
		options.MaxTokens = play.HeldTokenCap(f.out)
	}
	options.Header, err = agent.ParseHeaders(f.headers)
	if err != nil {
		return usageErrorf("--header %w", err)
	}
	if f.extra == "" {
		return nil
	}
	options.Extra, err = agent.ParseExtra(f.extra)
	if err != nil {
		return usageErrorf("--extra %w", err)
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
