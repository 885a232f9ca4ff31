package release

import (
	"maps"
	"slices"

	"example.com/hearsay/internal/compile/source"
)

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
