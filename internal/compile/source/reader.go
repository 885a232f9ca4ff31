package source

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
)

// A reader reads one file. It knows which placeholders the file may use so far.
type reader struct {
	*loader
	file  *File
	root  *tomlfile.Table
	scope Scope
	// known are the placeholders that the file may use, and used those that it has.
	known []string
	used  map[string]bool
	// hasUnreadableText is set by a wording or a skeleton that could not be
	// compiled. A placeholder that the file then seems to lack is not a second mistake.
	hasUnreadableText bool
}

func (l *loader) newReader(file *File) *reader {
	return &reader{
		loader: l, file: file, root: file.toml.Root(), used: map[string]bool{},
		known: slices.Concat(alwaysDrawn, l.library.nounNames()),
	}
}

// plain reads required text that is inserted as it is, and so has no placeholders.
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

// Unknown explains that nothing of some kind has this name.
func Unknown(kind, name string, known []string) string {
	return fmt.Sprintf("unknown %s %q; %s", kind, name, suggest.Advice(name, known))
}
