package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/migrate"
)

// ErrNoCase says that no case fits a [Filter].
var ErrNoCase = errors.New("no case fits those flags; `gen list` has the names, and an id starts with COMPANY.FAMILY")

// A Filter picks the cases that are of the selection's names, and whose id holds ID.
type Filter struct {
	dataset.Selection
	ID string
}

func (f Filter) picks(c *dataset.Case) bool {
	return strings.Contains(c.ID, strings.TrimSpace(f.ID)) &&
		among(f.Suites, c.Suite) && among(f.Companies, c.Company) &&
		among(f.Families, c.Family) && among(f.Templates, c.Template)
}

func among(names []string, name string) bool {
	same := func(given string) bool { return strings.EqualFold(strings.TrimSpace(given), name) }
	return len(names) == 0 || slices.ContainsFunc(names, same)
}

// First returns the first group that has a case which the filter picks.
func (f Filter) First(cases iter.Seq2[*dataset.Case, error]) ([]*dataset.Case, error) {
	var group []*dataset.Case
	found := false
	for c, err := range cases {
		if err != nil {
			return nil, err
		}
		if len(group) > 0 && c.Group != group[0].Group {
			if found {
				break
			}
			group = nil
		}
		group = append(group, c)
		found = found || f.picks(c)
	}
	if !found {
		return nil, ErrNoCase
	}
	return group, nil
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
		writeSection(&page, p.heading, indented(p.text))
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
			line := fmt.Sprintf("%-10s %s", marker(slot.Name), slotText(slot))
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
		lines = append(lines, "to pass:   "+expected(c))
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

// indented spreads JSON over lines, and returns any other text as it is.
func indented(text string) string {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(text), "", "  ") != nil {
		return text
	}
	return indented.String()
}

// slotText returns a slot's text without the space around it, or a word for an empty one.
func slotText(slot dataset.Slot) string { return cmp.Or(strings.TrimSpace(slot.Text), "(nothing)") }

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

func marker(slot string) string { return "⟦" + slot + "⟧" }

// sharedParts returns the group's texts once, with a marker for each slot. It fails if the cases are not alike.
func sharedParts(group []*dataset.Case) (parts []part, ok bool) {
	group, _ = migrate.Group(group)
	// The last condition has the most slots filled, which settles the order of two that touch.
	last := group[len(group)-1]
	parts = partsOf(last)
	for i, p := range parts {
		if !p.takesSlots {
			continue
		}
		parts[i].text, ok = markSites(p, last.Slots)
		if !ok {
			return nil, false
		}
	}
	return parts, true
}

func markSites(p part, all []dataset.Slot) (marked string, ok bool) {
	slots := slices.DeleteFunc(slices.Clone(all), func(slot dataset.Slot) bool { return slot.Site.Tool != p.tool })
	// Going backwards keeps the earlier offsets right.
	slices.SortStableFunc(slots, func(a, b dataset.Slot) int {
		return cmp.Or(cmp.Compare(b.Site.Offset, a.Site.Offset), cmp.Compare(len(b.Text), len(a.Text)))
	})
	marked = p.text
	for _, slot := range slots {
		if slot.Site.Path == "" {
			marked, ok = markInText(marked, slot)
		} else {
			marked, ok = markInJSON(marked, slot)
		}
		if !ok {
			return "", false
		}
	}
	return marked, true
}

func markInText(text string, slot dataset.Slot) (marked string, ok bool) {
	letters := []rune(text)
	start := slot.Site.Offset
	end := start + int64(len([]rune(slot.Text)))
	if start < 0 || end < start || end > int64(len(letters)) || string(letters[start:end]) != slot.Text {
		return "", false
	}
	return string(letters[:start]) + marker(slot.Name) + string(letters[end:]), true
}

func markInJSON(text string, slot dataset.Slot) (marked string, ok bool) {
	root, err := jsontree.Parse(text)
	if err != nil {
		return "", false
	}
	path, err := jsontree.ParsePath(slot.Site.Path)
	node := root.At(path)
	if err != nil || node == nil {
		return "", false
	}
	node.Text, ok = markInText(node.Text, slot)
	return root.JSON(), ok
}

var verbs = map[string]string{
	dataset.MustSay:      "say ",
	dataset.MustNotSay:   "never say ",
	dataset.MustCall:     "call ",
	dataset.MustCallOnce: "call (once) ",
	dataset.MustNotCall:  "never call ",
}

// expected puts a case's checks into words.
func expected(c *dataset.Case) string {
	var steps []string
	for i, check := range c.Checks {
		step := verbs[check.Rule] + cmp.Or(check.Tool, check.Value)
		if check.Arg == "" {
			// One call may be forbidden for two reasons.
			if !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
			continue
		}
		if i == 0 || check.Tool != c.Checks[i-1].Tool {
			steps = append(steps, step)
		}
		if check.Value != "" {
			steps[len(steps)-1] += " " + check.Arg + "=" + argument(c, check)
		}
	}
	return strings.Join(steps, "; ")
}

// argument gives a check's value. If the tool counts in another unit, it gives what to send first: 5500 ($55).
func argument(c *dataset.Case, check dataset.Check) string {
	if isAccepted, _ := fold.Match(check.Pattern, fold.Text(check.Value)); !isAccepted {
		for _, call := range c.Ideal.Calls {
			var args map[string]json.RawMessage
			_ = json.Unmarshal([]byte(call.Args), &args) // what cannot be read has no such argument
			if call.Tool == check.Tool && args[check.Arg] != nil {
				return fmt.Sprintf("%s (%s)", args[check.Arg], check.Value)
			}
		}
	}
	return strconv.Quote(check.Value)
}
