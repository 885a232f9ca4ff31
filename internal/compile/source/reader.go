package source

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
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
		known: slices.Concat(alwaysDrawn, l.nounNames),
	}
}

// plain reads required text that is inserted as it is, and so has no placeholders.
func (r *Reader) plain(t *tomlfile.Table, key, hint string) string {
	return r.plainValue(t.StringValue(t.Require(key, hint)))
}

func (r *Reader) plainValue(v *tomlfile.Value) string {
	text := r.parse(v, v.Text())
	if len(text.Refs) > 0 {
		ref := text.Refs[0].Source
		v.ErrorfAt(ref, "this text is inserted as it is, so %s would stay unfilled; write the words out", ref)
	} else if text.MostAlternatives > 0 {
		v.ErrorfAt("{", "this text is inserted as it is, so it cannot have alternatives; keep one of them")
	}
	return v.Text()
}

// pool reads a required list of distinct plain texts.
func (r *Reader) pool(t *tomlfile.Table, key, hint string) []string {
	entries := requiredList(t, key, hint)
	RefuseDuplicates(entries)
	return lists.Map(entries, r.plainValue)
}

// requiredList reads a list that must have entries, none of them blank.
func requiredList(t *tomlfile.Table, key, hint string) []*tomlfile.Value {
	entries := t.StringValues(t.Require(key, hint))
	for _, v := range entries {
		if isBlank := strings.TrimSpace(v.Text()) == ""; isBlank && len(entries) > 1 {
			v.Errorf("an empty entry in %q; remove it", key)
		} else if isBlank {
			v.Errorf("%q is empty; give %s", key, hint)
		}
	}
	return entries
}

