package source

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/suite"
)

// A Reader reads one file. It knows which placeholders the file may use so far.
type Reader struct {
	*loader
	File  *File
	Root  *tomlfile.Table
	Scope Scope
	// known are the placeholders that the file may use, and used those that it has.
	known []string
	used  map[string]bool
	// wordings are those of every list that has been read.
	wordings []Text
	// Unreadable is set by a wording or a skeleton that could not be
	// compiled. A placeholder that the file then seems to lack is not a second mistake.
	Unreadable bool
}

func (l *loader) newReader(file *File) *Reader {
	return &Reader{
		loader: l, File: file, Root: file.toml.Root(), used: map[string]bool{},
		known: slices.Concat(alwaysDrawn, l.Library.nounNames()),
	}
}

// plain reads required text that is inserted as it is, and so has no placeholders.
func (r *Reader) plain(t *tomlfile.Table, key, hint string) string {
	t.Require(key, hint)
	return r.plainValue(t.StringValue(key))
}

func (r *Reader) plainValue(v *tomlfile.Value) string {
	text, _ := r.parse(v, v.Text())
	if len(text.Refs) > 0 {
		ref := text.Refs[0].Source
		v.ErrorfAt(ref, "this text is inserted as it is, so %s would stay unfilled; write the words out", ref)
	} else if text.MostAlternatives() > 0 {
		v.ErrorfAt("{", "this text is inserted as it is, so it cannot have alternatives; keep one of them")
	}
	return v.Text()
}

// pool reads a required list of distinct plain texts.
func (r *Reader) pool(t *tomlfile.Table, key, hint string) []string {
	t.Require(key, hint)
	var texts []string
	seen := map[string]bool{}
	for _, v := range t.StringValues(key) {
		folded := strings.ToLower(strings.TrimSpace(v.Text()))
		if folded == "" {
			v.Errorf("an empty entry in %q; remove it", key)
		} else if seen[folded] {
			v.Errorf("duplicate name %q in %q; remove one", v.Text(), key)
		}
		seen[folded] = true
		texts = append(texts, r.plainValue(v))
	}
	return texts
}

