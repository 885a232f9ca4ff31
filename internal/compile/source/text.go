package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
)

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
	t.Require(key, hint)
	return r.OptionalText(t, key, locals...)
}

// OptionalText is [Reader.Text] for a key that may be absent.
func (r *Reader) OptionalText(t *tomlfile.Table, key string, locals ...string) Text {
	v := t.StringValue(key)
	return r.compile(v, v.Text(), locals)
}

// Wordings reads a required list from which each group draws one.
func (r *Reader) Wordings(t *tomlfile.Table, key, hint string, locals ...string) []Text {
	t.Require(key, hint)
	var texts []Text
	for _, v := range t.StringValues(key) {
		if strings.TrimSpace(v.Text()) == "" {
			v.Errorf("%q is empty; give %s", key, hint)
		}
		texts = append(texts, r.compile(v, v.Text(), locals))
	}
	r.wordings = append(r.wordings, texts...)
	return texts
}

// compile compiles source, which is v's text or a part of it, and checks its placeholders.
func (r *Reader) compile(v *tomlfile.Value, source string, locals []string) Text {
	compiled, ok := r.parse(v, source)
	if !ok {
		r.Unreadable = true
		return Text{}
	}
	text := Text{Text: compiled, At: v}
	var reported []string
	for _, ref := range text.Refs {
		if slices.Contains(reported, ref.Source) || len(reported) > mostPerText {
			continue
		}
		r.used[ref.Name] = true
		if slices.Contains(r.known, ref.Name) || slices.Contains(locals, ref.Name) {
			r.checkForm(v, ref)
			continue
		}
		advice := suggest.Advice(ref.Name, slices.Concat(r.known, locals))
		v.ErrorfAt(ref.Source, "unknown placeholder %s; %s", ref.Source, advice)
		reported = append(reported, ref.Source)
		text.At = nil // what it then seems to lack is not a second mistake
		r.Unreadable = true
	}
	return text
}

func (r *Reader) checkForm(v *tomlfile.Value, ref wording.Ref) {
	if err := r.Library.Grammar.Check(ref); err != nil {
		v.ErrorfAt(ref.Source, "%v", err)
	}
	if ref.Form == "" {
		return
	}
	value := r.Scope.Value(ref.Name)
	isDate := ref.Name == "today" || value != nil && value.Kind == detail.Date
	switch {
	case ref.Form == wording.Number && (value == nil || !value.hasNumber()):
		v.ErrorfAt(ref.Source, "%s has no number, as only an amount, a percent or a duration does; remove .number",
			ref.Source)
	case ref.Form == wording.ISO && !isDate:
		v.ErrorfAt(ref.Source, "%s is not a date; remove .iso", ref.Source)
	}
}

func (r *Reader) parse(v *tomlfile.Value, source string) (text wording.Text, ok bool) {
	if at := strings.IndexFunc(source, IsControl); at >= 0 {
		v.Errorf(`the text holds the control character %U; remove it, and write a backslash as \\`,
			[]rune(source[at:])[0])
	}
	text, err := wording.Compile(source)
	if mistake, ok := errors.AsType[*wording.SyntaxError](err); ok {
		v.ErrorfAt(mistake.Source, "%v", err)
	}
	if r.File.Custom && v != nil {
		r.warnOfRealContacts(v, text)
	}
	return text, err == nil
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
	rounds := min(max(text.MostAlternatives(), 1), mostPerText)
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
func LiteralText(text string, at *tomlfile.Value) Text {
	return Text{Text: wording.Literal(text), At: at}
}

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
		least, most := 0, 0
		for _, text := range s.Texts() {
			low, high := text.Count(name)
			least += low
			most += high
		}
		if least != 1 || most != 1 {
			s.At.Errorf("{%s} stands here %d times; write it exactly once, outside any alternatives", name, most)
		}
	}
}

// RefuseDuplicates reports each name that repeats an earlier one, in any letter case.
func RefuseDuplicates(names []Text) {
	seen := map[string]bool{}
	for _, name := range names {
		key := strings.ToLower(name.At.Text())
		if seen[key] {
			name.At.Errorf("duplicate name %q; rename one of the two", name.At.Text())
		}
		seen[key] = true
	}
}

// ToolsHolding returns the tools whose results hold the placeholder, and checks that each result does so once.
func ToolsHolding(tools []*Tool, name string) []*Tool {
	var found []*Tool
	for _, tool := range tools {
		if tool.Holds(name) {
			RequireInEach(name, tool.Results)
			found = append(found, tool)
		}
	}
	return found
}
