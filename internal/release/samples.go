package release

import (
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/detail"
)

// samples keeps what the data card and the vectors are made from, as the groups go by.
type samples struct {
	// cases are the first group of each suite.
	cases []*dataset.Case
	// patterns are the first of each rule, kind and locale.
	patterns []expand.Pattern
	seen     []patternSort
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
	if !slices.ContainsFunc(s.cases, func(c *dataset.Case) bool { return c.Suite == first.Suite }) {
		s.cases = append(s.cases, group.Cases...)
	}
	for _, pattern := range group.Patterns {
		if sort := (patternSort{pattern.Rule, first.Locale, pattern.Detail.Kind}); !slices.Contains(s.seen, sort) {
			s.seen, s.patterns = append(s.seen, sort), append(s.patterns, pattern)
		}
	}
}
