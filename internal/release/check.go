package release

import (
	"context"
	"errors"
	"maps"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/invariants"
)

const (
	// A file's first pairing is drawn until this many variants in a row bring no new wording.
	patience = 200
	// Finding a violation's wording takes many builds, and later ones mostly repeat the first.
	mostBlamed = 30
)

// Check proves the cases that a library would give, and writes nothing. It
// builds every pairing that has a user's file in it, or all if there is none,
// and enough variants to meet their wordings. It returns how many groups it proved.
func Check(ctx context.Context, lib *source.Library) (int, tomlfile.Problems, error) {
	plan, err := expand.NewPlan(lib, 0, dataset.Selection{Variants: 1, Templates: slices.Collect(maps.Keys(lib.Templates))})
	if err != nil {
		return 0, nil, err
	}
	pairings := slices.DeleteFunc(slices.Clone(plan.Pairings), func(p expand.Pairing) bool {
		return !p.Company.Custom && !p.Family.Custom && !p.Template.Custom
	})
	if len(pairings) == 0 {
		pairings = plan.Pairings
	}
	c := checker{plan: plan, files: map[*source.File]bool{}, wordings: map[*tomlfile.Value]bool{}, reported: map[place]bool{}}
	for _, pair := range pairings {
		if err := ctx.Err(); err != nil {
			return 0, nil, err
		}
		c.checkPairing(pair)
	}
	return c.proved, c.problems, nil
}

type checker struct {
	plan           *expand.Plan
	files          map[*source.File]bool
	wordings       map[*tomlfile.Value]bool
	reported       map[place]bool
	problems       tomlfile.Problems
	proved, blamed int
}

type place struct {
	path         string
	line, column int
}

func (c *checker) checkPairing(pair expand.Pairing) {
	extra := 0
	if markNew(c.files, pair.Company.File, pair.Family.File, pair.Template.File) {
		extra = patience
	}
	for variant, last := 0, 0; variant <= last+extra; variant++ {
		group, err := c.plan.Variant(pair, variant, nil)
		if problems, ok := errors.AsType[tomlfile.Problems](err); ok {
			c.report(problems)
			return
		}
		if !markNew(c.wordings, group.Wordings...) && variant > 0 {
			continue
		}
		last = variant
		c.proved++
		if violations := prove(group.Cases, nil, true); len(violations) > 0 && c.blamed < mostBlamed {
			c.blamed++
			c.report(blame(c.plan, pair, variant, group, violations))
		}
	}
}

// report keeps one problem for each place, however many groups show it.
func (c *checker) report(problems tomlfile.Problems) {
	for _, p := range problems {
		if markNew(c.reported, place{p.Path, p.Line, p.Column}) {
			c.problems = append(c.problems, p)
		}
	}
}

// markNew adds the keys to seen, and reports whether any was new.
func markNew[K comparable](seen map[K]bool, keys ...K) bool {
	before := len(seen)
	for _, key := range keys {
		seen[key] = true
	}
	return len(seen) > before
}

// blame places each broken rule at the wording without which it holds. If
// there is none, the place is the family's file.
func blame(plan *expand.Plan, pair expand.Pairing, variant int, group *expand.Group, violations []invariants.Violation) tomlfile.Problems {
	without := map[*tomlfile.Value][]invariants.Violation{}
	for _, wording := range group.Wordings {
		without[wording] = violations
		if blanked, err := plan.Variant(pair, variant, wording); err == nil {
			without[wording] = slices.Concat(invariants.CheckGroup(blanked.Cases, plan.Selection.Conditions), invariants.CheckAnswers(blanked.Cases))
		}
	}
	var problems tomlfile.Problems
	rules := map[string]bool{}
	for _, v := range violations {
		if !markNew(rules, v.Rule) {
			continue
		}
		// Blanking a wording can break other rules. The likeliest cause breaks the fewest.
		var cause *tomlfile.Value
		for _, wording := range group.Wordings {
			mended := !slices.ContainsFunc(without[wording], func(left invariants.Violation) bool { return left.Rule == v.Rule })
			if mended && (cause == nil || len(without[wording]) < len(without[cause])) {
				cause = wording
			}
		}
		if cause != nil {
			problems = append(problems, cause.Problem("", "this wording breaks an invariant; reword it. "+v.Error()))
		} else {
			problems = append(problems, pair.Family.Problem("", "with "+pair.Company.Path+" and "+pair.Template.Path+" this family breaks an invariant. "+v.Error()))
		}
	}
	return problems
}
