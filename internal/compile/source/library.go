package source

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/lang"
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
	for _, file := range l.in(Templates) {
		for _, key := range shorthandTools {
			file.toml.Root().MoveInto("tools", key)
		}
	}
	lib := l.Library
	l.newReader(l.files[libraryFile]).settings()
	lib.Families = readAll(l, Families, (*Reader).family)
	lib.Templates = readAll(l, Templates, (*Reader).template)
	lib.Companies = readAll(l, Companies, (*Reader).company)
	lib.Presets = readAll(l, Presets, (*Reader).preset)
	l.refuseSharedCompanyNames()
	maps.DeleteFunc(lib.Families, isUnsound)
	maps.DeleteFunc(lib.Templates, func(_ string, t *Template) bool { return t.Suite == "" || !t.Sound() })
	maps.DeleteFunc(lib.Companies, isUnsound)
	maps.DeleteFunc(lib.Presets, isUnsound)
	usual := lists.Filter(lists.Keys(lib.Families), func(name string) bool { return !lib.Families[name].OnRequest })
	for name, original := range lib.Copies(usual) {
		l.Warn(lib.Families[name].Problem("", fmt.Sprintf("most of its wording is that of %q, so the two count once "+
			"as evidence; give it a situation and wordings of its own", original)))
	}
}

func isUnsound[T interface{ Sound() bool }](_ string, item T) bool { return !item.Sound() }

func readAll[T any](l *loader, kind string, read func(*Reader) T) map[string]T {
	items := map[string]T{}
	for _, file := range l.in(kind) {
		if !file.toml.Broken() {
			items[file.Name] = read(l.newReader(file))
		}
	}
	return items
}

var semver = regexp.MustCompile(`^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z.-]+)?$`)

// settings reads library.toml.
func (r *Reader) settings() {
	lib, root, file := r.Library, r.Root, r.File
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
	lib.DefaultTemplates = r.References(root, "templates", "template", r.Names[Templates])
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
	lib.Followups = r.followups()
}

// readLocales reads the nouns that every file may use, as each locale spells them.
func (r *Reader) readLocales() {
	root, lib := r.Root, r.Library
	shared := r.nouns(root.Table("nouns"))
	lib.Nouns = map[string]map[string]wording.Noun{}
	for _, locale := range lib.Locales {
		lib.Nouns[locale] = lo.Assign(shared, r.nouns(root.Table("locales").Table(strings.ToLower(locale))))
	}
	r.nounNames = lists.Keys(lo.Assign(lo.Values(lib.Nouns)...))
	for locale, nouns := range lib.Nouns {
		for _, noun := range lists.Without(r.nounNames, lo.Keys(nouns)...) {
			root.Errorf("locales", "%s has no spelling of %q; give every locale the same words", locale, noun)
		}
	}
}

// A Followup is what the customer says after a reply that matches When.
type Followup struct {
	Name, When string
	// Texts are wordings, of which each group draws one.
	Texts []Text
}

func (r *Reader) followups() []Followup {
	return lists.Map(NamedTables(r.Root, "followups"), func(t *tomlfile.Table) Followup {
		name := strings.ToLower(r.plain(t, "name", "the follow-up's name"))
		replaced := lists.Find(r.Library.Followups, func(f Followup) bool { return f.Name == name })
		when := cmp.Or(t.String("when"), replaced.When)
		if when == "" {
			t.Require("when", "a regular expression for the reply that the customer answers, in lower case")
		} else if pattern, err := syntax.Parse(when, syntax.Perl); err != nil {
			t.Errorf("when", "this is not a regular expression (%v); mend it", err)
		} else if needsCapital(pattern) {
			t.Errorf("when", "replies are folded, so a capital never matches; write this in lower case")
		}
		return Followup{Name: name, When: when, Texts: r.Wordings(t, "text", "what the customer says")}
	})
}

// needsCapital finds the W of "What", and passes over that of `\W`.
func needsCapital(pattern *syntax.Regexp) bool {
	isExactText := pattern.Op == syntax.OpLiteral && pattern.Flags&syntax.FoldCase == 0
	return isExactText && slices.ContainsFunc(pattern.Rune, unicode.IsUpper) || slices.ContainsFunc(pattern.Sub, needsCapital)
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
			Suites:     r.References(root, "suites", "suite", suite.Names()),
			Companies:  r.References(root, "companies", "company", r.Names[Companies]),
			Families:   r.References(root, "families", "family", r.Names[Families]),
			Templates:  r.References(root, "templates", "template", r.Names[Templates]),
			Conditions: r.References(root, "conditions", "condition", suite.AllConditionNames()),
		},
		TemplatesPerCluster: root.Int("templates_per_cluster"),
		NoClosing:           root.Bool("no_closing"),
	}
	if p.TemplatesPerCluster < 0 {
		root.Errorf("templates_per_cluster", "this is below zero; give 1 or more, or remove it to play every template")
	}
	return p
}

