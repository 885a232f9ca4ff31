// Package groupview finds a group, and prints it for a person to read.
package groupview

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
)

// Print writes what the group's cases share, with each slot marked in its
// place, and then what each case has in the slots and how it is passed.
func Print(w io.Writer, group []*dataset.Case) error {
	shared, ok := sharedParts(group)
	if !ok {
		return fmt.Errorf("the cases of group %s are not alike; run `gen verify` on their release", group[0].Group)
	}
	var page strings.Builder
	fmt.Fprintf(&page, "Group %s (%s, %s)\n", group[0].Group, group[0].Suite, group[0].Locale)
	for _, p := range shared {
		writeSection(&page, p.heading, Indented(p.text))
	}
	var followups []string
	for _, followup := range group[0].Followups {
		followups = append(followups, followup.Name+": "+followup.Text)
	}
	if followups != nil {
		writeSection(&page, "user, if the agent asks", strings.Join(followups, "\n"))
	}
	for _, c := range group {
		var lines []string
		for _, slot := range c.Slots {
			line := fmt.Sprintf("%-10s %s", marker(slot.Name), SlotText(slot))
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
		lines = append(lines, "to pass:   "+Expected(c))
		writeSection(&page, c.Condition+": "+c.ID, strings.Join(lines, "\n"))
	}
	_, err := io.WriteString(w, terminal.Text(page.String()))
	return err
}

func writeSection(page *strings.Builder, heading, text string) {
	page.WriteString("\n" + heading + "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			page.WriteString("  " + line)
		}
		page.WriteString("\n")
	}
}

// Indented spreads JSON over lines, and returns any other text as it is.
func Indented(text string) string {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(text), "", "  ") != nil {
		return text
	}
	return indented.String()
}

// SlotText returns a slot's text without the space around it, or a word for an empty one.
func SlotText(slot dataset.Slot) string { return cmp.Or(strings.TrimSpace(slot.Text), "(nothing)") }
