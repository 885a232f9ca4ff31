package main

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/agent/model"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/runfolder"
)

const (
	maxConcurrency = 1000
	maxPrice       = 1e6
)

// agentFlags say how agents are reached and how hard they are driven, for every command that calls one.
type agentFlags struct {
	// The command fills in roster.Names.
	roster play.Roster
	pace   play.Pace
	// heldTokenCap, unless it is 0, takes the place of the default of --max-tokens.
	heldTokenCap int

	headers, prices []string
	extra           string
	temperature     float64
}

func (f *agentFlags) define(cmd *cobra.Command) {
	flags := cmd.Flags()
	options := &f.roster.Options
	flags.BoolVar(&f.roster.DryRun, "dry-run", false,
		"print what would be sent, with its tokens and cost, and send nothing")
	flags.StringVar(&options.BaseURL, "base-url", "",
		"send openai: and openai-responses: agents to the server at `URL`")
	flags.IntVar(&options.MaxTokens, "max-tokens", model.DefaultMaxTokens,
		"cap each reply of a model at `N` tokens, reasoning included")
	flags.Float64Var(&f.temperature, "temperature", 0, "sample at temperature `T` (default: none is sent)")
	flags.StringVar(&options.Effort, "effort", "", "ask a model for the reasoning effort `E`, such as low or high")
	flags.StringArrayVar(&f.headers, "header", nil, "send a model the header `'NAME: VALUE'` (repeatable)")
	flags.StringVar(&f.extra, "extra", "", "merge the object `JSON` into each request to a model")
	flags.StringArrayVar(&f.prices, "price", nil,
		"count `IN,OUT` dollars for a million input and output tokens (one for each agent)")
	flags.Float64Var(&f.pace.MaxCost, "max-cost", 0, "begin no more chats once the run has cost `USD`; needs --price")
	flags.IntVar(&f.pace.Concurrency, "concurrency", 8, "play `N` chats at once for each agent")
	flags.Float64Var(&f.pace.RPM, "rpm", 0, "send each agent at most `N` requests a minute (default: no limit)")
	flags.DurationVar(&f.pace.Timeout, "timeout", 2*time.Minute, "give up on a request after `DURATION`, such as 90s")
	flags.IntVar(&f.pace.Retries, "retries", 5,
		"send a request again up to `N` times after a rate limit, server error or time-out")
}

// open checks the flags and opens the roster's agents, which the caller closes with [play.CloseAgents].
func (f *agentFlags) open(cmd *cobra.Command) ([]play.NamedAgent, error) {
	if err := cmp.Or(f.check(cmd), f.readPrices(), f.readModelOptions(cmd)); err != nil {
		return nil, err
	}
	f.roster.Options.Timeout = f.pace.Timeout
	f.roster.Options.Warn = func(message string) { cmd.PrintErrln(terminal.Text(message)) }
	return f.roster.Open()
}

func (f *agentFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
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
	}
	return cmp.Or(
		checkRange(cmd, "concurrency", f.pace.Concurrency, 1, maxConcurrency),
		checkRange(cmd, "max-tokens", f.roster.Options.MaxTokens, 1, math.MaxInt),
		checkRange(cmd, "retries", f.pace.Retries, 0, math.MaxInt),
		checkNotBlank(cmd, "base-url", "effort", "extra"),
	)
}

// checkRange holds a flag that was given to its limits.
func checkRange(cmd *cobra.Command, flag string, value, low, high int) error {
	switch {
	case cmd.Flags().Changed(flag) && value < low:
		return usageErrorf("--%s must be at least %d", flag, low)
	case value > high:
		return usageErrorf("--%s must be at most %d", flag, high)
	}
	return nil
}

func checkNotBlank(cmd *cobra.Command, flags ...string) error {
	for _, flag := range flags {
		if cmd.Flags().Changed(flag) && strings.TrimSpace(cmd.Flag(flag).Value.String()) == "" {
			return usageErrorf("--%s is empty; give it a value, or leave it out", flag)
		}
	}
	return nil
}

// isAmount is false for NaN too.
func isAmount(x float64) bool { return x >= 0 && !math.IsInf(x, 0) }

func isPrice(x float64) bool { return isAmount(x) && x <= maxPrice }

func (f *agentFlags) readPrices() error {
	for _, text := range f.prices {
		first, second, _ := strings.Cut(text, ",")
		input, inputErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
		output, outputErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
		if inputErr != nil || outputErr != nil || !isPrice(input) || !isPrice(output) {
			return usageErrorf("--price %s must be the dollars for a million input and output tokens, such as 0.25,2",
				text)
		}
		f.roster.Prices = append(f.roster.Prices, runfolder.Price{Input: input, Output: output})
	}
	return nil
}

func (f *agentFlags) readModelOptions(cmd *cobra.Command) (err error) {
	options := &f.roster.Options
	options.Effort = strings.ToLower(strings.TrimSpace(options.Effort))
	if cmd.Flags().Changed("temperature") {
		options.Temperature = &f.temperature
	}
	if !cmd.Flags().Changed("max-tokens") {
		options.MaxTokens = f.heldTokenCap
	}
	if options.Header, err = model.ParseHeaders(f.headers); err != nil {
		return usageErrorf("--header %w", err)
	}
	if options.Extra, err = model.ParseExtra(cmp.Or(f.extra, "{}")); err != nil {
		return usageErrorf("--extra %w", err)
	}
	return nil
}