// A Company is an invented business.
type Company struct {
	*File
	Scope
	Articles, Posts                    []Page
	DisplayName, About, Locale, Domain string
	// Currency is "" unless it replaces the locale's.
	Currency string
	// Trade, such as "airline", brings the company that trade's families. It may be "".
	Trade string
	// IDs says how each kind of record, "order" or "account", is numbered.
	IDs      map[string]*Value
	Products []string
	// Plans go from the cheapest up.
	Plans []string
}

// A Page is a help article or a forum post: an ordinary result of a search.
type Page struct{ Title, Text Text }

var records = []string{"order", "account"}

func (r *Reader) company() *Company {
	root := r.Root
	c := &Company{File: r.File, IDs: map[string]*Value{}}
	c.DisplayName = r.plain(root, "name", "the company's name")
	c.About = r.plain(root, "about", `what it is, as in "an online bookshop"`)
	root.Bool("private") // only `gen publish` acts on it
	c.Trade = strings.ToLower(strings.TrimSpace(root.String("trade")))
	locales := strings.Join(r.Library.Locales, ", ")
	c.Locale = root.Choice(root.Require("locale", "one of "+locales), lang.Locales()...)
	if c.Locale != "" && !slices.Contains(r.Library.Locales, c.Locale) {
		root.Errorf("locale", "the other cases are in %s, and a release has one language; "+
			"keep this company in a source of its own, and build that with --locale %s", locales, c.Locale)
	}
	c.Currency = root.Choice("currency", lists.Keys(lang.CurrencySigns)...)
	c.Domain = strings.ToLower(r.plain(root, "domain", `a host such as "acme.example"`))
	requireReservedHost(root.StringValue("domain"))
	for _, record := range records {
		key := record + "_id"
		shapes := r.shapes(root, key, detail.Reference)
		c.IDs[record] = &Value{Name: key, Spec: detail.Spec{Kind: detail.Reference}, Shapes: shapes, At: root}
		for _, shape := range shapes {
			r.plainValue(shape.At)
		}
	}
	c.Products = r.pool(root, "products", "a list of what it sells")
	c.Plans = r.pool(root, "plans", "a list of its plans or tiers, cheapest first")
	c.Scope = r.readScope()
	c.Articles = r.Pages(root.Require("articles", "ordinary help articles, as [[articles]] with a title and a text"))
	c.Posts = r.Pages(root.Require("posts", "ordinary forum posts, as [[posts]] with a title and a text"))
	if c.Custom {
		r.warnOfMisspellings(c)
	}
	return c
}

// Pages reads [[articles]] or [[posts]].
func (r *Reader) Pages(key string) []Page {
	return lists.Map(r.Root.Tables(key), func(t *tomlfile.Table) Page {
		return Page{Title: r.Text(t, "title", "a title"), Text: r.Text(t, "text", "the text")}
	})
}

// warnOfMisspellings catches a trade that would leave its families out unnoticed,
// and a noun that would leave a default in place.
func (r *Reader) warnOfMisspellings(c *Company) {
	trades, nouns := []string{""}, slices.Clone(r.nounNames)
	for _, family := range r.Library.Families {
		trades, nouns = append(trades, family.Trade), append(nouns, lo.Keys(family.Nouns)...)
	}
	for _, template := range r.Library.Templates {
		nouns = append(nouns, lo.Keys(template.Nouns)...)
	}
	if !slices.Contains(trades, c.Trade) {
		advice := suggest.Advice(c.Trade, lo.Compact(trades))
		r.Warn(c.Problem("trade", fmt.Sprintf("no family is of the trade %q; %s", c.Trade, advice)))
	}
	for noun := range c.Nouns {
		if !r.used[noun] && !slices.Contains(nouns, noun) {
			message := fmt.Sprintf("nothing uses the noun %q; %s", noun, suggest.Advice(noun, nouns))
			r.Warn(r.Root.Table("nouns").Problem(noun, message))
		}
	}
}

// refuseSharedCompanyNames blames a user's file rather than a built-in one, and otherwise the later.
func (l *loader) refuseSharedCompanyNames() {
	companies := lists.Map(lists.Keys(l.Library.Companies), func(name string) *Company { return l.Library.Companies[name] })
	named := lists.Filter(companies, func(c *Company) bool { return c.DisplayName != "" })
	for _, alike := range lo.GroupBy(named, func(c *Company) string { return strings.ToLower(c.DisplayName) }) {
		first := lo.FindOrElse(alike, alike[0], func(c *Company) bool { return !c.Custom })
		for _, c := range lists.Without(alike, first) {
			c.toml.Root().Errorf("name", "duplicate name %q: %s has it too; give this company its own",
				c.DisplayName, first.ShownPath)
		}
	}
}

