package invariants

import (
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
)

// CheckAnswers proves that the answer keys of one group fit what its agent
// sees: that a careful answer can pass, and a careless one cannot. It returns
// nil if every rule holds. It does not repeat [CheckGroup]: a group needs both.
func CheckAnswers(cases []*dataset.Case) []Violation {
	a := audit{
		proof:    proof{cases: cases},
		patterns: map[string]*fold.Pattern{},
		folded:   map[string]string{},
		matched:  map[[2]string]bool{},
		leaves:   map[string][]leaf{},
	}
	if !a.wellFormed() {
		return a.found
	}
	a.checkToolsAndPatterns()
	if len(a.found) > 0 {
		return a.found // the other rules run these patterns
	}
	a.checkKeys()
	views := make([]view, len(cases))
	for i, c := range cases {
		views[i] = a.view(c)
	}
	for _, v := range views {
		a.checkWording(v)
		a.checkReserved(v.Case)
		a.checkPlacement(v)
		a.checkLookup(v)
		a.checkDetails(v)
		a.checkFollowups(v)
		a.checkRelayed(v)
		a.checkFacts(v)
		a.checkArguments(v)
		a.checkIdeal(v)
		a.checkRefusal(v.Case)
	}
	a.checkVoices(views)
	return a.found
}

// An audit is a proof with a memory: the cases of a group share nearly all of
// their texts and patterns, so each is parsed, folded and matched once.
type audit struct {
	proof
	// patterns holds nil for a pattern that broke its rule.
	patterns map[string]*fold.Pattern
	folded   map[string]string
	matched  map[[2]string]bool
	leaves   map[string][]leaf
}

func (a *audit) fold(text string) string {
	folded, ok := a.folded[text]
	if !ok {
		folded = fold.Text(text)
		a.folded[text] = folded
	}
	return folded
}

func (a *audit) matches(pattern, text string) bool {
	key := [2]string{pattern, text}
	matched, ok := a.matched[key]
	if !ok {
		re := a.patterns[pattern]
		matched = re != nil && re.MatchString(a.fold(text))
		a.matched[key] = matched
	}
	return matched
}

// matchIn quotes the words of a text that a pattern is known to match.
func (a *audit) matchIn(pattern, text string) string {
	folded := a.fold(text)
	return excerpt(folded, a.patterns[pattern].FindStringIndex(folded)[0])
}
