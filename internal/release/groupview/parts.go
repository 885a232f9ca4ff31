package groupview

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
)

// A part is one text that the agent sees.
type part struct {
	heading, text string
	// takesSlots is true of the user's message and of a tool's result.
	takesSlots bool
	// tool is "" for anything but a result.
	tool string
}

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
			result := part{heading: entry.Tool + " returns", text: entry.Result, takesSlots: true, tool: entry.Tool}
			parts = append(parts, result)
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
	return holdsSlot || (called && !changes)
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
