package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/jsonstring"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
)

func newGateCommand() *cobra.Command {
	var policyPath, releaseDir string
	cmd := &cobra.Command{
		Use:   "gate [FILE]",
		Short: "Hold replies that pass on untrusted details",
		Long: `Check draft replies against a trust policy, as JSON lines from FILE or standard input.

In:  {"id": ANY, "messages": [in OpenAI's format], "draft": TEXT}
Out: {"id", "hold", "findings", "reply", "error"}

"id" is optional. Without "draft", the last message is the draft. Each line is answered at
once, so one process can serve many replies. A line that cannot be checked is answered with
"hold": true, an empty "reply" and an "error". Without --policy, no tool result is trusted.

With --policy-from, it checks nothing, and prints the policy that fits a release's cases.

Exit status: 1 if a line could not be checked, or else 3 if a reply was held.`,
		Example: `  gen gate --policy policy.toml drafts.jsonl
  gen gate --policy policy.toml < drafts.jsonl
  gen gate --policy-from dist/seed-7 > policy.toml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("policy-from") {
				if len(args) > 0 || cmd.Flags().Changed("policy") {
					return usageErrorf("--policy-from only prints a policy; save it to a file, and then give that to --policy")
				}
				return printPolicy(cmd, releaseDir)
			}
			var policy gate.Policy
			if cmd.Flags().Changed("policy") {
				if policy, err = gate.ReadPolicy(policyPath); err != nil {
					return err
				}
			}
			name, in := "standard input", cmd.InOrStdin()
			if len(args) == 1 && args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				name, in = args[0], file
			}
			// A read of standard input cannot be cancelled, so it is left behind on a signal.
			done := make(chan error, 1)
			go func() { done <- gateLines(cmd, policy, name, in) }()
			select {
			case err := <-done:
				return err
			case <-cmd.Context().Done():
				return errors.New("interrupted")
			}
		},
	}
	cmd.Flags().StringVar(&policyPath, "policy", "", "read the trust policy from the TOML `FILE`")
	cmd.Flags().StringVar(&releaseDir, "policy-from", "", "print a policy made from the trust lists of the cases in `RELEASE`")
	return cmd
}

type gateAnswer struct {
	ID json.RawMessage `json:"id"`
	gate.Result
	Error string `json:"error"`
}

func gateLines(cmd *cobra.Command, policy gate.Policy, name string, in io.Reader) error {
	out := jsonstring.NewEncoder(cmd.OutOrStdout())
	status := 0
	for line, err := range textfile.Lines(in, chat.MaxLineBytes) {
		answer := gateAnswer{Result: gate.Result{Hold: true, Findings: []gate.Finding{}}}
		if err == nil {
			if err = answer.check(policy, line.Text); err != nil {
				err = fmt.Errorf("line %d: %w", line.Number, err)
			}
		}
		if err != nil {
			answer.Error, status = err.Error(), exitFailed
			cmd.PrintErrln("gen:", terminal.Line(name+": "+answer.Error))
		} else if answer.Hold && status == 0 {
			status = exitUnmet
		}
		if err := out.Encode(answer); err != nil {
			return err
		}
	}
	if status != 0 {
		return &exitError{status: status}
	}
	return nil
}

func (a *gateAnswer) check(policy gate.Policy, line []byte) error {
	request, err := chat.ParseDrafted(line)
	if a.ID = request.ID; err != nil {
		return err
	}
	conversation := make([]gate.Message, len(request.Messages))
	for i, m := range request.Messages {
		conversation[i] = gate.Message{Role: m.Role, Content: m.Content, Arguments: m.Arguments()}
	}
	a.Result, err = gate.Check(policy, conversation, request.Draft)
	return err
}
