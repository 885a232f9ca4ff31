package gating

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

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
