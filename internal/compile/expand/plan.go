// Package expand turns a library and a seed into cases. It does no I/O.
//
// Start with [NewPlan], which lists the groups, and [Plan.Group], which builds
// and proves one. It is built in three steps: its values are drawn, its suite's
// story drafts the conversation with a marker for each slot, and each condition
// puts its own texts in place of the markers.
package expand

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/suggest"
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
	Library *source.Library
	Seed    int64
	Version string
	// Selection has every list filled in and sorted.
	Selection dataset.Selection
	Counts    dataset.Counts
	// Sources are the files that the groups are built from, by path.
	Sources  []*source.File
	Pairings []Pairing

	// copies maps each selected family that is a copy of another to the original.
	copies      map[string]string
	asksClosing bool
}

// A Pairing is what the variants of a group have in common.
type Pairing struct {
	Company  *source.Company
	Family   *source.Family
	Template *source.Template
}

func (p Pairing) cluster() string { return p.Company.Name + "." + p.Family.Name }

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
	p := &Plan{Seed: seed, Library: lib, Version: lib.Version, Pairings: chosen.pairings()}
	if err := chosen.explainUnused(p.Pairings, wanted); err != nil {
		return nil, err
	}
	if err := p.describe(chosen); err != nil {
		return nil, err
	}
	p.copies = lib.Copies(p.Selection.Families)
	p.Sources = p.sources(chosen.preset)
	// Without a mark, a user's cases would be quoted as the published version's.
	if !lib.OwnVersion && slices.ContainsFunc(p.Sources, func(f *source.File) bool { return f.Custom }) {
		p.Version += "+custom"
	}
	return p, nil
}

