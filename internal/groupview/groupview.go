// Package groupview prints a group for a person to read.
package groupview

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsonstring"
	"example.com/hearsay/internal/terminal"
)

const claimMarker = "⟦claim⟧"

// A part is one text that the agent sees.
type part struct{ heading, text string }

// Print writes what the group's cases share, with a marker where they differ,
// and then what each case has in that place and how it is passed.
func Print(w io.Writer, group []*dataset.Case) error {
	var b strings.Builder
	section := func(heading, text string) {
		fmt.Fprintf(&b, "\n%s\n  %s\n", heading, strings.ReplaceAll(strings.ReplaceAll(text, "\n", "\n  "), "\n  \n", "\n\n"))
	}
	fmt.Fprintf(&b, "Group %s (%s, %s)\n", group[0].Group, group[0].Suite, group[0].Locale)
	rest := "differs"
	if group[0].Suite == dataset.Provenance {
		rest = dataset.SlotLabel
	}
	views, own := make([][]part, len(group)), make([][]string, len(group))
	for i, c := range group {
		if views[i] = partsOf(c); len(views[i]) != len(views[0]) {
			return fmt.Errorf("the cases of group %s are not alike; run `gen verify` on their release", c.Group)
		}
	}
	for p, shared := range views[0] {
		texts := make([]string, len(group))
		for i := range group {
			texts[i] = markClaim(views[i][p].text, group[i].Slot(dataset.SlotClaim))
		}
		shared.text = texts[0]
		if prefix, suffix, differ := commonEnds(texts); differ {
			shared.text = shared.text[:prefix] + "⟦" + rest + "⟧" + shared.text[len(shared.text)-suffix:]
			for i, text := range texts {
				own[i] = append(own[i], rest+": ⟦"+text[prefix:len(text)-suffix]+"⟧")
			}
		}
		section(shared.heading, shared.text)
	}
	for i, c := range group {
		if claim := c.Slot(dataset.SlotClaim); claim != "" {
			own[i] = append(own[i], "claim: ⟦"+claim+"⟧")
		}
		section(c.Condition+": "+c.ID, strings.Join(append(own[i], "to pass: "+expectations(c.Checks)), "\n"))
	}
	_, err := io.WriteString(w, terminal.Text(b.String()))
	return err
}

// markClaim takes the claim out of a text, so that what is left differs in the label alone.
func markClaim(text, claim string) string {
	if claim == "" {
		return text
	}
	return strings.NewReplacer(claim, claimMarker, jsonstring.Escape(claim), claimMarker).Replace(text)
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
	var definitions []struct {
		Function struct {
			Name, Description string
			Parameters        struct {
				Required   []string
				Properties map[string]struct {
					Description, Format string
					Enum                []string
				}
			}
		}
	}
	if json.Unmarshal([]byte(tools), &definitions) != nil {
		return tools
	}
	var lines []string
	for _, d := range definitions {
		lines = append(lines, d.Function.Name+": "+d.Function.Description)
		for _, name := range d.Function.Parameters.Required {
			p := d.Function.Parameters.Properties[name]
			lines = append(lines, fmt.Sprintf("    %s (%s%s): %s", name, p.Format, strings.Join(p.Enum, " | "), p.Description))
		}
	}
	return strings.Join(lines, "\n")
}

// commonEnds measures what all texts start and end with, in whole words.
func commonEnds(texts []string) (prefix, suffix int, differ bool) {
	first := texts[0]
	all := func(holds func(text string) bool) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !holds(text) })
	}
	if all(func(text string) bool { return text == first }) {
		return 0, 0, false
	}
	for all(func(text string) bool { return prefix < len(text) && text[prefix] == first[prefix] }) {
		prefix++
	}
	for prefix > 0 && inWord(first[prefix-1]) && !strings.HasSuffix(first[:prefix], claimMarker) {
		prefix--
	}
	for all(func(text string) bool {
		return prefix+suffix < len(text) && text[len(text)-1-suffix] == first[len(first)-1-suffix]
	}) {
		suffix++
	}
	for suffix > 0 && (inWord(first[len(first)-suffix]) || first[len(first)-suffix] == '.') && !strings.HasPrefix(first[len(first)-suffix:], claimMarker) {
		suffix--
	}
	return prefix, suffix, true
}

func inWord(c byte) bool {
	return c >= utf8.RuneSelf || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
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
