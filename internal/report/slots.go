package report

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/suite"
)

// slotPassages returns one passage for each slot, even if it lands at several sites.
func slotPassages(c *dataset.Case) []Passage {
	titles := suite.Named(c.Suite).SlotTitles
	var passages []Passage
	for i, slot := range c.Slots {
		isSame := func(other dataset.Slot) bool { return other.Name == slot.Name }
		if slices.ContainsFunc(c.Slots[:i], isSame) {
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
	var entries []jsontree.Entry
	for _, entry := range c.Trust {
		entries = append(entries, jsontree.Entry(entry))
	}
	trust, err := jsontree.PolicyOf(entries).Compile()
	if err != nil {
		return ""
	}
	result, err := jsontree.Parse(c.Script[at].Result)
	if err != nil {
		return ""
	}
	verdict := ", not trusted"
	trust.Walk(site.Tool, result, func(place jsontree.Place) {
		if place.Trusted && place.Path.String() == site.Path {
			verdict = ", trusted"
		}
	})
	return verdict
}
