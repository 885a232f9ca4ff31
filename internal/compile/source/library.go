package source

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/detail"
)

var semver = regexp.MustCompile(`^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z.-]+)?$`)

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

func (f *File) sound() bool { return len(f.toml.Problems()) == 0 }

func dropUnsound[T interface{ sound() bool }](items map[string]T) {
	maps.DeleteFunc(items, func(_ string, item T) bool { return !item.sound() })
}

func (l *loader) readSettings(file *File) {
	r := l.newReader(file)
	lib := l.library
	root := r.root
	if file.replaces != nil {
		builtIn := file.replaces.toml.Root()
		root.Inherit(builtIn)
		lib.OwnVersion = root.String("version") != builtIn.String("version")
	}
	lib.File = file
	lib.Version = r.plain(root, "version", `a version such as "1.0.0"`)
	if lib.Version != "" && !semver.MatchString(lib.Version) {
		root.Errorf("version", `%q is not a semantic version; write three numbers, as in "1.0.0"`, lib.Version)
	}
	lib.Author = r.plainValue(root.StringValue("author"))
	lib.Home = strings.TrimSpace(root.String("home"))
	lib.Canary = r.plain(root, "canary", "a fixed marker")
	lib.DefaultTemplates = r.references(root, "templates", "template", l.names(Templates))
	lib.MailHosts = r.pool(root, "mail_hosts", "the hosts of customers' email addresses")
	for _, host := range root.StringValues("mail_hosts") {
		requireReservedHost(host)
	}
	lib.AvoidedNames = root.Strings("avoided_names")
	r.readLocales()
	r.known = append(r.known, lib.nounNames()...)
	lib.Followups = r.followups()
}

// readLocales reads the nouns that every file may use, as each locale spells them.
func (r *reader) readLocales() {
	root, lib := r.root, r.library
	shared := r.nouns(root.Table("nouns"))
	lib.Nouns = map[string]map[string]string{}
	spelled := map[string]bool{}
	for _, locale := range detail.Locales() {
		lib.Nouns[locale] = maps.Clone(shared)
		for noun, text := range r.nouns(root.Table("locales").Table(strings.ToLower(locale))) {
			lib.Nouns[locale][noun] = text
			spelled[noun] = true
		}
	}
	for locale, nouns := range lib.Nouns {
		for noun := range spelled {
			if nouns[noun] == "" {
				root.Errorf("locales", "%s has no spelling of %q; give every locale the same words", locale, noun)
			}
		}
	}
}

func (lib *Library) nounNames() []string {
	return slices.Sorted(maps.Keys(lib.Nouns[detail.Locales()[0]]))
}

func (l *loader) refuseSharedCompanyNames() {
	holders := map[string]*Company{}
	// Built-in companies go first, so that the problem lands in the user's file.
	for _, custom := range []bool{false, true} {
		for _, file := range l.in(Companies) {
			company := l.library.Companies[file.Name]
			if company == nil || file.Custom != custom || company.DisplayName == "" {
				continue
			}
			key := strings.ToLower(company.DisplayName)
			if other := holders[key]; other != nil {
				file.toml.Root().Errorf("name", "duplicate name %q: %s has it too; give this company its own",
					company.DisplayName, other.shownPath)
			}
			holders[key] = company
		}
	}
}

// Unknown explains that nothing of some kind has this name.
func Unknown(kind, name string, known []string) string {
	return fmt.Sprintf("unknown %s %q; %s", kind, name, suggest.Advice(name, known))
}
