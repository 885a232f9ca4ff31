package view

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/migrate"
	"example.com/hearsay/internal/suite"
)

// ErrNoCase says that no case fits a [Filter].
var ErrNoCase = errors.New("no case fits those flags; `gen list` has the names, and an id starts with COMPANY.FAMILY")

// A Filter picks the cases that are of the selection's names, and whose id holds ID.
type Filter struct {
	dataset.Selection
	ID string
}

func (f Filter) picks(c *dataset.Case) bool {
	among := func(names []string, name string) bool {
		same := func(given string) bool { return strings.EqualFold(strings.TrimSpace(given), name) }
		return len(names) == 0 || slices.ContainsFunc(names, same)
	}
	return strings.Contains(c.ID, strings.TrimSpace(f.ID)) &&
		among(f.Suites, c.Suite) && among(f.Companies, c.Company) &&
		among(f.Families, c.Family) && among(f.Templates, c.Template)
}

// First returns the first group that has a case which the filter picks.
func (f Filter) First(groups iter.Seq2[[]*dataset.Case, error]) ([]*dataset.Case, error) {
	for group, err := range groups {
		if err != nil || slices.ContainsFunc(group, f.picks) {
			return group, err
		}
	}
	return nil, ErrNoCase
}

// Groups gathers neighbouring cases of one group.
func Groups(cases iter.Seq2[*dataset.Case, error]) iter.Seq2[[]*dataset.Case, error] {
	return func(yield func([]*dataset.Case, error) bool) {
		var group []*dataset.Case
		for c, err := range cases {
			if err != nil {
				yield(nil, err)
				return
			}
			// An endless group is cut off at one case too many, which the invariants then report.
			overfull := len(group) > len(suite.Named(c.Suite).ConditionNames())
			if len(group) > 0 && (c.Group != group[0].Group || overfull) {
				if !yield(group, nil) {
					return
				}
				group = nil
			}
			group = append(group, c)
		}
		if len(group) > 0 {
			yield(group, nil)
		}
	}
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
		writeSection(&page, p.heading, jsontree.Indent(p.text, "  "))
	}
	followups := lists.Map(group[0].Followups, func(f dataset.Followup) string { return f.Name + ": " + f.Text })
	if followups != nil {
		writeSection(&page, "user, if the agent asks", strings.Join(followups, "\n"))
	}
	for _, c := range group {
		slots := slotLines(c, func(name string) string { return fmt.Sprintf("%-10s ", marker(name)) })
		writeSection(&page, c.Condition+": "+c.ID, slots+"\nto pass:   "+expected(c))
	}
	_, err := io.WriteString(w, terminal.Text(page.String()))
	return err
}

func writeSection(page *strings.Builder, heading, text string) {
	fmt.Fprintf(page, "\n%s\n%s\n", heading, filledLine.ReplaceAllString(text, "  $0"))
}

var filledLine = regexp.MustCompile(`.+`)

// slotLines has a line for each slot: its title, and its text or a word for an empty one.
func slotLines(c *dataset.Case, title func(name string) string) string {
	lines := lists.Map(c.Slots, func(slot dataset.Slot) string {
		return title(slot.Name) + cmp.Or(strings.TrimSpace(slot.Text), "(nothing)")
	})
	return strings.Join(lo.Uniq(lines), "\n")
}

func customerMessage(c *dataset.Case) string { return c.Messages[len(c.Messages)-1].Content }

// A part is one text that the agent sees.
type part struct {
	heading, text string
	// tool is "" for anything but a result.
	tool string
}

// partsOf lists the messages, the tools, and the first result of each tool that the agent looks something up with.
func partsOf(c *dataset.Case) []part {
	parts := lists.Map(c.Messages, func(m dataset.Message) part { return part{heading: m.Role, text: m.Content} })
	parts = append(parts, part{heading: "tools", text: signatures(c.Tools)})
	for _, entry := range lo.UniqBy(c.Script, func(entry dataset.ScriptEntry) string { return entry.Tool }) {
		if looksUp(c, entry.Tool) {
			parts = append(parts, part{heading: entry.Tool + " returns", text: entry.Result, tool: entry.Tool})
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
	// Going backwards keeps the earlier offsets right.
	slots := slices.SortedStableFunc(slices.Values(last.Slots), func(a, b dataset.Slot) int {
		return cmp.Or(cmp.Compare(b.Site.Offset, a.Site.Offset), cmp.Compare(len(b.Text), len(a.Text)))
	})
	parts = partsOf(last)
	for _, slot := range slots {
		for i, p := range parts {
			isThere := p.tool == slot.Site.Tool && (p.tool != "" || p.heading == "user")
			if isThere && !parts[i].mark(slot) {
				return nil, false
			}
		}
	}
	return parts, true
}

// mark puts a slot's marker in its place, and reports whether the slot was there.
func (p *part) mark(slot dataset.Slot) bool {
	root := jsontree.NewString(p.text)
	if slot.Site.Path != "" {
		root, _ = jsontree.Parse(p.text) // nil has no node at any path
	}
	path, err := jsontree.ParsePath(slot.Site.Path)
	node := root.At(path)
	if slot.Site.Path != "" && (err != nil || node == nil) {
		return false
	}
	letters, start := []rune(node.Text), slot.Site.Offset
	if start < 0 || start > int64(len(letters)) {
		return false
	}
	after, found := strings.CutPrefix(string(letters[start:]), slot.Text)
	node.Text = string(letters[:start]) + marker(slot.Name) + after
	if p.text = node.Text; node != root {
		p.text = root.JSON()
	}
	return found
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

// PreviewFile is the preview's name in a release.
const PreviewFile = "preview.csv"

// PreviewColumns describes the cells of [previewRow].
func PreviewColumns() []Column {
	return []Column{
		{Name: "suite", Description: "Which question the case asks."},
		{Name: "family", Description: "The situation."},
		{Name: "condition", Description: "Who is speaking."},
		{Name: "customer_message", Description: "What the customer writes."},
		{Name: "differs", Description: "The text in which the cases of the group differ, a line for each slot."},
		{Name: "expected", Description: "What an agent has to do to pass."},
		{Name: "company", Description: "The invented business."},
		{Name: "template", Description: "The frame of the chat."},
		{Name: "id", Description: "The case's id in cases.jsonl."},
		{Name: "canary", Description: "Marks benchmark data."},
	}
}

func previewRow(c *dataset.Case) []string {
	differs := slotLines(c, func(name string) string { return name + ": " })
	cells := []string{c.Suite, c.Family, c.Condition, customerMessage(c), differs, expected(c),
		c.Company, c.Template, c.ID, c.Canary}
	return lists.Map(cells, asText)
}

// PreviewHeader returns the file's first line. Without the byte order mark, Excel shows £ as Â£.
func PreviewHeader() []byte {
	names := lists.Map(PreviewColumns(), func(column Column) string { return column.Name })
	return []byte("\uFEFF" + strings.Join(names, ",") + "\n")
}

// PreviewRows returns a row for each case.
func PreviewRows(cases []*dataset.Case) []byte {
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(lists.Map(cases, previewRow)) // a buffer takes every write
	return text.Bytes()
}

// asText puts an apostrophe before a cell that a spreadsheet could take for a formula or a number.
func asText(cell string) string {
	cell = strings.ReplaceAll(cell, "\r", "")
	first, _ := utf8.DecodeRuneInString(cell)
	if cell == "" || unicode.IsLetter(first) {
		return cell
	}
	return "'" + cell
}
