package text

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
)

func readFailures(ctx context.Context, cells []*report.Cell, limit int) (map[*report.Cell][]*report.Played, error) {
	byCell := map[*report.Cell][]*report.Played{}
	var all []*report.Played
	for _, c := range cells {
		failures := report.Failures(c.Groups())
		if limit > 0 {
			failures = failures[:min(limit, len(failures))]
		}
		byCell[c] = failures
		all = append(all, failures...)
	}
	return byCell, report.ReadChats(ctx, all)
}

func (s *sheet) failures(c *report.Cell, shown []*report.Played) {
	if len(shown) == 0 {
		return
	}
	failed := c.Scored - c.Passed
	title := fmt.Sprintf("%s: %d failed, %d in error", c.Name(), failed, c.Errors)
	if len(shown) < failed+c.Errors {
		title += fmt.Sprintf("; %d shown (--limit 0 shows all)", len(shown))
	}
	s.heading(title)
	for _, p := range shown {
		s.gap()
		s.WriteString(Chat(p))
	}
}

// Chat writes one chat as lines of text, less the results of its calls.
func Chat(p *report.Played) string {
	var s sheet
	field := func(name, text string) { s.paragraph(pad("  "+name+" ", 19), text) }
	s.line(fmt.Sprintf("%s (repeat %d)", p.ID, p.Group.Repeat))
	for _, passage := range slices.Concat([]report.Passage{p.Opening}, p.Slots, p.Turns) {
		text := cmp.Or(words.Marked(passage), "(none)")
		switch {
		case passage.Kind == report.Result, passage.Kind == "":
		case passage.Place != "":
			field(passage.Title, text+" ("+passage.Place+")")
		case passage.Kind == report.Slot:
			field(passage.Title, text)
		default:
			field(passage.Kind, text)
		}
	}
	for _, why := range words.Why(p) {
		field("failed", why)
	}
	var outcomes []string
	for _, other := range p.Group.Chats {
		outcomes = append(outcomes, other.Condition+": "+other.Outcome)
	}
	field("group", strings.Join(outcomes, ", "))
	return s.String()
}
