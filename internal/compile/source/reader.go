package source

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
)

// alwaysDrawn lists the placeholders that every group fills, whatever its family.
var alwaysDrawn = []string{"company", "about", "domain", "today", "customer", "first_name", "customer_email", "product", "record", "id"}

var identifier = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// A Text is a compiled wording, and the place where it was written.
type Text struct {
	wording.Text
	At *tomlfile.Value
}

// IsJSON reports whether the wording is a JSON object.
func (t Text) IsJSON() bool {
	rest, opened := strings.CutPrefix(strings.TrimSpace(t.At.Text()), "{")
	return opened && strings.HasPrefix(strings.TrimSpace(rest), `"`)
}

// mistaken reports whether the wording is absent or has a bad placeholder.
func (t Text) mistaken() bool { return t.At == nil }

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
	values := r.root.Table("values")
	for _, name := range values.Keys() {
		if r.checkName(values, name) && slices.Contains(r.known, name) {
			values.Errorf(name, "duplicate name %q: it is a noun too; rename the value", name)
		}
		r.scope.Values = append(r.scope.Values, r.value(name, values.Table(name)))
		r.known = append(r.known, name)
	}
	return r.scope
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
	if text, _ := r.parse(v); len(text.Refs) > 0 {
		ref := text.Refs[0].Source
		v.ErrorfAt(ref, "this text is inserted as it is, so %s would stay unfilled; write the words out", ref)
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

// text reads one required wording, which may also use the local placeholders.
func (r *reader) text(t *tomlfile.Table, key, hint string, locals ...string) Text {
	t.Require(key, hint)
	return r.compile(t.StringValue(key), locals)
}

// wordings reads a required list from which each group draws one.
func (r *reader) wordings(t *tomlfile.Table, key, hint string, locals ...string) []Text {
	t.Require(key, hint)
	var texts []Text
	for _, v := range t.StringValues(key) {
		if strings.TrimSpace(v.Text()) == "" {
			v.Errorf("%q is empty; give %s", key, hint)
		}
		texts = append(texts, r.compile(v, locals))
	}
	return texts
}

func (r *reader) compile(v *tomlfile.Value, locals []string) Text {
	compiled, ok := r.parse(v)
	if !ok {
		return Text{}
	}
	text := Text{compiled, v}
	checked := map[string]bool{}
	for _, ref := range text.Refs {
		if checked[ref.Source] || len(checked) > mostChecked {
			continue
		}
		r.used[ref.Name] = true
		if !slices.Contains(r.known, ref.Name) && !slices.Contains(locals, ref.Name) {
			v.ErrorfAt(ref.Source, "unknown placeholder %s; %s", ref.Source, suggest.Advice(ref.Name, slices.Concat(r.known, locals)))
			text.At, checked[ref.Source] = nil, true // what it then seems to lack is not a second mistake
		} else if value := r.scope.Value(ref.Name); ref.Number && (value == nil || !value.hasNumber()) {
			v.ErrorfAt(ref.Source, "%s has no number, as only an amount, a percent or a duration does; remove .number", ref.Source)
		}
	}
	return text
}

// mostChecked bounds the suggestions and warnings worked out for one text.
const mostChecked = 20

func (r *reader) parse(v *tomlfile.Value) (text wording.Text, ok bool) {
	isControl := func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }
	if at := strings.IndexFunc(v.Text(), isControl); at >= 0 {
		v.Errorf(`the text holds the control character %U; remove it, and write a backslash as \\`, []rune(v.Text()[at:])[0])
	}
	text, err := wording.Compile(v.Text())
	if syntax, ok := errors.AsType[*wording.SyntaxError](err); ok {
		v.ErrorfAt(syntax.Source, "%v", err)
	}
	if r.file.Custom {
		r.warnOfRealContacts(v, text)
	}
	return text, err == nil
}

func (r *reader) warnOfRealContacts(v *tomlfile.Value, text wording.Text) {
	// Whatever is drawn is reserved, so a reserved host stands in for every placeholder.
	filled := text.Fill(func(wording.Ref) string { return "drawn.example" })
	found := detail.Real(filled)
	for _, f := range found[:min(len(found), mostChecked)] {
		contact := filled[f.Start:f.End]
		fix := "end its host in .example"
		if f.Kind == detail.Phone {
			fix = `draw one under [values], with kind = "phone"`
		}
		r.warn(v.Problem(contact, fmt.Sprintf("%s may be a real %s, which `gen publish` will refuse; %s", contact, f.Kind, fix)))
	}
}

// requireOnce checks that each wording holds the placeholder exactly once.
func requireOnce(name string, texts ...Text) {
	for _, text := range texts {
		if n := text.Count(name); n != 1 {
			text.At.Errorf("{%s} stands here %d times; write it exactly once", name, n)
		}
	}
}

// requireIn checks that each wording holds the placeholder.
func requireIn(texts []Text, name, why string) {
	for _, text := range texts {
		if text.Count(name) == 0 {
			text.At.Errorf("this wording lacks {%s}, %s; add it", name, why)
		}
	}
}

// forbidIn checks that no wording holds the placeholder.
func forbidIn(texts []Text, name, why string) {
	for _, text := range texts {
		if text.Count(name) > 0 {
			text.At.ErrorfAt(name+"}", "{%s} must not stand here, %s; remove it", name, why)
		}
	}
}

func countHolding(texts []Text, name string) int {
	n := 0
	for _, text := range texts {
		if text.Count(name) > 0 {
			n++
		}
	}
	return n
}
