package expand

import (
	"strings"
	"unicode"

	"github.com/gosimple/unidecode"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/compile/wording"
)

// maxNameBytes is the longest tool or parameter name that model APIs accept.
const maxNameBytes = 64

// name fills the name of a tool, parameter or field: "get_{record}" gives
// get_repair_job for the noun "repair job".
func (b *builder) name(s *scope, text source.Text) string {
	return b.expandText(s, text, func(ref wording.Ref, value string) string {
		// {notes_field} and its like are names already, and keep their capitals.
		if _, derived := findLocal(s.derived, ref.Name); derived {
			return value
		}
		// A user's own result may have ids or dates as its keys.
		if b.Template.Own != nil && s == &b.templateScope {
			return value
		}
		return snakeCase(value)
	}, nil)
}

// key fills a key of one of the template's skeletons.
func (b *builder) key(text source.Text) string { return b.name(&b.templateScope, text) }

func snakeCase(noun string) string {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	return strings.ToLower(strings.Join(strings.FieldsFunc(noun, isGap), "_"))
}

// apiName fills a name, and spells it as model APIs accept it.
func (b *builder) apiName(s *scope, text source.Text) string {
	return b.spellForAPI(b.name(s, text), text)
}

// spellForAPI writes other letters in ASCII, as ss for ß, and puts an underscore for anything else that is not accepted.
func (b *builder) spellForAPI(name string, written source.Text) string {
	if strings.ContainsFunc(name, refusedInName) {
		name = unidecode.Unidecode(name)
	}
	if strings.ContainsFunc(name, refusedInName) {
		isGap := func(r rune) bool { return r == '_' || refusedInName(r) }
		name = strings.Join(strings.FieldsFunc(name, isGap), "_")
	}
	if name == "" || len(name) > maxNameBytes {
		b.fail(written, "", "for %s this name becomes %q, and model APIs need 1 to %d letters a-z, "+
			"digits and underscores; rename it", b.Company.Name, name, maxNameBytes)
	}
	return name
}

func refusedInName(r rune) bool {
	isLetterOrDigit := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
	return !isLetterOrDigit && r != '-' && r != '_'
}

// defineFieldNames makes each name of a result's field a placeholder of the template.
func (b *builder) defineFieldNames() {
	for _, field := range b.Template.FieldNames {
		if b.Template.JSON {
			b.templateScope.define(field.Name, b.key(field.Text))
		} else {
			b.templateScope.define(field.Name, b.templateText(field.Text))
		}
	}
}
