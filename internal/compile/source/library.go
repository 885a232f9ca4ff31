package source

import (
	"cmp"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/suite"
)

// A Library is everything that cases are built from. Its maps are by name.
type Library struct {
	*File
	Version string
	// HasSources is set when a user's folder was added, whatever it held.
	HasSources bool
	// OwnVersion is set when a user's library.toml has changed the version.
	OwnVersion bool
	// Author and Home are for the data card and its citation. Either may be "".
	Author, Home     string
	Canary           string
	DefaultTemplates []string
	MailHosts        []string
	AvoidedNames     []string
	// FirstNames and LastNames are empty if names come from gofakeit.
	FirstNames, LastNames []string
	// Locale is the one that was asked for, or "" for all of the default language's. Locales are its language's.
	Locale  string
	Locales []string
	Grammar *wording.Grammar
	// Nouns holds, for each locale, the nouns that every file may use.
	Nouns map[string]map[string]wording.Noun
	// Followups are what every customer says when asked.
	Followups []Followup

	Companies map[string]*Company
	Families  map[string]*Family
	Templates map[string]*Template
	Presets   map[string]*Preset

	Warnings tomlfile.Problems
}

func (l *loader) readLibrary() {
	lib := l.Library
	l.readSettings(l.files[libraryFile])
	lib.Families = readAll(l, Families, (*Reader).family)
	for _, file := range l.in(Templates) {
		expandToolShorthand(file)
	}
	lib.Templates = readAll(l, Templates, (*Reader).template)
	maps.DeleteFunc(lib.Templates, func(_ string, t *Template) bool { return t.abstract })
	lib.Companies = readAll(l, Companies, (*Reader).company)
	lib.Presets = readAll(l, Presets, (*Reader).preset)
	l.refuseSharedCompanyNames()
	dropUnsound(lib.Families)
	dropUnsound(lib.Templates)
	dropUnsound(lib.Companies)
	dropUnsound(lib.Presets)
	l.warnOfCopies()
}

func readAll[T any](l *loader, kind string, read func(*Reader) T) map[string]T {
	items := map[string]T{}
	for _, file := range l.in(kind) {
		if !file.toml.Broken() {
			items[file.Name] = read(l.newReader(file))
		}
	}
	return items
}

func dropUnsound[T interface{ Sound() bool }](items map[string]T) {
	maps.DeleteFunc(items, func(_ string, item T) bool { return !item.Sound() })
}

func (lib *Library) nounNames() []string {
	return slices.Sorted(maps.Keys(lib.Nouns[lib.Locales[0]]))
}

var semver = regexp.MustCompile(`^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z.-]+)?$`)

func (l *loader) readSettings(file *File) {
	r := l.newReader(file)
	lib := l.Library
	root := r.Root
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
	lib.DefaultTemplates = r.references(root, "templates", "template", l.Names(Templates))
	lib.MailHosts = r.pool(root, "mail_hosts", "the hosts of customers' email addresses")
	for _, host := range root.StringValues("mail_hosts") {
		requireReservedHost(host)
	}
	lib.AvoidedNames = root.Strings("avoided_names")
	if root.Has("first_names") || root.Has("last_names") {
		lib.FirstNames = r.pool(root, "first_names", "a list of people's first names")
		lib.LastNames = r.pool(root, "last_names", "a list of people's last names")
	}
	r.readLocales()
	r.known = append(r.known, lib.nounNames()...)
	lib.Followups = r.followups()
}

// readLocales reads the nouns that every file may use, as each locale spells them.
func (r *Reader) readLocales() {
	root, lib := r.Root, r.Library
	shared := r.nouns(root.Table("nouns"))
	lib.Nouns = map[string]map[string]wording.Noun{}
	spelled := map[string]bool{}
	for _, locale := range lib.Locales {
		lib.Nouns[locale] = maps.Clone(shared)
		for noun, text := range r.nouns(root.Table("locales").Table(strings.ToLower(locale))) {
			lib.Nouns[locale][noun] = text
			spelled[noun] = true
		}
	}
	for locale, nouns := range lib.Nouns {
		for noun := range spelled {
			if nouns[noun].Text == "" {
				root.Errorf("locales", "%s has no spelling of %q; give every locale the same words", locale, noun)
			}
		}
	}
}

// A Followup is what the customer says after a reply that matches When.
type Followup struct {
	Name, When string
	// Texts are wordings, of which each group draws one.
	Texts []Text
}

// whenOf returns the pattern of the library's follow-up of that name, or "".
func (lib *Library) whenOf(name string) string {
	for _, followup := range lib.Followups {
		if followup.Name == name {
			return followup.When
		}
	}
	return ""
}

func (r *Reader) followups() []Followup {
	var followups []Followup
	var names []Text
	for _, t := range r.Root.Tables("followups") {
		name := strings.ToLower(r.plain(t, "name", "the follow-up's name"))
		when := cmp.Or(t.String("when"), r.Library.whenOf(name))
		if when == "" {
			t.Require("when", "a regular expression for the reply that the customer answers, in lower case")
		}
		pattern, err := syntax.Parse(when, syntax.Perl)
		if err != nil {
			t.Errorf("when", "this is not a regular expression (%v); mend it", err)
		} else if needsCapital(pattern) {
			t.Errorf("when", "replies are folded, so a capital never matches; write this in lower case")
		}
		names = append(names, Text{At: t.StringValue("name")})
		followups = append(followups, Followup{
			Name:  name,
			When:  when,
			Texts: r.Wordings(t, "text", "what the customer says"),
		})
	}
	RefuseDuplicates(names)
	return followups
}

// needsCapital finds the W of "What", and passes over that of `\W`.
func needsCapital(pattern *syntax.Regexp) bool {
	isExactText := pattern.Op == syntax.OpLiteral && pattern.Flags&syntax.FoldCase == 0
	if isExactText && slices.ContainsFunc(pattern.Rune, unicode.IsUpper) {
		return true
	}
	return slices.ContainsFunc(pattern.Sub, needsCapital)
}

// A Preset is a named selection. A list that it leaves out selects the default.
type Preset struct {
	*File
	Description string
	Selection   dataset.Selection
	// TemplatesPerCluster, unless it is 0, deals the templates out in turn,
	// so that each company and family plays only that many.
	TemplatesPerCluster int64
	// NoClosing leaves out the closing question.
	NoClosing bool
}

func (r *Reader) preset() *Preset {
	root := r.Root
	p := &Preset{
		File:        r.File,
		Description: r.plain(root, "description", "a line for `gen list`"),
		Selection: dataset.Selection{
			Suites:     r.references(root, "suites", "suite", suite.Names()),
			Companies:  r.references(root, "companies", "company", r.Names(Companies)),
			Families:   r.references(root, "families", "family", r.Names(Families)),
			Templates:  r.references(root, "templates", "template", r.Names(Templates)),
			Conditions: r.references(root, "conditions", "condition", suite.AllConditionNames()),
		},
		TemplatesPerCluster: root.Int("templates_per_cluster"),
		NoClosing:           root.Bool("no_closing"),
	}
	if p.TemplatesPerCluster < 0 {
		root.Errorf("templates_per_cluster", "this is below zero; give 1 or more, or remove it to play every template")
	}
	return p
}
