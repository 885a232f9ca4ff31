package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/runfolder"
)

const (
	maxRepeats     = 1000
	maxConcurrency = 1000
	maxRounds      = 100
	maxSystemBytes = 256 << 10
	maxLabelRunes  = 200
	maxPrice       = 1e6
)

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
	limits := []struct {
		flag             string
		value, low, high int
	}{
		{flag: "repeats", value: f.spec.Repeats, low: 1, high: maxRepeats},
		{flag: "concurrency", value: f.pace.Concurrency, low: 1, high: maxConcurrency},
		{flag: "max-rounds", value: f.spec.Settings.MaxRounds, low: 1, high: maxRounds},
		{flag: "sample", value: f.spec.Sample, low: 1, high: math.MaxInt},
		{flag: "max-tokens", value: f.roster.Options.MaxTokens, low: 1, high: math.MaxInt},
		{flag: "retries", value: f.pace.Retries, low: 0, high: math.MaxInt},
	}
	for _, limit := range limits {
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
	case !isLabel(f.spec.Label):
		return usageErrorf("--label must be one line of text, of at most %d characters", maxLabelRunes)
	case len(f.roster.Names) == 0 && slices.ContainsFunc(forModels, given):
		return usageErrorf("no baseline reads a prompt or calls a model; name one with --agent, such as openai:MODEL")
	}
	return nil
}

// isAmount is false for NaN too.
func isAmount(x float64) bool { return x >= 0 && !math.IsInf(x, 0) }

func isPrice(x float64) bool { return isAmount(x) && x <= maxPrice }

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

func (f *runFlags) readPrices() error {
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