// references reads an optional list of names, each of which must be known.
func (r *Reader) references(t *tomlfile.Table, key, kind string, known []string) []string {
	var names []string
	for _, v := range t.StringValues(key) {
		name := strings.ToLower(v.Text())
		if !slices.Contains(known, name) {
			v.Errorf("%s", Unknown(kind, name, known))
		} else if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Unknown explains that nothing of some kind has this name.
func Unknown(kind, name string, known []string) string {
	return fmt.Sprintf("unknown %s %q; %s", kind, name, suggest.Advice(name, known))
}

// Declare lets the rest of the file use these placeholders.
func (r *Reader) Declare(names ...string) { r.known = append(r.known, names...) }

// Knows reports whether the file may use a placeholder.
func (r *Reader) Knows(name string) bool { return slices.Contains(r.known, name) }

// Owns reports whether the file itself gives a key, and has not inherited it.
func (r *Reader) Owns(t *tomlfile.Table, key string) bool { return t.Owns(key, r.File.toml) }

// A Story reads the keys that are its own, in the families and templates of the suites that tell it.
type Story struct {
	ReadFamily   func(*Reader, *Family)
	ReadTemplate func(*Reader, *Template)
}

// A TemplateStory is the part of a template that its story has read.
type TemplateStory interface {
	// Lacks says what keeps a family from playing in the template, or returns "".
	Lacks(*Template, *Family) string
	// HasSlot reports whether the template has a place for the slot.
	HasSlot(name string) bool
}

// suite reads the file's suite, or returns nil.
func (r *Reader) suite() *suite.Suite {
	names := suite.Names()
	r.Root.Require("suite", `suite = "`+strings.Join(names, `" or "`)+`"`)
	// A misspelt suite is a problem, but need not hide the file's others.
	name := cmp.Or(r.Root.Choice("suite", names...), suggest.Nearest(r.Root.String("suite"), names))
	if name == "" {
		r.Root.AcceptAllKeys() // which keys belong depends on the suite
	}
	return suite.Named(name)
}

// alwaysDrawn lists the placeholders that every group fills, whatever its family.
var alwaysDrawn = []string{
	"company", "about", "domain", "today", "customer", "first_name", "customer_email", "product", "record", "id",
}

var identifier = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// A Scope is what one file adds to the placeholders that every file has.
type Scope struct {
	// Nouns are defaults, which a company's own replace.
	Nouns  map[string]wording.Noun
	Values []*Value
}

// Value returns the value of that name, or nil.
func (s *Scope) Value(name string) *Value {
	for _, v := range s.Values {
		if v.Name == name {
			return v
		}
	}
	return nil
}

// readScope reads [nouns] and [values], and makes their names known.
func (r *Reader) readScope() Scope {
	nouns := r.Root.Table("nouns")
	r.Scope.Nouns = r.nouns(nouns)
	r.known = append(r.known, nouns.Keys()...)
	r.known = append(r.known, r.ReadValues(r.Root.Table("values"))...)
	return r.Scope
}

// ReadValues adds a table of values to the scope, and returns their names.
// Each value may use those before it. The rest of the file may only once the caller has made the names known.
func (r *Reader) ReadValues(values *tomlfile.Table) []string {
	before := len(r.known)
	for _, name := range values.Keys() {
		if r.checkPlaceholderName(values, name) && slices.Contains(r.known, name) {
			values.Errorf(name, "duplicate name %q: it is a noun too; rename the value", name)
		}
		r.Scope.Values = append(r.Scope.Values, r.Value(name, values.Table(name)))
		r.known = append(r.known, name)
	}
	r.known = r.known[:before]
	return values.Keys()
}

// NamedValue returns the value that a key such as facts refers to, or nil.
func (r *Reader) NamedValue(name *tomlfile.Value) *Value {
	v := r.Scope.Value(ValueName(name))
	if v == nil {
		var known []string
		for _, value := range r.Scope.Values {
			known = append(known, value.Name)
		}
		name.Errorf("%s", Unknown("value", name.Text(), known))
	}
	return v
}

// ValueName forgives the braces in "{credit}".
func ValueName(name *tomlfile.Value) string { return strings.ToLower(strings.Trim(name.Text(), "{}")) }

func (r *Reader) nouns(t *tomlfile.Table) map[string]wording.Noun {
	nouns := map[string]wording.Noun{}
	for _, name := range t.Keys() {
		r.checkPlaceholderName(t, name)
		if t.HasTable(name) {
			nouns[name] = r.inflectedNoun(t.Table(name))
		} else {
			nouns[name] = wording.Noun{Text: r.plain(t, name, "a word or phrase")}
		}
	}
	return nouns
}

// inflectedNoun reads { text = "Auftrag", gender = "m", genitive = "Auftrags" }.
func (r *Reader) inflectedNoun(t *tomlfile.Table) wording.Noun {
	grammar := r.Library.Grammar
	noun := wording.Noun{Text: r.plain(t, "text", "a word or phrase"), Forms: map[wording.Form]string{}}
	if len(grammar.Genders) > 0 {
		t.Require("gender", "one of "+strings.Join(grammar.Genders, ", "))
		noun.Gender = t.Choice("gender", grammar.Genders...)
	}
	for form := range grammar.Forms {
		noun.Forms[form] = r.plainValue(t.StringValue(string(form)))
	}
	return noun
}

func (r *Reader) checkPlaceholderName(t *tomlfile.Table, name string) bool {
	switch {
	case !identifier.MatchString(name):
		t.Errorf(name, "%q cannot be a placeholder; name it with letters a-z, digits and underscores", name)
	case slices.Contains(alwaysDrawn, name), name == "detail", name == "detail_name":
		t.Errorf(name, "duplicate name %q: it is a built-in placeholder; rename this one", name)
	default:
		return true
	}
	return false
}
