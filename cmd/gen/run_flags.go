package main

import (
	"time"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/play"
)

type runFlags struct {
	spec   play.Spec
	pace   play.Pace
	roster play.Roster

	// The rest stand as they were typed, until read has checked them.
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
