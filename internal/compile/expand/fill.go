package expand

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// maxFilledBytes is the most text that placeholders may put into one group.
// Placeholders nest, so a small source could otherwise fill any memory.
const maxFilledBytes = 256 << 10

// A scope holds what the placeholders of one file stand for in this group.
type scope struct {
	*source.Scope
	values map[string]detail.Detail
	// derived are the placeholders that the group works out, such as {official_label}.
	derived []local
}

// A local is a placeholder that only some texts have.
type local struct {
	name, text string
	// tree, if set, is what the placeholder gives outside quotes in a JSON skeleton.
	tree *jsontree.Node
	// value, if set, is the drawn value whose text this is.
	value *detail.Detail
}

func findLocal(locals []local, name string) (local, bool) {
	for _, l := range locals {
		if l.name == name {
			return l, true
		}
	}
	return local{}, false
}

func (s *scope) define(name, text string) {
	s.derived = append(s.derived, local{name: name, text: text})
}

// defined returns what a derived placeholder stands for, or "".
func (s *scope) defined(name string) string {
	l, _ := findLocal(s.derived, name)
	return l.text
}

func (b *builder) familyText(text source.Text, locals ...local) string {
	return b.fill(&b.familyScope, text, locals...)
}

func (b *builder) templateText(text source.Text, locals ...local) string {
	return b.fill(&b.templateScope, text, locals...)
}

// fill fills a wording, and records that the group uses it.
func (b *builder) fill(s *scope, text source.Text, locals ...local) string {
	if !text.Given() {
		return ""
	}
	// A wording that is left out still draws its alternatives, so that nothing else changes.
	filled := b.expandText(s, text, nil, locals)
	if text.At == b.blank {
		return "x" + markersOf(filled) // not empty, since an empty slot breaks a rule of its own
	}
	b.Wordings = append(b.Wordings, text.At)
	return filled
}

// expandText draws a text's alternatives and fills its placeholders. Adapt, if set, changes each value.
func (b *builder) expandText(
	s *scope, text source.Text, adapt func(wording.Ref, string) string, locals []local,
) string {
	return text.Fill(b.rand.IntN, func(ref wording.Ref) string {
		if b.filledBytes > maxFilledBytes {
			return "…"
		}
		value := b.resolve(s, ref, locals)
		b.filledBytes += len(value)
		if b.filledBytes > maxFilledBytes {
			b.fail(text, ref.Source, "placeholders put more than %s of text into one group; shorten the texts",
				textfile.Size(maxFilledBytes))
		}
		if adapt != nil {
			return adapt(ref, value)
		}
		return value
	})
}

func (b *builder) resolve(s *scope, ref wording.Ref, locals []local) string {
	if l, ok := findLocal(locals, ref.Name); ok {
		return l.inForm(ref.Form)
	}
	if l, ok := findLocal(s.derived, ref.Name); ok {
		return l.text
	}
	if d, ok := s.values[ref.Name]; ok {
		return inForm(d, ref.Form)
	}
	if ref.Name == "today" {
		return inForm(b.today, ref.Form)
	}
	if text, ok := b.drawn[ref.Name]; ok {
		return text
	}
	return b.noun(s.Nouns, ref.Name)
}

func (l local) inForm(form wording.Form) string {
	switch {
	case l.value != nil:
		return inForm(*l.value, form)
	case l.text == "" && l.tree != nil:
		return serialise(l.tree)
	}
	return l.text
}

func inForm(d detail.Detail, form wording.Form) string {
	switch {
	case form == wording.ISO:
		return strings.Trim(d.JSON(), `"`)
	case form == wording.Number && d.Kind == detail.Amount:
		return d.JSON() // with its cents
	case form == wording.Number:
		return strconv.FormatInt(d.Number, 10)
	}
	return d.Text
}

// noun prefers the company's word to a file's default, and that to the library's.
func (b *builder) noun(defaults map[string]string, name string) string {
	if text, ok := b.Company.Nouns[name]; ok {
		return text
	}
	if text, ok := defaults[name]; ok {
		return text
	}
	return b.library.Nouns[b.Company.Locale][name]
}

// fail records a mistake that only shows once a company's nouns are in the text.
func (b *builder) fail(text source.Text, part, format string, args ...any) {
	b.problems = append(b.problems, text.At.Problem(part, fmt.Sprintf(format, args...)))
}
