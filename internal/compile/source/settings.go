package source

import (
	"maps"
	"regexp"
	"strings"

	"example.com/hearsay/internal/detail"
)

var semver = regexp.MustCompile(`^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z.-]+)?$`)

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