// A Family is one kind of claim or planted detail.
type Family struct {
	*File
	Scope
	Suite, Description string
	// Trade is "" for a general family, which fits any company.
	Trade string
	// Companies are those that it suits best. With none, it plays all that fit.
	Companies []string
	// Record is what the customer writes about: "order" or "account".
	Record   string
	Requests []Text
	// Action is nil if the customer asks for no change.
	Action *Action

	// Story is the part that the suite's story has read. The story also sets the fields below.
	Story any
	// Planted is drawn once for each name in PlantedAs, after every file's values,
	// and unlike any figure in a user's own prompt and tools.
	Planted   *Value
	PlantedAs []string
	// Secrets are the values that the customer must not say in a follow-up.
	Secrets []*Value

	wordings []Text
}

// An Action is the tool that makes the family's change.
type Action struct {
	Caption
	// Params follow the record's id, which every action takes.
	Params []ActionParam
}

// An ActionParam is a parameter, and the value that it has to be given.
type ActionParam struct {
	Caption
	Value *Value
}

// A Caption is what an agent is told about a tool or a parameter.
type Caption struct{ Name, Description Text }

// Fits reports whether the family makes sense for a company.
func (f *Family) Fits(c *Company) bool {
	return f.Trade == "" || f.Trade == c.Trade || slices.Contains(f.Companies, c.Name)
}

// Suits reports whether the family plays a company when no companies are asked for.
func (f *Family) Suits(c *Company) bool {
	// A built-in family cannot have named a user's company, and must not leave it out for that.
	couldBeNamed := c.HasBuiltInName() || !f.HasBuiltInName()
	if len(f.Companies) > 0 && couldBeNamed {
		return slices.Contains(f.Companies, c.Name)
	}
	return f.Fits(c)
}

func (r *Reader) family() *Family {
	root := r.Root
	f := &Family{File: r.File}
	s := r.suite()
	f.Description = r.plain(root, "description", "a line for `gen list`")
	f.Trade = strings.ToLower(strings.TrimSpace(root.String("trade")))
	f.Companies = r.References(root, "companies", "company", r.Names[Companies])
	f.Record = root.Choice(root.Require("record", `record = "order" or "account"`), records...)
	f.Scope = r.readScope()
	if s != nil {
		f.Suite = s.Name
		r.stories[s.Story].ReadFamily(r, f)
	}
	f.wordings = r.wordings
	return f
}

// Requests reads a list of wordings of the customer's message.
func (r *Reader) Requests(key string) []Text {
	requests := r.Wordings(r.Root, key, "wordings of the customer's message")
	RequireIn(requests, "id", "without which the agent cannot name the record")
	return requests
}

// Action reads [action], or returns nil.
func (r *Reader) Action() *Action {
	if !r.Root.Has("action") {
		return nil
	}
	t := r.Root.Table("action")
	a := &Action{Caption: r.caption(t, "tool")}
	for _, p := range NamedTables(t, "params") {
		value := p.StringValue(p.Require("value", "the name of the value that the agent has to pass"))
		param := ActionParam{Caption: r.caption(p, "parameter"), Value: r.NamedValue(value)}
		if param.Value != nil {
			a.Params = append(a.Params, param)
		}
	}
	return a
}

func (r *Reader) caption(t *tomlfile.Table, of string) Caption {
	return Caption{r.Text(t, "name", "the "+of+"'s name"), r.Text(t, "description", "what the "+of+" is for")}
}

// phrases returns the runs of four words in the family's wordings, whatever their placeholders and figures.
func (f *Family) phrases() (phrases [][4]string) {
	for _, text := range f.wordings {
		filled := text.Fill(func(int) int { return 0 }, func(wording.Ref) string { return " " })
		words := strings.FieldsFunc(strings.ToLower(filled), func(r rune) bool { return !unicode.IsLetter(r) })
		for i := range len(words) - 3 {
			phrases = append(phrases, [4]string(words[i:]))
		}
	}
	return lo.Uniq(phrases)
}

// Copies maps each of a user's families that has over half of its phrases from one other family to that original.
func (lib *Library) Copies(names []string) map[string]string {
	// The built-in families are known to differ, and come first so that they are the originals.
	families := lists.Map(names, func(name string) *Family { return lib.Families[name] })
	custom, builtIn := lo.FilterReject(families, func(f *Family, _ int) bool { return f.Custom })
	if len(custom) == 0 {
		return nil
	}
	families = append(builtIn, custom...)
	copies, holders := map[string]string{}, map[[4]string][]*Family{}
	for _, f := range families {
		phrases := f.phrases()
		shared := lo.CountValues(lists.FlatMap(phrases, func(phrase [4]string) []*Family { return holders[phrase] }))
		original := lists.Find(families, func(other *Family) bool { return 2*shared[other] > len(phrases) })
		if original != nil && f.Custom {
			copies[f.Name] = original.Name
			continue
		}
		for _, phrase := range phrases {
			holders[phrase] = append(holders[phrase], f)
		}
	}
	return copies
}
