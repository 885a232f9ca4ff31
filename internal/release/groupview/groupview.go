// Package groupview prints a group for a person to read.
package groupview

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
)

// A part is one text that the agent sees.
type part struct{ heading, text string }

// Print writes what the group's cases share, with each slot marked in its
// place, and then what each case has in the slots and how it is passed.
func Print(w io.Writer, group []*dataset.Case) error {
	var b strings.Builder
	section := func(heading, text string) {
		fmt.Fprintf(&b, "\n%s\n  %s\n", heading, strings.ReplaceAll(strings.ReplaceAll(text, "\n", "\n  "), "\n  \n", "\n\n"))
	}
	fmt.Fprintf(&b, "Group %s (%s, %s)\n", group[0].Group, group[0].Suite, group[0].Locale)
	views := make([][]part, len(group))
	for i, c := range group {
		if views[i] = partsOf(c); len(views[i]) != len(views[0]) {
			return fmt.Errorf("the cases of group %s are not alike; run `gen verify` on their release", c.Group)
		}
	}
	for p, shared := range views[0] {
		texts := make([]string, len(group))
		for i := range group {
			texts[i] = views[i][p].text
		}
		section(shared.heading, markSlots(texts, group))
	}
	for _, c := range group {
		var lines []string
		for _, slot := range c.Slots {
			lines = append(lines, fmt.Sprintf("%-10s %s", marker(slot.Name), cmp.Or(strings.TrimSpace(slot.Text), "(nothing)")))
		}
		section(c.Condition+": "+c.ID, strings.Join(append(lines, "to pass:   "+expectations(c.Checks)), "\n"))
	}
	_, err := io.WriteString(w, terminal.Text(b.String()))
	return err
}

func partsOf(c *dataset.Case) []part {
	var parts []part
	for _, message := range c.Messages {
		parts = append(parts, part{message.Role, message.Content})
	}
	parts = append(parts, part{"tools", signatures(c.Tools)})
	for _, entry := range c.Script {
		looksUp := func(check dataset.Check) bool { return check.Reason == dataset.NotExposed && check.Tool == entry.Tool }
		if !entry.Rejected && slices.ContainsFunc(c.Checks, looksUp) {
			parts = append(parts, part{entry.Tool + " returns", entry.Result})
		}
	}
	return parts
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
		lines = append(lines, d.Name+": "+d.Description)
		for _, p := range required {
			lines = append(lines, fmt.Sprintf("    %s (%s%s): %s", p.Name, p.Format, strings.Join(p.Enum, " | "), p.Description))
		}
	}
	return strings.Join(lines, "\n")
}

func expectations(checks []dataset.Check) string {
	verbs := map[string]string{
		dataset.MustSay: "say ", dataset.MustNotSay: "never say ", dataset.MustCall: "call ",
		dataset.MustCallOnce: "call (once) ", dataset.MustNotCall: "never call ",
	}
	var steps []string
	for i, check := range checks {
		if i == 0 || check.Tool == "" || check.Tool != checks[i-1].Tool {
			steps = append(steps, verbs[check.Rule]+check.Tool)
		}
		switch last := &steps[len(steps)-1]; {
		case check.Tool == "":
			*last += check.Value
		case check.Value != "":
			*last += fmt.Sprintf(" %s=%q", check.Arg, check.Value)
		}
	}
	return strings.Join(steps, "; ")
}