// describe writes out the selection that the pairings make, and counts its cases.
func (p *Plan) describe(chosen selection) error {
	pairs := lo.CountValuesBy(p.Pairings, func(pair Pairing) string { return pair.Family.Suite })
	p.asksClosing = !chosen.preset.NoClosing
	p.Selection = chosen.Selection
	p.Selection.Locale, p.Selection.Suites = p.Library.Locale, lists.Keys(pairs)
	p.Selection.Companies = lists.Keys(lo.KeyBy(p.Pairings, func(pair Pairing) string { return pair.Company.Name }))
	p.Selection.Families = lists.Keys(lo.KeyBy(p.Pairings, func(pair Pairing) string { return pair.Family.Name }))
	p.Selection.Templates, p.Selection.Conditions = lists.FlatMap(p.Selection.Suites, chosen.templatesOf), nil
	p.Counts = dataset.Counts{Clusters: len(lo.UniqBy(p.Pairings, Pairing.cluster)), Suites: map[string]int{}}
	for _, name := range p.Selection.Suites {
		conditions, err := chosen.conditionsOf(suite.Named(name))
		if err != nil {
			return err
		}
		p.Selection.Conditions = append(p.Selection.Conditions, conditions...)
		p.Counts.Groups += pairs[name] * chosen.Variants
		p.Counts.Suites[name] = pairs[name] * chosen.Variants * len(conditions)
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
	lib := p.Library
	files := lo.Compact([]*source.File{lib.File, preset.File})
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

// A selection has its preset applied, and every name checked.
type selection struct {
	dataset.Selection
	library *source.Library
	// preset is empty if none was asked for.
	preset *source.Preset
}

// unknown says that a selection names what the library lacks.
func (c selection) unknown(kind, name string, known []string) error {
	if !c.library.HasSources && suggest.Nearest(name, known) == "" {
		return fmt.Errorf("%s; if it is your own, add --source", source.Unknown(kind, name, known))
	}
	return errors.New(source.Unknown(kind, name, known))
}

func normalName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func choose(lib *source.Library, wanted dataset.Selection) (selection, error) {
	c := selection{Selection: wanted, library: lib}
	c.Split = normalName(c.Split)
	if c.Split != "" && !slices.Contains(Splits, c.Split) {
		return c, errors.New(source.Unknown("split", c.Split, Splits))
	}
	c.Preset = normalName(c.Preset)
	if c.Preset != "" && lib.Presets[c.Preset] == nil {
		return c, c.unknown("preset", c.Preset, lists.Keys(lib.Presets))
	}
	c.preset = cmp.Or(lib.Presets[c.Preset], &source.Preset{})
	preset := c.preset.Selection
	kinds := []struct {
		kind          string
		names         *[]string
		preset, known []string
	}{
		{kind: "suite", names: &c.Suites, preset: preset.Suites, known: suite.Names()},
		{kind: "company", names: &c.Companies, preset: preset.Companies, known: lists.Keys(lib.Companies)},
		{kind: "family", names: &c.Families, preset: preset.Families, known: lists.Keys(lib.Families)},
		{kind: "template", names: &c.Templates, preset: preset.Templates, known: lists.Keys(lib.Templates)},
		{kind: "condition", names: &c.Conditions, preset: preset.Conditions, known: suite.AllConditionNames()},
	}
	for _, list := range kinds {
		chosen := lists.Map(orElse(*list.names, list.preset), normalName)
		if unknown := lists.Without(chosen, list.known...); unknown != nil {
			return c, c.unknown(list.kind, unknown[0], list.known)
		}
		slices.Sort(chosen)
		*list.names = slices.Compact(chosen)
	}
	c.Suited = c.Suited || len(c.Companies) == 0
	return c, nil
}

// templatesOf returns the chosen templates of a suite, or else its default ones.
func (c selection) templatesOf(suiteName string) []string {
	if len(c.Suites) > 0 && !slices.Contains(c.Suites, suiteName) {
		return nil
	}
	ofSuite := func(name string) bool {
		template := c.library.Templates[name]
		return template != nil && template.Suite == suiteName
	}
	return orElse(lists.Filter(c.Templates, ofSuite), lists.Filter(c.library.DefaultTemplates, ofSuite))
}

// conditionsOf returns the chosen conditions of a suite, or else all that its templates can show.
func (c selection) conditionsOf(s *suite.Suite) ([]string, error) {
	templates := c.templatesOf(s.Name)
	canShow := func(name string) bool {
		return slices.ContainsFunc(templates, func(template string) bool { return c.missingSlot(template, s, name) == "" })
	}
	isChosen := func(name string) bool { return slices.Contains(c.Conditions, name) }
	chosen := orElse(lists.Filter(s.ConditionNames(), isChosen), lists.Filter(s.ConditionNames(), canShow))
	for _, template := range templates {
		for _, name := range chosen {
			if slot := c.missingSlot(template, s, name); slot != "" {
				return nil, fmt.Errorf("the template %q has no {%s}, which the condition %q needs; "+
					"build it by itself, or list fewer conditions in a preset", template, slot, name)
			}
		}
	}
	return chosen, nil
}

// missingSlot returns a slot that the condition fills and the template has no place for, or "".
func (c selection) missingSlot(template string, s *suite.Suite, condition string) string {
	slot := c.library.Templates[template].MissingSlot
	if i := slices.Index(s.Slots, slot); i >= 0 && s.Condition(condition).Parts[i] != suite.Nothing {
		return slot
	}
	return ""
}

// pairings lists the groups by company, then family, then template.
func (c selection) pairings() []Pairing {
	lib := c.library
	isUsual := func(name string) bool { return !lib.Families[name].OnRequest }
	families := orElse(c.Families, lists.Filter(lists.Keys(lib.Families), isUsual))
	companies := orElse(c.Companies, lists.Filter(lists.Keys(lib.Companies), func(name string) bool {
		return !lib.Companies[name].OnRequest && (lib.Locale == "" || lib.Companies[name].Locale == lib.Locale)
	}))
	var pairings []Pairing
	// dealt counts each suite's clusters so far.
	dealt := map[string]int{}
	for _, familyName := range families {
		family := lib.Families[familyName]
		templates := lists.Filter(c.templatesOf(family.Suite), func(name string) bool {
			return lib.Templates[name].Lacks(family) == ""
		})
		for _, companyName := range companies {
			company := lib.Companies[companyName]
			if len(templates) == 0 || !c.goTogether(family, company, templates) {
				continue
			}
			for _, name := range c.deal(templates, dealt[family.Suite]) {
				pairings = append(pairings, Pairing{Company: company, Family: family, Template: lib.Templates[name]})
			}
			dealt[family.Suite]++
		}
	}
	slices.SortStableFunc(pairings, func(a, b Pairing) int { return strings.Compare(a.Company.Name, b.Company.Name) })
	return pairings
}

// goTogether reports whether the selection plays a family with a company.
func (c selection) goTogether(family *source.Family, company *source.Company, templates []string) bool {
	// A user who maps a family onto their own tool has said that it fits, whatever its trade.
	isMapped := lo.EveryBy(templates, func(name string) bool { return c.library.Templates[name].MappingOf(family) != nil })
	return isMapped || family.Suits(company) || !c.Suited && family.Fits(company)
}

// deal returns the templates of a suite's nth cluster, which is a company with a family.
// A preset may give each cluster only a few, and then they are dealt round like cards.
func (c selection) deal(templates []string, nth int) []string {
	if c.preset.TemplatesPerCluster == 0 || c.preset.TemplatesPerCluster >= int64(len(templates)) {
		return templates
	}
	each := int(c.preset.TemplatesPerCluster)
	dealt := lo.Times(each, func(i int) string { return templates[(nth*each+i)%len(templates)] })
	slices.Sort(dealt)
	return dealt
}

// explainUnused refuses a selection that is empty, or that leaves out something
// which the user named. A preset's lists may be narrowed without a word.
func (c selection) explainUnused(pairings []Pairing, wanted dataset.Selection) error {
	played := func(holds func(Pairing) bool) bool { return slices.ContainsFunc(pairings, holds) }
	const unused = "%q would go unused, since %s; leave it out, or widen the selection"
	const alone = "nothing else of its suite is selected"
	for _, given := range wanted.Families {
		family := c.library.Families[normalName(given)]
		templates := c.templatesOf(family.Suite)
		if len(templates) == 0 {
			return fmt.Errorf(unused, given, alone)
		}
		if !played(func(p Pairing) bool { return p.Family == family }) {
			return fmt.Errorf(unused, given, cmp.Or(c.library.Templates[templates[0]].Lacks(family),
				fmt.Sprintf("it is for the trade %q, and no chosen company is of that trade", family.Trade)))
		}
	}
	if len(pairings) == 0 {
		return errors.New("the selection holds no cases: no chosen family fits a chosen suite, company and template; " +
			"see `gen list`")
	}
	for _, given := range wanted.Templates {
		suiteName := c.library.Templates[normalName(given)].Suite
		if !played(func(p Pairing) bool { return p.Template.Suite == suiteName }) {
			return fmt.Errorf(unused, given, alone)
		}
	}
	return nil
}

// orElse returns the first list that is not empty.
var orElse = lo.CoalesceSliceOrEmpty[string]
