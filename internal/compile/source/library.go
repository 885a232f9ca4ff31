package source

import (
	"maps"
	"slices"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/detail"
)

// A Library is everything that cases are built from. Its maps are by name.
type Library struct {
	*File
	Version string
	// OwnVersion is set when a user's library.toml has changed the version.
	OwnVersion bool
	// Author and Home are for the data card and its citation. Either may be "".
	Author, Home     string
	Canary           string
	DefaultTemplates []string
	MailHosts        []string
	AvoidedNames     []string
	// Nouns holds, for each locale, the nouns that every file may use.
	Nouns map[string]map[string]string
	// Followups are what every customer says when asked.
	Followups []Followup

	Companies map[string]*Company
	Families  map[string]*Family
	Templates map[string]*Template
	Presets   map[string]*Preset

	Warnings tomlfile.Problems
}

func (l *loader) readLibrary() {
	lib := l.library
	l.readSettings(l.files[libraryFile])
	lib.Families = readAll(l, Families, (*reader).family)
	for _, file := range l.in(Templates) {
		expandToolShorthand(file)
	}
	lib.Templates = readAll(l, Templates, (*reader).template)
	lib.Companies = readAll(l, Companies, (*reader).company)
	lib.Presets = readAll(l, Presets, (*reader).preset)
	l.refuseSharedCompanyNames()
	dropUnsound(lib.Families)
	dropUnsound(lib.Templates)
	dropUnsound(lib.Companies)
	dropUnsound(lib.Presets)
}

func readAll[T any](l *loader, kind string, read func(*reader) T) map[string]T {
	items := map[string]T{}
	for _, file := range l.in(kind) {
		if !file.toml.Broken() {
			items[file.Name] = read(l.newReader(file))
		}
	}
	return items
}

func dropUnsound[T interface{ sound() bool }](items map[string]T) {
	maps.DeleteFunc(items, func(_ string, item T) bool { return !item.sound() })
}

func (lib *Library) nounNames() []string {
	return slices.Sorted(maps.Keys(lib.Nouns[detail.Locales()[0]]))
}
