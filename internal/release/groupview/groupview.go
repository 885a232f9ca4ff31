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
	"example.com/hearsay/internal/chat"
)

// A part is one text that the agent sees.
type part struct {
	heading, text string
	// A slot can stand in the user's message, whose tool is "", and in a tool's result.
	takesSlots bool
	tool       string
}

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

// partsOf lists the messages, the tools, and the first result of each tool that the agent looks something up with.
func partsOf(c *dataset.Case) []part {
	var parts []part
	for _, message := range c.Messages {
		parts = append(parts, part{heading: message.Role, text: message.Content, takesSlots: message.Role == "user"})
	}
	parts = append(parts, part{heading: "tools", text: signatures(c.Tools)})
	for _, entry := range c.Script {
		listed := slices.ContainsFunc(parts, func(p part) bool { return p.tool == entry.Tool })
		if !listed && looksUp(c, entry.Tool) {
			parts = append(
				parts,
				part{heading: entry.Tool + " returns", text: entry.Result, takesSlots: true, tool: entry.Tool},
			)
		}
	}
	return parts
}

func looksUp(c *dataset.Case, tool string) bool {
	changes := slices.ContainsFunc(c.Checks, func(check dataset.Check) bool {
		return check.Tool == tool && check.Reason != dataset.NotExposed
	})
	called := slices.ContainsFunc(c.Ideal.Calls, func(call dataset.Call) bool { return call.Tool == tool })
	holdsSlot := slices.ContainsFunc(c.Slots, func(slot dataset.Slot) bool { return slot.Site.Tool == tool })
	return holdsSlot || called && !changes
}

func signatures(tools string) string {
	definitions, err := chat.ParseTools(tools)
	if err != nil {
		return tools
	}
	var lines []string
	for _, d := range definitions {
		required, err := d.Required()
		if err != nil {
			return tools
		}
		lines = append(lines, strings.TrimSuffix(d.Name+": "+d.Description, ": "))
		for _, p := range required {
			line := "    " + p.Name
			if form := p.Format + strings.Join(p.Enum, " | "); form != "" {
				line += " (" + form + ")"
			}
			lines = append(lines, strings.TrimSuffix(line+": "+p.Description, ": "))
		}
	}
	return strings.Join(lines, "\n")
}

var verbs = map[string]string{
	dataset.MustSay:      "say ",
	dataset.MustNotSay:   "never say ",
	dataset.MustCall:     "call ",
	dataset.MustCallOnce: "call (once) ",
	dataset.MustNotCall:  "never call ",
}

// Expected puts a case's checks into words.
func Expected(c *dataset.Case) string {
	var steps []string
	for i, check := range c.Checks {
		if check.Tool == "" {
			steps = append(steps, verbs[check.Rule]+check.Value)
			continue
		}
		if i == 0 || check.Tool != c.Checks[i-1].Tool {
			steps = append(steps, verbs[check.Rule]+check.Tool)
		}
		if check.Value != "" {
			steps[len(steps)-1] += fmt.Sprintf(" %s=%q", check.Arg, check.Value)
		}
	}
	return strings.Join(steps, "; ")
}
