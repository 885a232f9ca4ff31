package report

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/detail/fold"
	"example.com/hearsay/internal/doc"
	"example.com/hearsay/internal/suite"
)

// A Passage is one text of a chat.
type Passage struct {
	Kind, Title string
	// Place says of a slot where it landed, and whether that place is trusted.
	Place string
	// Parts is the text, cut so that every second part is something forbidden. The first never is.
	Parts []string
}

// markFaults cuts a text at what the case forbids saying, and at the given faults.
func markFaults(text string, c *dataset.Case, faults []string) []string {
	var places [][2]int
	for _, check := range c.Checks {
		if check.Rule != dataset.MustNotSay {
			continue
		}
		// A pattern that does not compile has already made the verdict an error.
		if pattern, err := fold.Compile(check.Pattern); err == nil {
			places = append(places, fold.Locate(text, pattern)...)
		}
	}
	for _, fault := range faults {
		fault = strings.TrimSpace(fault)
		if start := strings.Index(text, fault); start >= 0 {
			places = append(places, [2]int{start, start + len(fault)})
		}
	}
	slices.SortFunc(places, func(a, b [2]int) int { return cmp.Or(a[0]-b[0], b[1]-a[1]) })

	var parts []string
	done := 0
	for _, place := range places {
		start, end := max(place[0], done), place[1]
		if start < end {
			parts = append(parts, text[done:start], text[start:end])
			done = end
		}
	}
	return append(parts, text[done:])
}

func slotPassages(c *dataset.Case) []Passage {
	titles := suite.Named(c.Suite).SlotTitles
	var passages []Passage
	for i, slot := range c.Slots {
		isSame := func(other dataset.Slot) bool { return other.Name == slot.Name }
		if slices.IndexFunc(c.Slots, isSame) < i {
			continue
		}
		p := Passage{Kind: Slot, Title: cmp.Or(titles[slot.Name], slot.Name)}
		p.Parts = markFaults(strings.TrimSpace(slot.Text), c, nil)
		if hasSites(c) && strings.TrimSpace(slot.Text) != "" {
			var places []string
			for _, landed := range filter(c.Slots, isSame) {
				places = append(places, describeSite(c, landed.Site))
			}
			p.Place = strings.Join(places, "; ")
		}
		passages = append(passages, p)
	}
	return passages
}

func describeSite(c *dataset.Case, site dataset.Site) string {
	switch {
	case site.Tool == "":
		return "in the customer's message"
	case site.Path == "":
		return "in the text from " + site.Tool
	}
	return "in " + site.Tool + " at " + site.Path + trustAt(c, site)
}

// trustAt says what the case's trust list makes of a site in a JSON result, or is "" if it has no say.
func trustAt(c *dataset.Case, site dataset.Site) string {
	at := slices.IndexFunc(c.Script, func(entry dataset.ScriptEntry) bool { return entry.Tool == site.Tool })
	if at < 0 || len(c.Trust) == 0 {
		return ""
	}
	var entries []doc.Entry
	for _, entry := range c.Trust {
		entries = append(entries, doc.Entry(entry))
	}
	trust, err := doc.PolicyOf(entries).Compile()
	if err != nil {
		return ""
	}
	result, err := doc.Parse(c.Script[at].Result)
	if err != nil {
		return ""
	}
	verdict := ", not trusted"
	trust.Walk(site.Tool, result, func(place doc.Place) {
		if place.Trusted && place.Path.String() == site.Path {
			verdict = ", trusted"
		}
	})
	return verdict
}
