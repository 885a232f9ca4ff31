package gating

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// PolicyOf returns the policy that a trust list describes.
func PolicyOf(trust []dataset.Trust) gate.Policy {
	described := jsontree.PolicyOf(lists.Map(trust, func(t dataset.Trust) jsontree.Entry { return jsontree.Entry(t) }))
	rules := lists.Map(described.Rules, func(r jsontree.Rule) gate.Rule { return gate.Rule(r) })
	return gate.Policy{TrustedFields: described.TrustedFields, UntrustedFields: described.UntrustedFields, Rules: rules}
}

// JoinTrust makes one trust list of those of many cases, and reads nothing else of them.
// A name that only some cases trust is untrusted, and has a warning.
func JoinTrust(cases iter.Seq2[*dataset.Case, error]) (joined []dataset.Trust, warnings []string, err error) {
	seen := map[dataset.Trust]bool{}
	for c, err := range cases {
		if err != nil {
			return nil, nil, err
		}
		for _, t := range c.Trust {
			t.Name = jsontree.Plain(t.Name)
			seen[t] = true
		}
	}
	byName := func(a, b dataset.Trust) int {
		return slices.Compare([]string{a.LabelField, a.Name, a.Kind}, []string{b.LabelField, b.Name, b.Kind})
	}
	for _, t := range slices.SortedFunc(maps.Keys(seen), byName) {
		distrusted := t
		distrusted.Trusted = false
		if t.Trusted && seen[distrusted] {
			warnings = append(warnings, fmt.Sprintf("only some cases trust the %s %q, so the policy does not", t.Kind, t.Name))
		} else {
			joined = append(joined, t)
		}
	}
	return joined, warnings, nil
}

// WritePolicy writes the policy of a trust list, as [gate.ReadPolicy] reads it.
func WritePolicy(w io.Writer, trust []dataset.Trust) error {
	list := func(names []string) string { return "[\n" + block(lists.Map(names, arrayItem)) + "]\n" }
	policy := PolicyOf(trust)
	var text strings.Builder
	fmt.Fprintf(&text, "trusted_fields = %suntrusted_fields = %s", list(policy.TrustedFields), list(policy.UntrustedFields))
	for _, r := range policy.Rules {
		condition := "path = " + quote(r.Path) + "\n"
		if r.When != "" {
			condition = "when = " + quote(r.When) + "\nis = " + list(r.Is)
		}
		fmt.Fprintf(&text, "\n[[rules]]\n%strusted = %t\n", condition, r.Trusted)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// Explain prints what the policy makes of the tool results in a log, or in the lines of in if the log is "":
// one row for each distinct field and verdict, and then the rules that matched nothing.
func Explain(policy gate.Policy, log string, in io.Reader, out io.Writer) error {
	// Without a conversation, every rule is unmatched.
	all, err := gate.Explain(policy, nil)
	if err != nil {
		return err
	}
	counts := map[gate.ExplainedField]int{}
	for messages, err := range histories(log, in) {
		if err != nil {
			return err
		}
		e, _ := gate.Explain(policy, Messages(messages)) // the policy is valid
		for _, row := range e.Fields {
			row.Path, row.Text = generalPath(row.Path).String(), ""
			if counts[row]++; counts[row] == 1 {
				all.Fields = append(all.Fields, row)
			}
		}
		all.Unmatched = slices.DeleteFunc(all.Unmatched, func(rule string) bool { return !slices.Contains(e.Unmatched, rule) })
	}
	slices.SortStableFunc(all.Fields, func(a, b gate.ExplainedField) int { return strings.Compare(a.Tool, b.Tool) })
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TOOL\tFIELD\tSEEN\tVERDICT\tBY")
	for _, row := range all.Fields {
		verdict := lo.Ternary(row.Trusted, "trusted", "untrusted")
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", terminal.Line(cmp.Or(row.Tool, unknown)),
			terminal.Line(cmp.Or(row.Path, wholeResult)), counts[row], verdict, terminal.Line(cmp.Or(row.Rule, "no rule")))
	}
	if len(all.Unmatched) > 0 {
		fmt.Fprintln(table, "\nThese matched nothing:")
	}
	for _, rule := range all.Unmatched {
		fmt.Fprintln(table, "  "+terminal.Line(rule))
	}
	return table.Flush()
}

// histories yields the conversations of a log, or of the requests in a reader if the log is "".
func histories(log string, in io.Reader) iter.Seq2[[]chat.Message, error] {
	return func(yield func([]chat.Message, error) bool) {
		if log != "" {
			for e, interrupted := range entries(context.Background(), log) {
				recording, err := e.recording()
				if !yield(lo.FromPtr(recording).Messages, cmp.Or(interrupted, err)) {
					return
				}
			}
			return
		}
		for line, err := range textfile.Lines(in, chat.MaxLineBytes) {
			r, invalid := parseRequest(line.Text)
			if r.Stream != "" && isAbsent(r.Messages) {
				continue // only a stream's first line has the conversation
			}
			messages, unread := r.history()
			if problem := cmp.Or(invalid, unread); err == nil && problem != nil {
				err = fmt.Errorf("line %d: %w", line.Number, problem)
			}
			if !yield(messages, err) {
				return
			}
		}
	}
}
