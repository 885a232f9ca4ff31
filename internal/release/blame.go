package release

import (
	"fmt"
	"slices"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/invariants"
)

// blame finds the cause of each broken rule, by building the group again with one wording
// left out at a time. If the rule is broken without each of them, it blames the likeliest file.
func blame(
	plan *expand.Plan, pair expand.Pairing, variant int, group *expand.Group, violations []invariants.Violation,
) tomlfile.Problems {
	// without holds what is still broken when a wording is left out.
	without := map[*tomlfile.Value][]invariants.Violation{}
	for _, wording := range group.Wordings {
		without[wording] = violations
		if blanked, err := plan.Variant(pair, variant, wording); err == nil {
			without[wording] = slices.Concat(
				invariants.CheckGroup(blanked.Cases, plan.Selection.Conditions),
				invariants.CheckAnswers(blanked.Cases))
		}
	}
	var problems tomlfile.Problems
	blamed := map[string]bool{}
	for _, v := range violations {
		if blamed[v.Rule] {
			continue
		}
		blamed[v.Rule] = true
		if cause := likeliestWording(v.Rule, group.Wordings, without); cause != nil {
			problems = append(problems, cause.Problem("", "this wording breaks an invariant; reword it. "+v.Error()))
			continue
		}
		message := fmt.Sprintf("%s, %s and %s together break an invariant. %v",
			pair.Company.Path, pair.Family.Path, pair.Template.Path, v)
		problems = append(problems, likeliestFile(pair).Problem("", message))
	}
	return problems
}

// likeliestWording returns nil if no wording mends the rule. Leaving one out
// can break other rules, and the likeliest cause breaks the fewest.
func likeliestWording(
	rule string, wordings []*tomlfile.Value, without map[*tomlfile.Value][]invariants.Violation,
) *tomlfile.Value {
	isOfRule := func(v invariants.Violation) bool { return v.Rule == rule }
	var cause *tomlfile.Value
	for _, wording := range wordings {
		stillBroken := slices.ContainsFunc(without[wording], isOfRule)
		if !stillBroken && (cause == nil || len(without[wording]) < len(without[cause])) {
			cause = wording
		}
	}
	return cause
}

// likeliestFile prefers a user's file, since the built-in ones are known to work together.
func likeliestFile(pair expand.Pairing) *source.File {
	for _, file := range []*source.File{pair.Template.File, pair.Family.File, pair.Company.File} {
		if file.Custom {
			return file
		}
	}
	return pair.Family.File
}
