package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/gating"
	"example.com/hearsay/internal/runfolder"
)

type gateFlags struct {
	policyPath, releaseDir string
	explain                bool
}

func newGateCommand() *cobra.Command {
	var flags gateFlags
	cmd := &cobra.Command{
		Use:   "gate [FILE]",
		Short: "Hold replies and tool calls that pass on untrusted details",
		Long: `Check replies and tool calls against a trust policy, as JSON lines from FILE or standard input.

A reply:   {"messages": [...], "draft": TEXT}
A call:    {"messages": [...], "call": {"name": TOOL, "arguments": {...}}}
A stream:  {"stream": NAME, "messages": [...]}, then {"stream": NAME, "piece": TEXT}
           for each piece, then {"stream": NAME, "end": true}
Each gets: {"id", "hold", "findings", "reply", "error"}

"messages" is in OpenAI's or Anthropic's format. "id" is optional. Without "draft", the last
message is the draft. Each line is answered at once, so one process can serve many replies.
A line that cannot be checked is answered with "hold": true, an empty "reply" and an "error".
Without --policy, no tool result is trusted.

With --explain, it checks nothing, and shows what the policy trusts in the lines' tool results.
With --policy-from, it checks nothing, and prints the policy that fits a release's cases.

Exit status: 1 if a line could not be checked, or else 3 if something was held.`,
		Example: `  gen gate --policy policy.toml drafts.jsonl
  gen gate --policy policy.toml --explain < drafts.jsonl
  gen gate --policy-from dist/seed-7 > policy.toml`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.policyPath, "policy", "", "read the trust policy from the TOML `FILE`")
	cmd.Flags().StringVar(&flags.releaseDir, "policy-from", "",
		"print a policy made from the trust lists of the cases in `RELEASE`")
	cmd.Flags().BoolVar(&flags.explain, "explain", false,
		"show which fields the policy trusts and why, and which of its rules matched nothing")
	return cmd
}

func (f *gateFlags) run(cmd *cobra.Command, args []string) (err error) {
	if cmd.Flags().Changed("policy-from") {
		if len(args) > 0 || cmd.Flags().Changed("policy") || f.explain {
			return usageErrorf("--policy-from only prints a policy; save it to a file, and then give that to --policy")
		}
		return printPolicy(cmd, f.releaseDir)
	}
	var policy gate.Policy
	if cmd.Flags().Changed("policy") {
		policy, err = gate.ReadPolicy(f.policyPath)
		if err != nil {
			return err
		}
	}
	name := "standard input"
	in := cmd.InOrStdin()
	if len(args) == 1 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		name = args[0]
		in = file
	}
	// A read of standard input cannot be cancelled, so it is left behind on a signal.
	done := make(chan error, 1)
	go func() { done <- f.answer(cmd, policy, name, in) }()
	select {
	case err := <-done:
		return err
	case <-cmd.Context().Done():
		return errors.New("interrupted")
	}
}

func (f *gateFlags) answer(cmd *cobra.Command, policy gate.Policy, name string, in io.Reader) error {
	if f.explain {
		if err := gating.Explain(policy, in, cmd.OutOrStdout()); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
	warn := func(err error) { cmd.PrintErrln("gen:", terminal.Line(name+": "+err.Error())) }
	outcome, err := gating.Serve(policy, in, cmd.OutOrStdout(), warn)
	switch {
	case err != nil:
		return err
	case outcome.Failed:
		return &exitError{status: exitFailed}
	case outcome.Held:
		return &exitError{status: exitUnmet}
	}
	return nil
}

func printPolicy(cmd *cobra.Command, dir string) error {
	trust, warnings, err := gating.JoinTrust(runfolder.CasesIn(dir))
	if err != nil {
		return err
	}
	if len(trust) == 0 {
		return fmt.Errorf("no case in %s says what to trust; give the folder of a release", dir)
	}
	for _, warning := range warnings {
		cmd.PrintErrln(terminal.Line("warning: " + warning))
	}
	return gating.WritePolicy(cmd.OutOrStdout(), trust)
}
