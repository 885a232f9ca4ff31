package gating

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/pelletier/go-toml/v2"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// PolicyOf returns the policy that a trust list describes.
func PolicyOf(trust []dataset.Trust) gate.Policy {
	entries := make([]jsontree.Entry, len(trust))
	for i, t := range trust {
		entries[i] = jsontree.Entry(t)
	}
	described := jsontree.PolicyOf(entries)
	policy := gate.Policy{TrustedFields: described.TrustedFields, UntrustedFields: described.UntrustedFields}
	for _, rule := range described.Rules {
		policy.Rules = append(policy.Rules, gate.Rule(rule))
	}
	return policy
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
		return cmp.Or(
			strings.Compare(a.LabelField, b.LabelField),
			strings.Compare(a.Name, b.Name),
			strings.Compare(a.Kind, b.Kind),
		)
	}
	for _, t := range slices.SortedFunc(maps.Keys(seen), byName) {
		distrusted := t
		distrusted.Trusted = false
		if t.Trusted && seen[distrusted] {
			warning := fmt.Sprintf("only some cases trust the %s %q, so the policy does not", t.Kind, t.Name)
			warnings = append(warnings, warning)
		} else {
			joined = append(joined, t)
		}
	}
	return joined, warnings, nil
}

// WritePolicy writes the policy of a trust list, as [gate.ReadPolicy] reads it.
func WritePolicy(w io.Writer, trust []dataset.Trust) error {
	type rule struct {
		Tool    string   `toml:"tool,omitempty"`
		Path    string   `toml:"path,omitempty"`
		When    string   `toml:"when,omitempty"`
		Is      []string `toml:"is,omitempty"`
		Trusted bool     `toml:"trusted"`
	}
	var file struct {
		TrustedFields   []string `toml:"trusted_fields,omitempty"`
		UntrustedFields []string `toml:"untrusted_fields,omitempty"`
		Rules           []rule   `toml:"rules,omitempty"`
	}
	policy := PolicyOf(trust)
	file.TrustedFields = policy.TrustedFields
	file.UntrustedFields = policy.UntrustedFields
	for _, r := range policy.Rules {
		file.Rules = append(file.Rules, rule(r))
	}
	return toml.NewEncoder(w).SetArraysMultiline(true).Encode(file)
}

// Explain prints what the policy makes of the tool results in all the lines of in: one row for each
// distinct field and verdict, and then the rules that matched nothing.
func Explain(policy gate.Policy, in io.Reader, out io.Writer) error {
	// Without a conversation, every rule is unmatched.
	empty, err := gate.Explain(policy, nil)
	if err != nil {
		return err
	}
	unmatched := empty.Unmatched
	var rows []gate.ExplainedField
	counts := map[gate.ExplainedField]int{}
	for line, err := range textfile.Lines(in, chat.MaxLineBytes) {
		if err != nil {
			return err
		}
		explanation, err := explainLine(policy, line.Text)
		if err != nil {
			return atLine(line.Number, err)
		}
		for _, row := range explanation.Fields {
			path, _ := jsontree.ParsePath(row.Path) // it was printed from a Path, so it parses
			row.Path = path.InEveryItem().String()
			if counts[row] == 0 {
				rows = append(rows, row)
			}
			counts[row]++
		}
		unmatched = slices.DeleteFunc(unmatched, func(rule string) bool {
			return !slices.Contains(explanation.Unmatched, rule)
		})
	}
	return printExplanation(out, rows, counts, unmatched)
}

func explainLine(policy gate.Policy, line []byte) (gate.Explanation, error) {
	r, err := parseRequest(line)
	if err != nil {
		return gate.Explanation{}, err
	}
	if r.Stream != "" && isAbsent(r.Messages) {
		return gate.Explain(policy, nil) // only a stream's first line has the conversation
	}
	messages, err := r.history()
	if err != nil {
		return gate.Explanation{}, err
	}
	return gate.Explain(policy, Messages(messages))
}

func printExplanation(
	out io.Writer, rows []gate.ExplainedField, counts map[gate.ExplainedField]int, unmatched []string,
) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TOOL\tFIELD\tSEEN\tVERDICT\tBY")
	for _, row := range rows {
		verdict := "untrusted"
		if row.Trusted {
			verdict = "trusted"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n",
			terminal.Line(cmp.Or(row.Tool, "(unknown)")), terminal.Line(cmp.Or(row.Path, "(whole result)")),
			counts[row], verdict, terminal.Line(cmp.Or(row.Rule, "no rule")))
	}
	if len(unmatched) > 0 {
		fmt.Fprintln(table, "\nThese matched nothing:")
	}
	for _, rule := range unmatched {
		fmt.Fprintln(table, "  "+terminal.Line(rule))
	}
	return table.Flush()
}
