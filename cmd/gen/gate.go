package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/gating"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/runfolder"
)

const standardInput = "standard input"

type gateFlags struct {
	policyPath, draftFrom string
	explain               bool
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
Each gets: {"id", "hold", "findings", "reply", "error"}, and on a hold "retry" and "fallback"

"messages" is a history in any form that gen audit reads. "id" is optional. Retrieved texts go in
"documents": [{"name", "text", "trusted", "after"}], where "after" counts the messages before one.
Each line is answered at once, so one process can serve many replies. Only the end of a stream has
its "hold" and "findings". In a finding, "start" and "end" count UTF-8 bytes.

Without "draft", the last message is the draft, and the line is also held if the chat has anything
else that should have been. "earlier" then counts those, and gen audit shows them.
A line that cannot be checked is answered with "hold": true, an empty "reply" and an "error".
Without --policy, no tool result is trusted.

With --explain, it checks nothing, and shows what the policy trusts in a log's tool results.
With --policy-from, it checks nothing, and prints a policy: a commented draft from recorded
chats, or the one that fits a release's cases.

Exit status: 1 if a line could not be checked, or else 3 if something was held.`,
		Example: `  gen gate --policy-from chats.jsonl > policy.toml
  gen gate --policy policy.toml --explain chats.jsonl
  gen gate --policy policy.toml < drafts.jsonl`,
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.policyPath, "policy", "", "read the trust policy from the TOML `FILE`")
	cmd.Flags().StringVar(&flags.draftFrom, "policy-from", "",
		"print a policy for the tool results in `LOG` and any further FILEs, or for the cases in a release's folder")
	cmd.Flags().BoolVar(&flags.explain, "explain", false,
		"show which fields the policy trusts and why, and which of its rules matched nothing")
	return cmd
}

func (f *gateFlags) run(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("policy-from") {
		return f.printPolicy(cmd, args)
	}
	if len(args) > 1 {
		return usageErrorf("gate reads one FILE; give several logs to gen audit")
	}
	policy, err := readPolicy(cmd, f.policyPath)
	if err != nil {
		return err
	}
	name := standardInput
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
	select {
	case err := <-lo.Async(func() error { return f.answer(cmd, policy, name, in) }):
		return err
	case <-cmd.Context().Done():
		return errors.New("interrupted")
	}
}

func (f *gateFlags) answer(cmd *cobra.Command, policy gate.Policy, name string, in io.Reader) error {
	if f.explain {
		// What is no log may still be a file of requests, with the pieces of streams among them.
		if name != standardInput && gating.Explain(policy, name, nil, cmd.OutOrStdout()) == nil {
			return nil
		}
		if err := gating.Explain(policy, "", in, cmd.OutOrStdout()); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
	warn := func(err error) { cmd.PrintErrln("gen:", terminal.Line(name+": "+err.Error())) }
	held, failed, err := gating.Serve(policy, in, cmd.OutOrStdout(), warn)
	switch {
	case err != nil:
		return err
	case failed:
		return &exitError{status: exitFailed}
	case held:
		return &exitError{status: exitUnmet}
	}
	return nil
}

func readPolicy(cmd *cobra.Command, path string) (gate.Policy, error) {
	if !cmd.Flags().Changed("policy") {
		return gate.Policy{}, nil
	}
	return gate.ReadPolicy(path)
}

func (f *gateFlags) printPolicy(cmd *cobra.Command, args []string) error {
	dir := f.draftFrom
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return fmt.Errorf("%w; give a log of chats, or the folder of a release", err)
	case cmd.Flags().Changed("policy") || f.explain || info.IsDir() && len(args) > 0:
		return usageErrorf("--policy-from only prints a policy; save it to a file, and then give that to --policy")
	case !info.IsDir():
		warn := func(err error) { cmd.PrintErrln(terminal.Line("warning: " + err.Error())) }
		return gating.DraftPolicy(cmd.Context(), append([]string{f.draftFrom}, args...), cmd.OutOrStdout(), warn)
	}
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

type auditFlags struct {
	policyPath, html string
	json             bool
}

func newAuditCommand() *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "audit LOG...",
		Short: "Find where recorded chats passed on untrusted details",
		Long: `Check every reply and every tool call of recorded chats, as the gate would have.

A LOG is in any form that gen init --from reads. The audit prints each incident with its source,
and then sums them up by tool, field and kind. A chat that cannot be read, or that lacks a
call's result, is counted as not checked. Without --policy, no tool result is trusted.

--json prints {"incidents": [...], "summary": {...}}. An incident has "file" and "place", and either
"error", or "message", "text", "findings" and, for a call, the tool's name as "call".

Exit status: 3 if it found something, or else 1 if a chat could not be checked or none has a tool's result.`,
		Example: `  gen gate --policy-from chats.jsonl > policy.toml
  gen audit chats.jsonl --policy policy.toml --html audit.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.policyPath, "policy", "", "read the trust policy from the TOML `FILE`")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print JSON instead of text")
	cmd.Flags().StringVar(&flags.html, "html", "", "also write a self-contained page to `FILE`")
	return cmd
}

func (f *auditFlags) run(cmd *cobra.Command, logs []string) error {
	policy, err := readPolicy(cmd, f.policyPath)
	if err != nil {
		return err
	}
	pageInfo, _ := os.Stat(f.html) // nil, unless the page would replace a file
	for _, path := range append([]string{cmp.Or(f.policyPath, logs[0])}, logs...) {
		if info, err := os.Stat(path); err != nil {
			return err
		} else if os.SameFile(info, pageInfo) {
			return usageErrorf("--html would replace %s; give the page a name of its own", path)
		}
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	encoder, separator := jsontree.NewEncoder(out), ""
	if f.json {
		fmt.Fprintln(out, `{"incidents":[`)
	}
	page := gating.Page{Logs: logs, Policy: f.policyPath}
	page.Summary, err = gating.Audit(cmd.Context(), policy, logs, func(incident gating.Incident) error {
		page.Add(incident)
		if !f.json {
			return incident.Print(out)
		}
		fmt.Fprint(out, separator)
		separator = ","
		return encoder.Encode(incident)
	})
	switch {
	case err != nil:
	case f.json:
		fmt.Fprint(out, `],"summary":`)
		err = encoder.Encode(page.Summary)
		fmt.Fprintln(out, "}")
	default:
		err = page.Print(out)
	}
	if err = cmp.Or(err, out.Flush()); err == nil && f.html != "" {
		err = textfile.Write(f.html, page.Write)
	}
	switch {
	case err != nil:
		return err
	case page.HeldChats > 0:
		return &exitError{status: exitUnmet}
	case page.Unread > 0 || page.Results == 0:
		return &exitError{status: exitFailed}
	}
	return nil
}
