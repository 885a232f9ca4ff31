package release

import (
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/release/card"
)

// samples keeps what the data card and the vectors are made from, as the groups go by.
type samples struct {
	// groups are the first of each suite.
	groups [][]*dataset.Case
	scores card.Scores
	// patterns are the first of each rule, kind and locale.
	patterns []expand.Pattern
	seen     map[patternSort]bool
}

type patternSort struct {
	rule, locale string
	kind         detail.Kind
}

func (s *samples) consider(group *expand.Group) {
	first := group.Cases[0]
	if first.Variant > 0 {
		return
	}
	if !slices.ContainsFunc(s.groups, func(kept []*dataset.Case) bool { return kept[0].Suite == first.Suite }) {
		s.groups = append(s.groups, group.Cases)
	}
	for _, pattern := range group.Patterns {
		if markNew(s.seen, patternSort{rule: pattern.Rule, locale: first.Locale, kind: pattern.Detail.Kind}) {
			s.patterns = append(s.patterns, pattern)
		}
	}
}

func (s *samples) card(plan *expand.Plan, manifest *dataset.Manifest) card.Card {
	library := plan.Library()
	c := card.Card{
		Manifest: manifest,
		Author:   library.Author,
		Home:     library.Home,
		Families: map[string]int{},
		Sample:   s.groups,
		Scores:   s.scores,
	}
	for _, name := range plan.Selection.Families {
		c.Families[library.Families[name].Suite]++
	}
	for _, name := range plan.Selection.Templates {
		template := library.Templates[name]
		c.Templates = append(c.Templates, card.Template{Name: name, Suite: template.Suite, Description: template.Description})
	}
	return c
}
