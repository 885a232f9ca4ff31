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
)

const (
	// A file's first pairing is drawn until this many variants in a row bring no new wording.
	patience = 200
	// The built-in files get less, since they are many, and less again beside a user's, since they are known to be sound.
	builtInPatience, besidePatience = 20, 2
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
		reported: map[position]bool{},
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
	var all, custom []trial
	recorded := recordedCompanies(lib)
	// Templates can differ in their conditions, so each has a plan of its own.
	for _, name := range slices.Sorted(maps.Keys(lib.Templates)) {
		template := lib.Templates[name]
		selection := dataset.Selection{Variants: 1, Suites: []string{template.Suite}, Templates: []string{name}}
		if template.Own != nil {
			if isBase(lib, template) || len(coverOf(lib, template).Applying) == 0 {
				continue
			}
			selection.Companies = companiesOf(lib, template)
		}
		plan, err := expand.NewPlan(lib, 0, selection)
		if err != nil {
			return nil, fmt.Errorf("the template %q cannot be tried: %w", name, err)
		}
		for _, pair := range plan.Pairings {
			if template.Own == nil && slices.Contains(recorded, pair.Company.Name) {
				continue
			}
			all = append(all, trial{plan: plan, Pairing: pair})
			if hasCustomFile(pair) {
				custom = append(custom, trial{plan: plan, Pairing: pair})
			}
		}
	}
	// Where all of a user's files have mistakes, there is nothing to try. But their library.toml bears on every pairing.
	if len(custom) > 0 || lib.HasSources && !lib.Custom {
		return custom, nil
	}
	return all, nil
}

// recordedCompanies are those that presets play on a user's own tools, and so are tried on no others.
func recordedCompanies(lib *source.Library) []string {
	var companies []string
	for _, template := range lib.Templates {
		if template.Own != nil {
			companies = append(companies, companiesOf(lib, template)...)
		}
	}
	return companies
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
	reported       map[position]bool
	problems       tomlfile.Problems
	proved, blamed int
}

type position struct {
	path         string
	line, column int
}

func (c *checker) try(t trial) {
	if c.isWrittenOff(t.Pairing) || !c.isNew(t.Pairing) {
		return
	}
	extra := c.patienceFor(t.Pairing)
	lastNew := 0 // the last variant that brought a new wording
	for variant := 0; variant <= lastNew+extra && !c.isWrittenOff(t.Pairing); variant++ {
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
		violations := prove(group.Cases, t.plan.Selection.Conditions, true)
		if len(violations) > 0 && c.blamed < maxBlamed {
			c.blamed++
			c.report(blame(t.plan, t.Pairing, variant, group, violations))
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

func (c *checker) isWrittenOff(pair expand.Pairing) bool {
	faults := func(f *source.File) int { return c.faults[f.ShownPath] }
	return max(faults(pair.Company.File), faults(pair.Family.File), faults(pair.Template.File)) >= maxFaults
}

func hasCustomFile(pair expand.Pairing) bool {
	return pair.Company.Custom || pair.Family.Custom || pair.Template.Custom
}

// patienceFor is 0 once all of a pairing's files have been met.
func (c *checker) patienceFor(pair expand.Pairing) int {
	extra := 0
	for _, file := range []*source.File{pair.Company.File, pair.Family.File, pair.Template.File} {
		isNew := markNew(c.files, file)
		if isNew && file.Custom {
			extra = patience
		} else if isNew && hasCustomFile(pair) {
			extra = max(extra, besidePatience)
		} else if isNew {
			extra = max(extra, builtInPatience)
		}
	}
	return extra
}

// report keeps one problem for each place, however many groups show it.
func (c *checker) report(problems tomlfile.Problems) {
	for _, p := range problems {
		c.faults[p.Path]++
		isNew := markNew(c.reported, position{path: p.Path, line: p.Line, column: p.Column})
		if isNew {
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
}

// Covers returns a cover for each template of a user's own tools, other than those that are only a base.
func Covers(lib *source.Library) []Cover {
	var covers []Cover
	for _, name := range slices.Sorted(maps.Keys(lib.Templates)) {
		if template := lib.Templates[name]; template.Own != nil && !isBase(lib, template) {
			covers = append(covers, coverOf(lib, template))
		}
	}
	return covers
}

func coverOf(lib *source.Library, template *source.Template) Cover {
	cover := Cover{Template: template, Lacking: map[string][]*source.Family{}}
	companies := companiesOf(lib, template)
	for _, name := range slices.Sorted(maps.Keys(lib.Families)) {
		family := lib.Families[name]
		if family.Suite != template.Suite {
			continue
		}
		fits := func(company string) bool { return family.Fits(lib.Companies[company]) }
		lack := template.Lacks(family)
		// A user can map a claim of any trade onto their tools, so only notes depend on the trade.
		if template.Own.Mappings == nil && len(companies) > 0 && !slices.ContainsFunc(companies, fits) {
			lack = "it is for another trade than your company's"
		}
		if lack == "" {
			cover.Applying = append(cover.Applying, family)
		} else {
			cover.Lacking[lack] = append(cover.Lacking[lack], family)
		}
	}
	return cover
}

// isBase reports whether another template extends this one, and no preset plays it.
func isBase(lib *source.Library, template *source.Template) bool {
	for _, preset := range lib.Presets {
		if slices.Contains(preset.Selection.Templates, template.Name) {
			return false
		}
	}
	for _, other := range lib.Templates {
		if slices.Contains(other.Bases, template.File) {
			return true
		}
	}
	return false
}

// companiesOf returns the companies with which presets play a template.
func companiesOf(lib *source.Library, template *source.Template) []string {
	var companies []string
	for _, preset := range lib.Presets {
		if slices.Contains(preset.Selection.Templates, template.Name) {
			companies = append(companies, preset.Selection.Companies...)
		}
	}
	// One that has a mistake has been reported, and dropped from the library.
	return slices.DeleteFunc(companies, func(name string) bool { return lib.Companies[name] == nil })
}
