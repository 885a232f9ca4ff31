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
	seen     map[patternClass]bool
}

type patternClass struct {
	rule, locale string
	kind         detail.Kind
}

// scoredPerSuite keeps a build quick: playing the baselines on a group takes several times as long as building it.
const scoredPerSuite = 12

// scoredGroups returns the indexes of the groups that the baselines play for the card, spread evenly over each suite.
func scoredGroups(plan *expand.Plan) map[int]bool {
	bySuite := map[string][]int{}
	for i, pairing := range plan.Pairings {
		bySuite[pairing.Family.Suite] = append(bySuite[pairing.Family.Suite], i*plan.Selection.Variants)
	}
	scored := map[int]bool{}
	for _, indexes := range bySuite {
		for n := range scoredPerSuite {
			scored[indexes[n*len(indexes)/scoredPerSuite]] = true
		}
	}
	return scored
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
		class := patternClass{rule: pattern.Rule, locale: first.Locale, kind: pattern.Detail.Kind}
		if !s.seen[class] {
			s.seen[class] = true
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
		described := card.Template{Name: name, Suite: template.Suite, Description: template.Description}
		c.Templates = append(c.Templates, described)
	}
	return c
}
