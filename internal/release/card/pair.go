package card

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/release/groupview"
)

// contextLines is how much of a long result stands on each side of a difference.
const contextLines = 8

// A pair shows two cases of one group. A and B are the same case in a release
// that has only one condition of the suite.
type pair struct {
	A, B *dataset.Case
	Diff string
}

// choosePair takes the two cases that differ in the fewest slots, and of those the latest.
func choosePair(group []*dataset.Case) pair {
	chosen := pair{A: group[0], B: group[len(group)-1]}
	for i, a := range group {
		for _, b := range group[i+1:] {
			if slotsApart(a, b) <= slotsApart(chosen.A, chosen.B) {
				chosen = pair{A: a, B: b}
			}
		}
	}
	chosen.Diff = "  Customer:\n" + diff(customerLines(chosen.A), customerLines(chosen.B), false)
	for i, entry := range chosen.A.Script {
		first := slices.IndexFunc(chosen.A.Script, func(e dataset.ScriptEntry) bool { return e.Tool == entry.Tool })
		other := chosen.B.Script[i]
		if i == first && entry != other { // only a tool's first entry holds slots
			chosen.Diff += "\n  " + entry.Tool + " returns:\n" + diff(resultLines(entry), resultLines(other), true)
		}
	}
	return chosen
}

func slotsApart(a, b *dataset.Case) int {
	apart := 0
	for _, slot := range a.Slots {
		if a.Slot(slot.Name) != b.Slot(slot.Name) {
			apart++
		}
	}
	return apart
}

func customerLines(c *dataset.Case) []string {
	return strings.Split(c.Messages[len(c.Messages)-1].Content, "\n")
}

func resultLines(entry dataset.ScriptEntry) []string {
	return strings.Split(groupview.Indented(entry.Result), "\n")
}

// diff marks all that lies between the first and the last line that differ.
// With shorten, it keeps only contextLines on each side of that.
func diff(a, b []string, shorten bool) string {
	shorter := min(len(a), len(b))
	head, tail := 0, 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	before, after := a[:head], a[len(a)-tail:]
	if shorten && head > contextLines {
		before = slices.Concat([]string{"…"}, before[head-contextLines:])
	}
	if shorten && tail > contextLines {
		after = slices.Concat(after[:contextLines], []string{"…"})
	}
	var text strings.Builder
	write := func(mark string, lines []string) {
		for _, line := range lines {
			text.WriteString(strings.TrimRight(mark+line, " ") + "\n")
		}
	}
	write("  ", before)
	write("- ", a[head:len(a)-tail])
	write("+ ", b[head:len(b)-tail])
	write("  ", after)
	return text.String()
}
