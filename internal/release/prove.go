package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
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
	ruleOf := func(v invariants.Violation) string { return v.Rule }
	return lists.Map(lo.UniqBy(group.Violations, ruleOf), func(v invariants.Violation) tomlfile.Problem {
		mending := lists.Filter(group.Wordings, func(wording *tomlfile.Value) bool {
			return !slices.Contains(lists.Map(without[wording], ruleOf), v.Rule)
		})
		// Leaving a wording out can break other rules, and the likeliest cause breaks the fewest.
		cause := lo.MinBy(mending, func(a, b *tomlfile.Value) bool { return len(without[a]) < len(without[b]) })
		if cause != nil {
			return cause.Problem("", "this wording breaks an invariant; reword it. "+v.Error())
		}
		// The built-in files are known to work together, so a user's is likelier.
		likeliest := append(customFiles(group.Pairing), group.Family.File)[0]
		return likeliest.Problem("", fmt.Sprintf("%s, %s and %s together break an invariant. %v",
			group.Company.Path, group.Family.Path, group.Template.Path, v))
	})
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
	c := checker{met: map[any]bool{}, faults: map[string]int{}}
	for _, t := range all {
		if ctx.Err() != nil {
			return 0, nil, ctx.Err()
		}
		c.try(t)
	}
	// One problem for each place is enough, however many groups show it.
	placeOf := func(p tomlfile.Problem) string { return fmt.Sprintln(p.Path, p.Line, p.Column) }
	return c.proved, lo.UniqBy(c.problems, placeOf), err
}

// trialsOf lists the pairings that have a user's file in them, or all if there is no such file.
func trialsOf(lib *source.Library) ([]trial, error) {
	covers := lo.KeyBy(Covers(lib), func(c Cover) *source.Template { return c.Template })
	// A company that presets play on a user's own tools is tried on no others.
	recorded := lists.FlatMap(lo.Values(covers), func(c Cover) []string { return c.companies })
	var all []trial
	// The default templates go first: a file's wordings are drawn in its first pairing, and others leave some out.
	// Templates can differ in their conditions, so each has a plan of its own.
	for _, name := range lo.Union(lib.DefaultTemplates, lists.Keys(lib.Templates)) {
		template := lib.Templates[name]
		if template == nil || template.Own != nil && len(covers[template].Families[""]) == 0 {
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
	custom := lists.Filter(all, func(t trial) bool { return hasCustomFile(t.Pairing) })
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

// A checker remembers what it has met, and what it found.
type checker struct {
	// met holds files, pairs of files, and wordings.
	met            map[any]bool
	faults         map[string]int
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
		hasNewWording := markNew(c.met, lo.ToAnySlice(group.Wordings)...)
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
	return markNew(c.met, lo.ToAnySlice(meetings)...)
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
		isNew := markNew(c.met, any(file))
		if isNew && file.Custom {
			extra = patience
		} else if isNew && !hasCustomFile(pair) {
			extra = builtInPatience
		}
	}
	return extra
}

func (c *checker) report(problems tomlfile.Problems) {
	for _, p := range problems {
		c.faults[p.Path]++
	}
	c.problems = append(c.problems, problems...)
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
	// Families holds those of its suite by the reason why they cannot, which is "" for those that can.
	Families map[string][]*source.Family
	// companies are those with which presets play the template.
	companies []string
}

// Covers returns a cover for each template of a user's own tools, other than those that are only a base.
func Covers(lib *source.Library) (covers []Cover) {
	for _, name := range lists.Keys(lib.Templates) {
		template := lib.Templates[name]
		plays := func(p *source.Preset) bool { return slices.Contains(p.Selection.Templates, name) }
		extends := func(t *source.Template) bool { return slices.Contains(t.Bases, template.File) }
		presets := lists.Filter(lo.Values(lib.Presets), plays)
		if template.Own == nil || presets == nil && slices.ContainsFunc(lo.Values(lib.Templates), extends) {
			continue
		}
		companies := lists.FlatMap(presets, func(p *source.Preset) []string { return p.Selection.Companies })
		// A company that has a mistake has been reported, and dropped from the library.
		covers = append(covers, newCover(lib, template, lo.Intersect(companies, lo.Keys(lib.Companies))))
	}
	return covers
}

func newCover(lib *source.Library, template *source.Template, companies []string) Cover {
	c := Cover{Template: template, Families: map[string][]*source.Family{}, companies: companies}
	for _, name := range lists.Keys(lib.Families) {
		family := lib.Families[name]
		if family.Suite != template.Suite {
			continue
		}
		fits := func(company string) bool { return family.Fits(lib.Companies[company]) }
		lack := template.Lacks(family)
		// A claim that the user has mapped onto their tools plays, whatever its trade.
		isMapped := template.Own.Mappings != nil && lack == ""
		if !isMapped && len(companies) > 0 && !slices.ContainsFunc(companies, fits) {
			lack = "it is for another trade than your company's"
		}
		c.Families[lack] = append(c.Families[lack], family)
	}
	return c
}
