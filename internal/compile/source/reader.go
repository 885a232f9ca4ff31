package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/suite"
)

// alwaysDrawn lists the placeholders that every group fills, whatever its family.
var alwaysDrawn = []string{
	"company", "about", "domain", "today", "customer", "first_name", "customer_email", "product", "record", "id",
}

var identifier = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// A Scope is what one file adds to the placeholders that every file has.
type Scope struct {
	// Nouns are defaults, which a company's own replace.
	Nouns  map[string]string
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

// A reader reads one file. It knows which placeholders the file may use so far.
type reader struct {
	*loader
	file  *File
	root  *tomlfile.Table
	scope Scope
	known []string
	used  map[string]bool
}

func (l *loader) newReader(file *File) *reader {
	return &reader{
		loader: l, file: file, root: file.toml.Root(), used: map[string]bool{},
		known: slices.Concat(alwaysDrawn, l.library.nounNames()),
	}
}

// readScope reads [nouns] and [values], and makes their names known.
func (r *reader) readScope() Scope {
	nouns := r.root.Table("nouns")
	r.scope.Nouns = r.nouns(nouns)
	r.known = append(r.known, nouns.Keys()...)
	r.known = append(r.known, r.readValues(r.root.Table("values"))...)
	return r.scope
}

// readValues adds a table of values to the scope, and returns their names.
// Each may use those before it, but the caller decides what else may.
func (r *reader) readValues(values *tomlfile.Table) []string {
	before := len(r.known)
	for _, name := range values.Keys() {
		if r.checkName(values, name) && slices.Contains(r.known, name) {
			values.Errorf(name, "duplicate name %q: it is a noun too; rename the value", name)
		}
		r.scope.Values = append(r.scope.Values, r.value(name, values.Table(name)))
		r.known = append(r.known, name)
	}
	r.known = r.known[:before]
	return values.Keys()
}

// namedValue returns the value that a key such as facts refers to, or nil.
func (r *reader) namedValue(name *tomlfile.Value) *Value {
	v := r.scope.Value(valueName(name))
	if v == nil {
		var known []string
		for _, value := range r.scope.Values {
			known = append(known, value.Name)
		}
		name.Errorf("%s", Unknown("value", name.Text(), known))
	}
	return v
}

// valueName forgives the braces in "{credit}".
func valueName(name *tomlfile.Value) string { return strings.ToLower(strings.Trim(name.Text(), "{}")) }

// suite reads the file's suite, or returns nil.
func (r *reader) suite() *suite.Suite {
	names := suite.Names()
	r.root.Require("suite", `suite = "`+strings.Join(names, `" or "`)+`"`)
	// A misspelt suite is a problem, but need not hide the file's others.
	name := cmp.Or(r.root.Choice("suite", names...), suggest.Nearest(r.root.String("suite"), names))
	if name == "" {
		r.root.Keys() // which keys belong depends on the suite
	}
	return suite.Named(name)
}

func (r *reader) nouns(t *tomlfile.Table) map[string]string {
	nouns := map[string]string{}
	for _, name := range t.Keys() {
		r.checkName(t, name)
		nouns[name] = r.plain(t, name, "a word or phrase")
	}
	return nouns
}

func (r *reader) checkName(t *tomlfile.Table, name string) bool {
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

// plain reads required text that is inserted as it is.
func (r *reader) plain(t *tomlfile.Table, key, hint string) string {
	t.Require(key, hint)
	return r.plainValue(t.StringValue(key))
}

func (r *reader) plainValue(v *tomlfile.Value) string {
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
func (r *reader) pool(t *tomlfile.Table, key, hint string) []string {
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
func (r *reader) references(t *tomlfile.Table, key, kind string, known []string) []string {
	var names []string
	for _, v := range t.StringValues(key) {
		name := strings.ToLower(v.Text())
		if slices.Contains(known, name) {
			names = append(names, name)
		} else {
			v.Errorf("%s", Unknown(kind, name, known))
		}
	}
	return names
}
