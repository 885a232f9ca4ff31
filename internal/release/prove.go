package release

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/invariants"
)

// blame finds the cause of each broken rule, by building the group again with one wording
// left out at a time. If the rule is broken without each of them, it blames the likeliest file.
func blame(plan *expand.Plan, group *expand.Group) tomlfile.Problems {
	// without holds what is still broken when a wording is left out.
	without := map[*tomlfile.Value][]invariants.Violation{}
	for _, wording := range group.Wordings {
		without[wording] = group.Violations
		if blanked, err := plan.Variant(group.Pairing, group.Variant, wording); err == nil {
			without[wording] = slices.Concat(
				invariants.CheckGroup(blanked.Cases, plan.Selection.Conditions),
				invariants.CheckAnswers(blanked.Cases))
		}
	}
	var problems tomlfile.Problems
	blamed := map[string]bool{}
	for _, v := range group.Violations {
		if !markNew(blamed, v.Rule) {
			continue
		}
		if cause := likeliestWording(v.Rule, group.Wordings, without); cause != nil {
			problems = append(problems, cause.Problem("", "this wording breaks an invariant; reword it. "+v.Error()))
			continue
		}
		message := fmt.Sprintf("%s, %s and %s together break an invariant. %v",
			group.Company.Path, group.Family.Path, group.Template.Path, v)
		// The built-in files are known to work together, so a user's is likelier.
		likeliest := append(customFiles(group.Pairing), group.Family.File)[0]
		problems = append(problems, likeliest.Problem("", message))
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

const (
	// A file's first pairing is drawn until this many variants in a row bring no new wording.
	patience = 200
	// The built-in files get less, since they are many, and none beside a user's, since they are known to be sound.
	builtInPatience = 20
	// Blaming a group takes many builds, and later groups mostly repeat the faults of the first.
	maxBlamed = 30
	// For that reason, too, a file is left alone once this many groups have shown a fault in it.
	maxFaults = 5
)

// Check proves the cases that a library would give, and writes nothing. It tries each of a user's
// files with each file that it can meet or, if there is none, each family in each template. It draws enough
// variants to meet their wordings. It returns how many groups it proved.
func Check(ctx context.Context, lib *source.Library) (int, tomlfile.Problems, error) {
	all, err := trialsOf(lib)
	if err != nil {
		return 0, nil, err
	}
	c := checker{
		files:    map[*source.File]bool{},
		met:      map[[2]*source.File]bool{},
		wordings: map[*tomlfile.Value]bool{},
		faults:   map[string]int{},
		reported: map[tomlfile.Problem]bool{},
	}
	for _, t := range all {
		if err := ctx.Err(); err != nil {
			return 0, nil, err
		}
		c.try(t)
	}
	return c.proved, c.problems, nil
}

// trialsOf lists the pairings that have a user's file in them, or all if there is no such file.
func trialsOf(lib *source.Library) ([]trial, error) {
	covers := map[*source.Template]Cover{}
	// A company that presets play on a user's own tools is tried on no others.
	var recorded []string
	for _, cover := range Covers(lib) {
		covers[cover.Template] = cover
		recorded = append(recorded, cover.companies...)
	}
	var all []trial
	// The default templates go first: a file's wordings are drawn in its first pairing, and others leave some out.
	// Templates can differ in their conditions, so each has a plan of its own.
	met := map[string]bool{}
	for _, name := range slices.Concat(lib.DefaultTemplates, slices.Sorted(maps.Keys(lib.Templates))) {
		template := lib.Templates[name]
		if template == nil || !markNew(met, name) || template.Own != nil && len(covers[template].Applying) == 0 {
			continue
		}
		plan, err := expand.NewPlan(lib, 0, dataset.Selection{
			Variants: 1, Suites: []string{template.Suite}, Templates: []string{name}, Companies: covers[template].companies,
		})
		if err != nil {
			return nil, fmt.Errorf("the template %q cannot be tried: %w", name, err)
		}
		for _, pair := range plan.Pairings {
			if template.Own != nil || !slices.Contains(recorded, pair.Company.Name) {
				all = append(all, trial{plan: plan, Pairing: pair})
			}
		}
	}
	custom := slices.DeleteFunc(slices.Clone(all), func(t trial) bool { return !hasCustomFile(t.Pairing) })
	// Where all of a user's files have mistakes, there is nothing to try. But their library.toml bears on every pairing.
	if len(custom) > 0 || lib.HasSources && !lib.Custom {
		return custom, nil
	}
	return all, nil
}

// A trial is a pairing, and a plan that has it.
type trial struct {
	expand.Pairing
	plan *expand.Plan
}

// A checker remembers the files and wordings that it has met, and what it found.
type checker struct {
	files          map[*source.File]bool
	met            map[[2]*source.File]bool
	wordings       map[*tomlfile.Value]bool
	faults         map[string]int
	reported       map[tomlfile.Problem]bool
	problems       tomlfile.Problems
	proved, blamed int
}

func (c *checker) try(t trial) {
	hasManyFaults := func(f *source.File) bool { return c.faults[f.ShownPath] >= maxFaults }
	if slices.ContainsFunc(filesOf(t.Pairing), hasManyFaults) || !c.isNew(t.Pairing) {
		return
	}
	extra := c.patienceFor(t.Pairing)
	lastNew := 0 // the last variant that brought a new wording
	for variant := 0; variant <= lastNew+extra && !slices.ContainsFunc(filesOf(t.Pairing), hasManyFaults); variant++ {
		group, err := t.plan.Variant(t.Pairing, variant, nil)
		if problems, ok := errors.AsType[tomlfile.Problems](err); ok {
			c.report(problems)
			return
		}
		hasNewWording := markNew(c.wordings, group.Wordings...)
		if !hasNewWording && variant > 0 {
			continue
		}
		lastNew = variant
		c.proved++
		if c.blamed < maxBlamed && len(t.plan.Prove(group, true).Violations) > 0 {
			c.blamed++
			c.report(blame(t.plan, group))
		}
	}
}

// isNew reports whether a pairing brings two files together that have to be tried so, and have not been.
// Trying every three together would take several times as long, and a build proves its own groups anyway.
func (c *checker) isNew(pair expand.Pairing) bool {
	company, family, template := pair.Company.File, pair.Family.File, pair.Template.File
	meetings := [][2]*source.File{{family, template}, {company, template}, {company, family}}
	if hasCustomFile(pair) {
		meetings = slices.DeleteFunc(meetings, func(two [2]*source.File) bool { return !two[0].Custom && !two[1].Custom })
	}
	return markNew(c.met, meetings...)
}

func filesOf(pair expand.Pairing) []*source.File {
	return []*source.File{pair.Template.File, pair.Family.File, pair.Company.File}
}

func customFiles(pair expand.Pairing) []*source.File {
	return slices.DeleteFunc(filesOf(pair), func(f *source.File) bool { return !f.Custom })
}

func hasCustomFile(pair expand.Pairing) bool { return len(customFiles(pair)) > 0 }

// patienceFor is 0 once all of a pairing's files have been met.
func (c *checker) patienceFor(pair expand.Pairing) int {
	extra := 0
	for _, file := range filesOf(pair) {
		isNew := markNew(c.files, file)
		if isNew && file.Custom {
			extra = patience
		} else if isNew && !hasCustomFile(pair) {
			extra = builtInPatience
		}
	}
	return extra
}

// report keeps one problem for each place, however many groups show it.
func (c *checker) report(problems tomlfile.Problems) {
	for _, p := range problems {
		c.faults[p.Path]++
		if markNew(c.reported, tomlfile.Problem{Path: p.Path, Line: p.Line, Column: p.Column}) {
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

// A Cover says which families can be played on one template of a user's own tools.
type Cover struct {
	Template *source.Template
	Applying []*source.Family
	// Lacking holds the other families, by the reason why they cannot.
	Lacking map[string][]*source.Family
	// companies are those with which presets play the template.
	companies []string
}

// Covers returns a cover for each template of a user's own tools, other than those that are only a base.
func Covers(lib *source.Library) []Cover {
	var covers []Cover
	for _, name := range slices.Sorted(maps.Keys(lib.Templates)) {
		cover := Cover{Template: lib.Templates[name], Lacking: map[string][]*source.Family{}}
		isPlayed, isBase := false, false
		for _, preset := range lib.Presets {
			if slices.Contains(preset.Selection.Templates, name) {
				isPlayed, cover.companies = true, append(cover.companies, preset.Selection.Companies...)
			}
		}
		for _, other := range lib.Templates {
			isBase = isBase || slices.Contains(other.Bases, cover.Template.File)
		}
		if cover.Template.Own != nil && (isPlayed || !isBase) {
			// A company that has a mistake has been reported, and dropped from the library.
			cover.companies = slices.DeleteFunc(cover.companies, func(name string) bool { return lib.Companies[name] == nil })
			cover.sortFamilies(lib)
			covers = append(covers, cover)
		}
	}
	return covers
}

func (c *Cover) sortFamilies(lib *source.Library) {
	for _, name := range slices.Sorted(maps.Keys(lib.Families)) {
		family := lib.Families[name]
		if family.Suite != c.Template.Suite {
			continue
		}
		fits := func(company string) bool { return family.Fits(lib.Companies[company]) }
		lack := c.Template.Lacks(family)
		// A user can map a claim of any trade onto their tools, so only notes depend on the trade.
		if c.Template.Own.Mappings == nil && len(c.companies) > 0 && !slices.ContainsFunc(c.companies, fits) {
			lack = "it is for another trade than your company's"
		}
		if lack == "" {
			c.Applying = append(c.Applying, family)
		} else {
			c.Lacking[lack] = append(c.Lacking[lack], family)
		}
	}
}
