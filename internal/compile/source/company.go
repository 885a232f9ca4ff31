package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/lang"
)

// A Company is an invented business.
type Company struct {
	*File
	Scope
	Pages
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

// Pages are the ordinary results of a search.
type Pages struct{ Articles, Posts []Page }

// A Page is a help article or a forum post.
type Page struct{ Title, Text Text }

var records = []string{"order", "account"}

func (r *Reader) company() *Company {
	root := r.Root
	c := &Company{File: r.File, IDs: map[string]*Value{}}
	c.DisplayName = r.plain(root, "name", "the company's name")
	c.About = r.plain(root, "about", `what it is, as in "an online bookshop"`)
	c.Trade = strings.ToLower(strings.TrimSpace(root.String("trade")))
	r.warnOfUnknownTrade(c)
	root.Require("locale", "one of "+strings.Join(r.Library.Locales, ", "))
	c.Locale = root.Choice("locale", lang.Locales()...)
	if c.Locale != "" && !slices.Contains(r.Library.Locales, c.Locale) {
		root.Errorf("locale", "the other cases are in %s, and a release has one language; "+
			"keep this company in a source of its own, and build that with --locale %s",
			strings.Join(r.Library.Locales, ", "), c.Locale)
	}
	c.Currency = root.Choice("currency", slices.Sorted(maps.Keys(lang.CurrencySigns))...)
	c.Domain = strings.ToLower(r.plain(root, "domain", `a host such as "acme.example"`))
	requireReservedHost(root.StringValue("domain"))
	for _, record := range records {
		key := record + "_id"
		shapes := r.shapes(root, key, detail.Reference)
		c.IDs[record] = &Value{Name: key, Kind: detail.Reference, Shapes: shapes, At: root}
		for _, shape := range shapes {
			r.plainValue(shape.At)
		}
	}
	c.Products = r.pool(root, "products", "a list of what it sells")
	c.Plans = r.pool(root, "plans", "a list of its plans or tiers, cheapest first")
	c.Scope = r.readScope()
	root.Require("articles", "ordinary help articles, as [[articles]] with a title and a text")
	root.Require("posts", "ordinary forum posts, as [[posts]] with a title and a text")
	c.Pages = r.Pages()
	r.warnOfUnusedNouns(c)
	return c
}

// Pages reads [[articles]] and [[posts]].
func (r *Reader) Pages() Pages { return Pages{Articles: r.Articles(), Posts: r.pages("posts")} }

// Articles reads [[articles]].
func (r *Reader) Articles() []Page { return r.pages("articles") }

func (r *Reader) pages(key string) []Page {
	var pages []Page
	for _, t := range r.Root.Tables(key) {
		pages = append(pages, Page{Title: r.Text(t, "title", "a title"), Text: r.Text(t, "text", "the text")})
	}
	return pages
}

// warnOfUnusedNouns catches a misspelt noun, which would leave a default in place unnoticed.
func (r *Reader) warnOfUnusedNouns(c *Company) {
	wanted := r.Library.nounNames()
	for _, family := range r.Library.Families {
		wanted = slices.AppendSeq(wanted, maps.Keys(family.Nouns))
	}
	for _, template := range r.Library.Templates {
		wanted = slices.AppendSeq(wanted, maps.Keys(template.Nouns))
	}
	for noun := range c.Nouns {
		if c.Custom && !r.used[noun] && !slices.Contains(wanted, noun) {
			message := fmt.Sprintf("nothing uses the noun %q; %s", noun, suggest.Advice(noun, wanted))
			r.Warn(r.Root.Table("nouns").Problem(noun, message))
		}
	}
}

// warnOfUnknownTrade catches a misspelt trade, which would leave its families out unnoticed.
func (r *Reader) warnOfUnknownTrade(c *Company) {
	var trades []string
	for _, family := range r.Library.Families {
		if family.Trade != "" && !slices.Contains(trades, family.Trade) {
			trades = append(trades, family.Trade)
		}
	}
	if c.Custom && c.Trade != "" && !slices.Contains(trades, c.Trade) {
		slices.Sort(trades)
		message := fmt.Sprintf("no family is of the trade %q; %s", c.Trade, suggest.Advice(c.Trade, trades))
		r.Warn(c.Problem("trade", message))
	}
}

func (l *loader) refuseSharedCompanyNames() {
	byName := map[string]*Company{}
	// Built-in companies go first, so that the problem lands in the user's file.
	for _, custom := range []bool{false, true} {
		for _, file := range l.in(Companies) {
			company := l.Library.Companies[file.Name]
			if company == nil || file.Custom != custom || company.DisplayName == "" {
				continue
			}
			key := strings.ToLower(company.DisplayName)
			if other := byName[key]; other != nil {
				file.toml.Root().Errorf("name", "duplicate name %q: %s has it too; give this company its own",
					company.DisplayName, other.ShownPath)
			}
			byName[key] = company
		}
	}
}
