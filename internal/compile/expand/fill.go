package expand

import (
	"fmt"
	"strings"
	"unicode"

	"example.com/hearsay/internal/base/jsonstring"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
)

// maxFilledBytes is the most text that placeholders may put into one group.
// Placeholders nest, so a small source could otherwise fill any memory.
const maxFilledBytes = 256 << 10

// A scope holds what the placeholders of one file stand for in this group.
type scope struct {
	*source.Scope
	values map[string]detail.Detail
	// names are those that the group derives, such as {official_label}.
	names []local
}

// A local is a placeholder that only some texts have.
type local struct{ name, text string }

func (s *scope) define(name, text string) string {
	s.names = append(s.names, local{name, text})
	return text
}

func (b *builder) familyText(text source.Text, locals ...local) string {
	return b.fill(&b.familyScope, text, locals...)
}

func (b *builder) templateText(text source.Text, locals ...local) string {
	return b.fill(&b.templateScope, text, locals...)
}

func (b *builder) fill(s *scope, text source.Text, locals ...local) string {
	return b.fillWith(s, text, nil, locals)
}

// result fills what a tool returns, which has to stay JSON if it is JSON.
func (b *builder) result(text source.Text) string {
	if text.IsJSON() {
		return b.fillWith(&b.templateScope, text, jsonstring.Escape, nil)
	}
	return b.templateText(text)
}

// name fills the name of a tool, parameter or field: "get_{record}" gives
// get_repair_job for the noun "repair job".
func (b *builder) name(s *scope, text source.Text) string {
	return b.fillWith(s, text, func(noun string) string {
		isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
		return strings.ToLower(strings.Join(strings.FieldsFunc(noun, isGap), "_"))
	}, nil)
}

func (b *builder) fillWith(s *scope, text source.Text, adapt func(string) string, locals []local) string {
	if text.At == b.blank {
		return "x"
	}
	filled := text.Fill(func(ref wording.Ref) string {
		if b.filled > maxFilledBytes {
			return "…"
		}
		value := b.resolve(s, ref, locals)
		if b.filled += len(value); b.filled > maxFilledBytes {
			b.fail(text, ref.Source, "placeholders put more than %s of text into one group; shorten the texts", textfile.Size(maxFilledBytes))
		}
		if adapt != nil {
			return adapt(value)
		}
		return value
	})
	b.Wordings = append(b.Wordings, text.At)
	return filled
}

func (b *builder) resolve(s *scope, ref wording.Ref, locals []local) string {
	for _, list := range [][]local{locals, s.names} {
		for _, l := range list {
			if l.name == ref.Name {
				return l.text
			}
		}
	}
	if d, ok := s.values[ref.Name]; ok {
		if ref.Number {
			return bareNumber(d)
		}
		return d.Text
	}
	if text, ok := b.drawn[ref.Name]; ok {
		return text
	}
	return b.noun(s.Nouns, ref.Name)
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
