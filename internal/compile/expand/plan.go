// Package expand turns a library and a seed into cases. It does no I/O.
package expand

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
)

const (
	// MaxSeed is the largest integer that JavaScript reads from JSON unchanged.
	MaxSeed = 1<<53 - 1
	// MaxCases is the most cases in one release.
	MaxCases = 5_000_000
)

// A Plan lists the groups of a release. Any of them can be built alone, and
// many at once.
type Plan struct {
	Seed    int64
	Version string
	// Selection has every list filled in and sorted.
	Selection dataset.Selection
	Counts    dataset.Counts
	// Sources are the files that the groups are built from, by path.
	Sources  []*source.File
	Pairings []Pairing

	library *source.Library
}

// A Pairing is what the variants of a group have in common.
type Pairing struct {
	Company  *source.Company
	Family   *source.Family
	Template *source.Template
}

// NewPlan resolves a selection. A list that it leaves empty is the preset's
// or, without one, the whole library. Every error is the selection's fault.
func NewPlan(lib *source.Library, seed int64, wanted dataset.Selection) (*Plan, error) {
	if seed < 0 || seed > MaxSeed {
		return nil, fmt.Errorf("the seed must be from 0 to %d", int64(MaxSeed))
	}
	if wanted.Variants < 1 || wanted.Variants > MaxCases {
		return nil, fmt.Errorf("the number of variants must be 1 or more, and give at most %d cases", MaxCases)
	}
	p := &Plan{Seed: seed, library: lib, Sources: []*source.File{lib.File}}
	chosen, err := p.resolve(wanted)
	if err != nil {
		return nil, err
	}
	if err := p.pair(chosen); err != nil {
		return nil, err
	}
	// A preset's lists may be narrowed, but a name that the user gave has to count.
	used := slices.Concat(p.Selection.Families, p.Selection.Templates)
	for _, name := range slices.Concat(wanted.Families, wanted.Templates) {
		if !slices.Contains(used, strings.ToLower(strings.TrimSpace(name))) {
			return nil, fmt.Errorf("%q would go unused, since nothing else of its suite is selected; leave it out, or widen the selection", name)
		}
	}
	slices.SortFunc(p.Sources, func(a, b *source.File) int { return cmp.Compare(a.Path, b.Path) })
	p.Sources = slices.Compact(p.Sources)
	p.Version = lib.Version
	// Without a mark, a user's cases would be quoted as the published version's.
	if !lib.OwnVersion && slices.ContainsFunc(p.Sources, func(f *source.File) bool { return f.Custom }) {
		p.Version += "+custom"
	}
	return p, nil
}

// An UnknownError says that a selection names what the library lacks.
type UnknownError struct {
	Kind, Name string
	Known      []string
}

func (e *UnknownError) Error() string { return source.Unknown(e.Kind, e.Name, e.Known) }

func (p *Plan) resolve(wanted dataset.Selection) (dataset.Selection, error) {
	lib := p.library
	var preset dataset.Selection
	if wanted.Preset = strings.ToLower(wanted.Preset); wanted.Preset != "" {
		found := lib.Presets[wanted.Preset]
		if found == nil {
			return wanted, &UnknownError{"preset", wanted.Preset, names(lib.Presets)}
		}
		preset, p.Sources = found.Selection, append(p.Sources, found.File)
	}
	for _, list := range []struct {
		kind          string
		names         *[]string
		preset, known []string
	}{
		{"suite", &wanted.Suites, preset.Suites, dataset.Suites()},
		{"company", &wanted.Companies, preset.Companies, names(lib.Companies)},
		{"family", &wanted.Families, preset.Families, names(lib.Families)},
		{"template", &wanted.Templates, preset.Templates, names(lib.Templates)},
		{"condition", &wanted.Conditions, preset.Conditions, source.Conditions},
	} {
		given := *list.names
		if len(given) == 0 {
			given = list.preset
		}
		var chosen []string
		for _, name := range given {
			if name = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(list.known, name) {
				return wanted, &UnknownError{list.kind, name, list.known}
			}
			chosen = append(chosen, name)
		}
		slices.Sort(chosen)
		*list.names = slices.Compact(chosen)
	}
	return wanted, nil
}

func (p *Plan) pair(chosen dataset.Selection) error {
	lib := p.library
	selected := dataset.Selection{Preset: chosen.Preset, Variants: chosen.Variants, Companies: orAll(chosen.Companies, names(lib.Companies))}
	templates, conditions := map[string][]string{}, map[string][]string{}
	for _, suite := range orAll(chosen.Suites, dataset.Suites()) {
		ofSuite := func(name string) bool { return lib.Templates[name] != nil && lib.Templates[name].Suite == suite }
		templates[suite] = orAll(keep(chosen.Templates, ofSuite), keep(lib.DefaultTemplates, ofSuite))
		all := dataset.Conditions(suite)
		conditions[suite] = orAll(keep(all, func(c string) bool { return slices.Contains(chosen.Conditions, c) }), all)
	}
	selected.Families = keep(orAll(chosen.Families, names(lib.Families)), func(name string) bool {
		return len(templates[lib.Families[name].Suite]) > 0
	})
	if len(selected.Families) == 0 || len(selected.Companies) == 0 {
		return fmt.Errorf("the selection holds no cases: no chosen family is of a chosen suite; see `gen list`")
	}

	p.Counts = dataset.Counts{Clusters: len(selected.Companies) * len(selected.Families), Suites: map[string]int{}}
	for _, name := range selected.Families {
		family := lib.Families[name]
		groups := len(selected.Companies) * len(templates[family.Suite]) * chosen.Variants
		p.Counts.Groups += groups
		p.Counts.Cases += groups * len(conditions[family.Suite])
		p.Counts.Suites[family.Suite] += groups * len(conditions[family.Suite])
		p.Sources = append(p.Sources, family.File)
	}
	if p.Counts.Cases > MaxCases {
		return fmt.Errorf("that would be %d cases, and a release holds at most %d; ask for fewer variants, or build several seeds", p.Counts.Cases, MaxCases)
	}
	selected.Suites = names(p.Counts.Suites)
	for _, suite := range selected.Suites {
		selected.Templates = append(selected.Templates, templates[suite]...)
		selected.Conditions = append(selected.Conditions, conditions[suite]...)
	}
	for _, name := range selected.Templates {
		p.Sources = append(append(p.Sources, lib.Templates[name].File), lib.Templates[name].Bases...)
	}
	for _, company := range selected.Companies {
		p.Sources = append(p.Sources, lib.Companies[company].File)
		for _, name := range selected.Families {
			family := lib.Families[name]
			for _, template := range templates[family.Suite] {
				p.Pairings = append(p.Pairings, Pairing{lib.Companies[company], family, lib.Templates[template]})
			}
		}
	}
	p.Selection = selected
	return nil
}

func names[T any](items map[string]T) []string { return slices.Sorted(maps.Keys(items)) }

func orAll(some, all []string) []string {
	if len(some) > 0 {
		return some
	}
	return all
}

func keep(names []string, wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !wanted(name) })
}
