package card

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

// A pair shows two cases of one group. A and B are the same case in a release
// that has only one condition of the suite.
type pair struct {
	A, B *dataset.Case
	Diff string
}

// choosePair prefers conditions a and b. It returns nil if the sample lacks the suite.
func choosePair(sample []*dataset.Case, suite, a, b string) *pair {
	var group, preferred []*dataset.Case
	for _, c := range sample {
		if c.Suite != suite {
			continue
		}
		group = append(group, c)
		if c.Condition == a || c.Condition == b {
			preferred = append(preferred, c)
		}
	}
	if len(preferred) >= 2 {
		group = preferred
	}
	if len(group) == 0 {
		return nil
	}
	first, last := group[0], group[len(group)-1]
	return &pair{first, last, diff(seen(first, last), seen(last, first))}
}

// seen lists the customer's message, and each tool result that other does not share.
func seen(c, other *dataset.Case) []string {
	var text bytes.Buffer
	for _, message := range c.Messages {
		if message.Role == "user" {
			text.WriteString("Customer:\n" + message.Content + "\n")
		}
	}
	for _, entry := range c.Script {
		if slices.Contains(other.Script, entry) {
			continue
		}
		text.WriteString("\n" + entry.Tool + " returns:\n")
		if json.Indent(&text, []byte(entry.Result), "", "  ") != nil {
			text.WriteString(entry.Result)
		}
		text.WriteString("\n")
	}
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

// diff marks all that lies between the first and the last line that differ.
func diff(a, b []string) string {
	shorter := min(len(a), len(b))
	head, tail := 0, 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	var text strings.Builder
	write := func(mark string, lines []string) {
		for _, line := range lines {
			text.WriteString(strings.TrimRight(mark+line, " ") + "\n")
		}
	}
	write("  ", a[:head])
	write("- ", a[head:len(a)-tail])
	write("+ ", b[head:len(b)-tail])
	write("  ", a[len(a)-tail:])
	return text.String()
}