// References reads an optional list of names, each of which must be known.
func (r *Reader) References(t *tomlfile.Table, key, kind string, known []string) []string {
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

// A Story reads the keys that are its own, in the families and templates of the suites that tell it.
type Story struct {
	ReadFamily   func(*Reader, *Family)
	ReadTemplate func(*Reader, *Template)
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
	return lists.Find(s.Values, func(v *Value) bool { return v.Name == name })
}

// readScope reads [nouns] and [values], and makes their names known.
func (r *Reader) readScope() Scope {
	r.Scope.Nouns = r.nouns(r.Root.Table("nouns"))
	r.Declare(r.ReadValues(r.Root.Table("values"))...)
	return r.Scope
}

// ReadValues adds a table of values to the scope, and returns their names.
// Each value may use those before it. The rest of the file may only once the caller has made the names known.
func (r *Reader) ReadValues(values *tomlfile.Table) []string {
	before := len(r.known)
	for _, name := range values.Keys() {
		r.Scope.Values = append(r.Scope.Values, r.Value(name, values.Table(name)))
		r.declareKey(values, name, r.known)
	}
	r.known = r.known[:before]
	return values.Keys()
}

// NamedValue returns the value that a key such as facts refers to, or nil.
func (r *Reader) NamedValue(name *tomlfile.Value) *Value {
	v := r.Scope.Value(ValueName(name))
	if v == nil {
		name.Errorf("%s", Unknown("value", name.Text(), namesOf(r.Scope.Values)))
	}
	return v
}

func namesOf(values []*Value) []string {
	return lists.Map(values, func(v *Value) string { return v.Name })
}

// valueName reads the name of one of the file's values, or one of others.
func (r *Reader) valueName(name *tomlfile.Value, others ...string) string {
	if !slices.Contains(others, ValueName(name)) {
		r.NamedValue(name)
	}
	return ValueName(name)
}

// ValueName forgives the braces in "{credit}".
func ValueName(name *tomlfile.Value) string { return strings.ToLower(strings.Trim(name.Text(), "{}")) }

func (r *Reader) nouns(t *tomlfile.Table) map[string]wording.Noun {
	nouns := map[string]wording.Noun{}
	for _, name := range t.Keys() {
		r.declareKey(t, name, nil)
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
		noun.Gender = t.Choice(t.Require("gender", "one of "+strings.Join(grammar.Genders, ", ")), grammar.Genders...)
	}
	for form := range grammar.Forms {
		noun.Forms[form] = r.plainValue(t.StringValue(string(form)))
	}
	return noun
}

// declareKey makes a table's key a placeholder. It must not have one of the taken names.
func (r *Reader) declareKey(t *tomlfile.Table, name string, taken []string) {
	switch {
	case !identifier.MatchString(name):
		t.Errorf(name, "%q cannot be a placeholder; name it with letters a-z, digits and underscores", name)
	case slices.Contains(alwaysDrawn, name), name == "detail", name == "detail_name":
		t.Errorf(name, "duplicate name %q: it is a built-in placeholder; rename this one", name)
	case slices.Contains(taken, name):
		t.Errorf(name, "duplicate name %q: it is a noun or a placeholder already; rename this one", name)
	}
	r.Declare(name)
}

// mostPerText bounds the problems, warnings and suggestions that are worked out for one text.
const mostPerText = 20

// A Text is a compiled wording, and the place where it was written.
type Text struct {
	wording.Text
	At *tomlfile.Value
}

// Given reports whether the wording is there, and has no bad placeholder.
func (t Text) Given() bool { return t.At != nil }

// Text reads one required wording, which may also use the local placeholders.
func (r *Reader) Text(t *tomlfile.Table, key, hint string, locals ...string) Text {
	return r.OptionalText(t, t.Require(key, hint), locals...)
}

// OptionalText is [Reader.Text] for a key that may be absent.
func (r *Reader) OptionalText(t *tomlfile.Table, key string, locals ...string) Text {
	v := t.StringValue(key)
	return r.compile(v, v.Text(), locals)
}

// Wordings reads a required list from which each group draws one.
func (r *Reader) Wordings(t *tomlfile.Table, key, hint string, locals ...string) []Text {
	texts := lists.Map(requiredList(t, key, hint), func(v *tomlfile.Value) Text { return r.compile(v, v.Text(), locals) })
	r.wordings = append(r.wordings, texts...)
	return texts
}

// compile compiles source, which is v's text or a part of it, and checks its placeholders.
func (r *Reader) compile(v *tomlfile.Value, source string, locals []string) Text {
	text := r.parse(v, source)
	unknown := 0
	for _, ref := range lo.UniqBy(text.Refs, func(ref wording.Ref) string { return ref.Source }) {
		r.used[ref.Name] = true
		if r.Knows(ref.Name) || slices.Contains(locals, ref.Name) {
			r.checkForm(v, ref)
		} else if unknown++; unknown <= mostPerText {
			advice := suggest.Advice(ref.Name, slices.Concat(r.known, locals))
			v.ErrorfAt(ref.Source, "unknown placeholder %s; %s", ref.Source, advice)
			text.At, r.Unreadable = nil, true // what it then seems to lack is not a second mistake
		}
	}
	return text
}

func (r *Reader) checkForm(v *tomlfile.Value, ref wording.Ref) {
	value := cmp.Or(r.Scope.Value(ref.Name), &Value{})
	switch err := r.Library.Grammar.Check(ref); {
	case err != nil:
		v.ErrorfAt(ref.Source, "%v", err)
	case ref.Form == wording.Number && (!value.Kind.IsQuantity() || value.Kind == detail.Date):
		v.ErrorfAt(ref.Source, "%s has no number, as only an amount, a percent or a duration does; remove .number", ref.Source)
	case ref.Form == wording.ISO && ref.Name != "today" && value.Kind != detail.Date:
		v.ErrorfAt(ref.Source, "%s is not a date; remove .iso", ref.Source)
	}
}

func (r *Reader) parse(v *tomlfile.Value, source string) Text {
	if at := strings.IndexFunc(source, IsControl); at >= 0 {
		v.Errorf(`the text holds the control character %U; remove it, and write a backslash as \\`,
			[]rune(source[at:])[0])
	}
	text, mistake := wording.Compile(source)
	if mistake != nil {
		v.ErrorfAt(mistake.Source, "%s", mistake.Message)
		r.Unreadable = true
		return Text{}
	}
	if r.File.Custom && v != nil {
		r.warnOfRealContacts(v, text)
	}
	return Text{Text: text, At: v}
}

// Unicode keeps these characters for a program's own use. The builder marks slots with them.
const (
	FirstMarker = '\uFDD0'
	LastMarker  = '\uFDEF'
)

// IsControl reports whether a wording may not hold the character.
func IsControl(c rune) bool {
	return unicode.IsControl(c) && c != '\n' && c != '\t' || c >= FirstMarker && c <= LastMarker
}

func (r *Reader) warnOfRealContacts(v *tomlfile.Value, text wording.Text) {
	// Each round takes the next alternative of every set, so that all of them are seen.
	rounds := min(max(text.MostAlternatives, 1), mostPerText)
	for round := range rounds {
		// Whatever is drawn is reserved, so a reserved host stands in for every placeholder.
		standIn := func(wording.Ref) string { return "drawn.example" }
		filled := text.Fill(func(n int) int { return round % n }, standIn)
		found := detail.Real(filled)
		for _, f := range found[:min(len(found), mostPerText)] {
			contact := filled[f.Start:f.End]
			fix := "end its host in .example"
			if f.Kind == detail.Phone {
				fix = `draw one under [values], with kind = "phone"`
			}
			message := fmt.Sprintf("%s may be a real %s, which `gen publish` will refuse; %s", contact, f.Kind, fix)
			r.Warn(v.Problem(contact, message))
		}
	}
}

// AnyHolds reports whether the placeholder stands in any of the wordings.
func AnyHolds(texts []Text, name string) bool {
	return slices.ContainsFunc(texts, func(text Text) bool { return text.Holds(name) })
}

// BuiltInText compiles a wording that stands in this package's code, and so has no mistake.
func BuiltInText(source string, at *tomlfile.Value) Text {
	text, _ := wording.Compile(source)
	return Text{Text: text, At: at}
}

// LiteralText is filled as it stands, whatever braces it holds.
func LiteralText(text string, at *tomlfile.Value) Text { return BuiltInText(wording.Escape(text), at) }

// RequireOnce checks that each wording holds the placeholder exactly once.
func RequireOnce(name string, texts ...Text) {
	for _, text := range texts {
		least, most := text.Count(name)
		if least == 0 && most > 0 {
			text.At.Errorf("some alternatives leave out {%s}; write it exactly once, whichever are drawn", name)
		} else if most != 1 {
			text.At.Errorf("{%s} stands here %d times; write it exactly once", name, most)
		}
	}
}

// RequireIn checks that each wording holds the placeholder, whichever alternatives are drawn.
func RequireIn(texts []Text, name, why string) {
	for _, text := range texts {
		least, most := text.Count(name)
		if most == 0 {
			text.At.Errorf("this wording lacks {%s}, %s; add it", name, why)
		} else if least == 0 {
			text.At.Errorf("some alternatives leave out {%s}, %s; add it to each", name, why)
		}
	}
}

// ForbidIn checks that no wording holds the placeholder.
func ForbidIn(texts []Text, name, why string) {
	for _, text := range texts {
		if text.Holds(name) {
			text.At.ErrorfAt(name+"}", "{%s} must not stand here, %s; remove it", name, why)
		}
	}
}

// RequireInEach checks that each skeleton holds the placeholder exactly once.
func RequireInEach(name string, skeletons []*Skeleton) {
	for _, s := range skeletons {
		lows, highs := lo.UnzipBy2(s.Texts(), func(text Text) (int, int) { return text.Count(name) })
		if most := lo.Sum(highs); lo.Sum(lows) != 1 || most != 1 {
			s.At.Errorf("{%s} stands here %d times; write it exactly once, outside any alternatives", name, most)
		}
	}
}

// NamedTables returns a list of tables, and reports each `name` that repeats an earlier one.
func NamedTables(t *tomlfile.Table, key string) []*tomlfile.Table {
	tables := t.Tables(key)
	RefuseDuplicates(lists.Map(tables, func(table *tomlfile.Table) *tomlfile.Value { return table.StringValue("name") }))
	return tables
}

// RefuseDuplicates reports each text that repeats an earlier one, in any letter case.
func RefuseDuplicates(names []*tomlfile.Value) {
	seen := map[string]bool{}
	for _, name := range names {
		key := strings.ToLower(strings.TrimSpace(name.Text()))
		if seen[key] {
			name.Errorf("duplicate name %q; rename or remove one of the two", name.Text())
		}
		seen[key] = true
	}
}

// ToolsHolding returns the tools whose results hold the placeholder, and checks that each result does so once.
func ToolsHolding(tools []*Tool, name string) []*Tool {
	found := lists.Filter(tools, func(tool *Tool) bool { return tool.Holds(name) })
	RequireInEach(name, lists.FlatMap(found, func(tool *Tool) []*Skeleton { return tool.Results }))
	return found
}
