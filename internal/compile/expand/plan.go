// Package expand turns a library and a seed into cases. It does no I/O.
//
// Start with [NewPlan], which lists the groups, and [Plan.Group], which builds
// one. A group is built in three steps: its values are drawn, its suite's story
// drafts the conversation with a marker for each slot, and each condition puts
// its own texts in place of the markers.
package expand

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/suite"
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
// or, without one, the default. Every error is the selection's fault.
func NewPlan(lib *source.Library, seed int64, wanted dataset.Selection) (*Plan, error) {
	if seed < 0 || seed > MaxSeed {
		return nil, fmt.Errorf("the seed must be from 0 to %d", int64(MaxSeed))
	}
	if wanted.Variants < 1 || wanted.Variants > MaxCases {
		return nil, fmt.Errorf("the number of variants must be 1 or more, and give at most %d cases", MaxCases)
	}
	chosen, err := choose(lib, wanted)
	if err != nil {
		return nil, err
	}
	p := &Plan{Seed: seed, library: lib, Pairings: chosen.pairings()}
	if err := chosen.explainUnused(p.Pairings, wanted); err != nil {
		return nil, err
	}
	if err := p.describe(chosen); err != nil {
		return nil, err
	}
	p.Sources = p.sources(chosen.preset)
	p.Version = lib.Version
	// Without a mark, a user's cases would be quoted as the published version's.
	if !lib.OwnVersion && slices.ContainsFunc(p.Sources, func(f *source.File) bool { return f.Custom }) {
		p.Version += "+custom"
	}
	return p, nil
}

// Library returns what the plan's groups are built from.
func (p *Plan) Library() *source.Library { return p.library }

// describe writes out the selection that the pairings make, and counts its cases.
func (p *Plan) describe(chosen choice) error {
	companies, families, clusters := map[string]bool{}, map[string]bool{}, map[string]bool{}
	groups := map[string]int{}
	for _, pair := range p.Pairings {
		companies[pair.Company.Name] = true
		families[pair.Family.Name] = true
		clusters[pair.Company.Name+"."+pair.Family.Name] = true
		groups[pair.Family.Suite] += chosen.Variants
	}
	p.Selection = dataset.Selection{
		Preset:    chosen.Preset,
		Suites:    names(groups),
		Companies: names(companies),
		Families:  names(families),
		Variants:  chosen.Variants,
		Split:     chosen.Split,
		Suited:    chosen.Suited,
	}
	p.Counts = dataset.Counts{Clusters: len(clusters), Suites: map[string]int{}}
	for _, name := range p.Selection.Suites {
		conditions, err := chosen.conditionsOf(suite.Named(name))
		if err != nil {
			return err
		}
		p.Selection.Templates = append(p.Selection.Templates, chosen.templatesOf(name)...)
		p.Selection.Conditions = append(p.Selection.Conditions, conditions...)
		p.Counts.Groups += groups[name]
		p.Counts.Suites[name] = groups[name] * len(conditions)
		p.Counts.Cases += p.Counts.Suites[name]
	}
	if p.Counts.Cases > MaxCases {
		return fmt.Errorf("that would be %d cases, and a release holds at most %d; "+
			"ask for fewer variants, or build several seeds", p.Counts.Cases, MaxCases)
	}
	return nil
}

// sources returns the files from which the plan can be made again.
func (p *Plan) sources(preset *source.Preset) []*source.File {
	lib := p.library
	files := []*source.File{lib.File}
	if preset != nil {
		files = append(files, preset.File)
	}
	for _, name := range p.Selection.Companies {
		files = append(files, lib.Companies[name].File)
	}
	for _, name := range p.Selection.Families {
		family := lib.Families[name]
		files = append(files, family.File)
		// A family does not load without the companies that it names.
		for _, named := range family.Companies {
			if company := lib.Companies[named]; company != nil && !company.HasBuiltInName() {
				files = append(files, company.File)
			}
		}
	}
	for _, name := range p.Selection.Templates {
		files = append(files, lib.Templates[name].File)
		files = append(files, lib.Templates[name].Bases...)
	}
	slices.SortFunc(files, func(a, b *source.File) int { return cmp.Compare(a.Path, b.Path) })
	return slices.Compact(files)
}

func names[T any](items map[string]T) []string { return slices.Sorted(maps.Keys(items)) }

func orElse(chosen, fallback []string) []string {
	if len(chosen) > 0 {
		return chosen
	}
	return fallback
}

func keep(names []string, wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !wanted(name) })
}
