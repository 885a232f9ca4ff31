package release

import (
	"example.com/hearsay/dataset"
	"example.com/hearsay/invariants"
)

// prove checks a group's invariants: the byte comparisons always, and the
// answer keys too if thorough is set.
func prove(cases []*dataset.Case, conditions []string, thorough bool) []invariants.Violation {
	violations := invariants.CheckGroup(cases, conditions)
	if thorough && len(violations) == 0 {
		return invariants.CheckAnswers(cases)
	}
	return violations
}
