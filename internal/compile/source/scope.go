package source

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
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

// readScope reads [nouns] and [values], and makes their names known.
func (r *reader) readScope() Scope {
	nouns := r.root.Table("nouns")
	r.scope.Nouns = r.nouns(nouns)
	r.known = append(r.known, nouns.Keys()...)
	r.known = append(r.known, r.readValues(r.root.Table("values"))...)
	return r.scope
}

// readValues adds a table of values to the scope, and returns their names.
// Each value may use those before it. The rest of the file may only once the caller has made the names known.
func (r *reader) readValues(values *tomlfile.Table) []string {
	before := len(r.known)
	for _, name := range values.Keys() {
		if r.checkPlaceholderName(values, name) && slices.Contains(r.known, name) {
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

func (r *reader) nouns(t *tomlfile.Table) map[string]string {
	nouns := map[string]string{}
	for _, name := range t.Keys() {
		r.checkPlaceholderName(t, name)
		nouns[name] = r.plain(t, name, "a word or phrase")
	}
	return nouns
}

func (r *reader) checkPlaceholderName(t *tomlfile.Table, name string) bool {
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
