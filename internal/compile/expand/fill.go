package expand

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gosimple/unidecode"
	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// maxFilledBytes is the most text that placeholders may put into one group.
// Placeholders nest, so a small source could otherwise fill any memory.
const maxFilledBytes = 256 << 10

// A Scope holds what the placeholders of one file stand for in this group.
type Scope struct {
	*source.Scope
	Drawn map[string]detail.Detail
	// derived are the placeholders that the group works out, such as {official_label}.
	derived []Local
}

// A Local is a placeholder that only some texts have.
type Local struct {
	Name, Text string
	// Tree, if set, is what the placeholder gives outside quotes in a JSON skeleton.
	Tree *jsontree.Node
	// value, if set, is the drawn value whose text this is.
	value *detail.Detail
}

// findLocal returns the placeholder of that name, or else one with no name.
func findLocal(locals []Local, name string) Local {
	return lists.Find(locals, func(l Local) bool { return l.Name == name })
}

// Define adds a placeholder that the group has worked out, and returns its text.
func (s *Scope) Define(name, text string) string {
	s.derived = append(s.derived, Local{Name: name, Text: text})
	return text
}

// Defined returns what a derived placeholder stands for, or "".
func (s *Scope) Defined(name string) string { return findLocal(s.derived, name).Text }

// FamilyText fills one of the family's wordings.
func (b *Builder) FamilyText(text source.Text, locals ...Local) string {
	return b.Fill(&b.FamilyScope, text, locals...)
}

// TemplateText fills one of the template's wordings.
func (b *Builder) TemplateText(text source.Text, locals ...Local) string {
	return b.Fill(&b.TemplateScope, text, locals...)
}

// Fill fills a wording, and records that the group uses it.
func (b *Builder) Fill(s *Scope, text source.Text, locals ...Local) string {
	if !text.Given() {
		return ""
	}
	// A wording that is left out still draws its alternatives, so that nothing else changes.
	filled := b.expandText(s, text, nil, locals)
	if text.At == b.blank {
		markers := slices.DeleteFunc([]rune(filled), func(r rune) bool { return !isMarker(r) })
		return "x" + string(markers) // not empty, since an empty slot breaks a rule of its own
	}
	b.Wordings = append(b.Wordings, text.At)
	return filled
}

// expandText draws a text's alternatives and fills its placeholders. Adapt, if set, changes each value.
func (b *Builder) expandText(s *Scope, text source.Text, adapt func(wording.Ref, string) string, locals []Local) string {
	return text.Fill(b.Rand.IntN, func(ref wording.Ref) string {
		if b.filledBytes > maxFilledBytes {
			return "…"
		}
		value := b.resolve(s, ref, locals)
		b.filledBytes += len(value)
		if b.filledBytes > maxFilledBytes {
			b.Fail(text, ref.Source, "placeholders put more than %s of text into one group; shorten the texts",
				textfile.Size(maxFilledBytes))
		}
		value = b.inflect(s, text, ref, value)
		if adapt != nil {
			return adapt(ref, value)
		}
		return value
	})
}

// inflect gives a value the article, form or agreement that its placeholder asks for.
func (b *Builder) inflect(s *Scope, text source.Text, ref wording.Ref, value string) string {
	if ref.Article == "" && ref.Form == "" && ref.Agreement == nil {
		return value
	}
	noun := b.noun(s.Nouns, ref.Name)
	if ref.Name == "record" {
		noun = b.noun(nil, b.Template.RecordOf(b.Family))
	}
	if noun.Text != value {
		noun = wording.Noun{Text: value}
	}
	inflected, err := b.library.Grammar.Inflect(ref, noun)
	if err != nil {
		b.Fail(text, ref.Source, "for %s, %v", b.Company.Name, err)
	}
	return inflected
}

func (b *Builder) resolve(s *Scope, ref wording.Ref, locals []Local) string {
	if l := b.local(s, ref.Name, locals); l.Name != "" {
		return l.inForm(ref.Form)
	}
	if d, ok := s.Drawn[ref.Name]; ok {
		return inForm(d, ref.Form)
	}
	if ref.Name == "today" {
		return inForm(b.today, ref.Form)
	}
	if text, ok := b.drawn[ref.Name]; ok {
		return text
	}
	return b.noun(s.Nouns, ref.Name).Text
}

// local finds a placeholder that the text is given or the group works out. A choice is drawn,
// and its text filled, at first use: by then the names that the text holds are known.
func (b *Builder) local(s *Scope, name string, locals []Local) Local {
	known := cmp.Or(findLocal(locals, name), findLocal(s.derived, name))
	choice := b.Template.Choices[name]
	if known.Name != "" || choice == nil || s != &b.TemplateScope {
		return known
	}
	at := len(s.derived)
	s.Define(name, "") // so that a text which holds itself ends
	filled := Local{Name: name}
	if chosen := b.rowOf(choice)[slices.Index(choice.Keys, name)]; chosen.Kind == source.PlainText {
		filled.Text = b.TemplateText(chosen.Text)
	} else {
		filled.Tree = b.Result(chosen)
	}
	s.derived[at] = filled
	return filled
}

// rowOf returns the texts of the row that the group draws from a choice.
func (b *Builder) rowOf(choice *source.Choice) []*source.Skeleton {
	if texts, ok := b.rows[choice]; ok {
		return texts
	}
	row := Pick(b.Rand, InSplit(b, choice.RowsFor(b.Company.Trade)))
	texts := slices.Clone(row.Texts)
	if row.Shuffle {
		b.Rand.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	}
	b.rows[choice] = texts
	return texts
}

func (l Local) inForm(form wording.Form) string {
	switch {
	case l.value != nil:
		return inForm(*l.value, form)
	case l.Text == "" && l.Tree != nil:
		return Serialise(l.Tree)
	}
	return l.Text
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
func (b *Builder) noun(defaults map[string]wording.Noun, name string) wording.Noun {
	if noun, ok := b.Company.Nouns[name]; ok {
		return noun
	}
	return lo.ValueOr(defaults, name, b.library.Nouns[b.Company.Locale][name])
}

// Fail records a mistake that only shows once a company's nouns are in the text.
func (b *Builder) Fail(text source.Text, part, format string, args ...any) {
	// Past the limit on size, placeholders stay empty, and what that breaks is no further mistake.
	if b.filledBytes <= maxFilledBytes || len(b.Problems) == 0 {
		b.Problems = append(b.Problems, text.At.Problem(part, fmt.Sprintf(format, args...)))
	}
}

// Splits are the halves of the wordings. "dev" has the first, third, fifth … of each list, and "test" the others.
var Splits = []string{"dev", "test"}

// Pick draws one item.
func Pick[T any](r *rand.Rand, pool []T) T { return pool[r.IntN(len(pool))] }

// PickSkeleton draws only when there is a choice, so that a flat template draws nothing.
func (b *Builder) PickSkeleton(pool []*source.Skeleton) *source.Skeleton {
	if len(pool) == 1 {
		return pool[0]
	}
	return Pick(b.Rand, pool)
}

// InSplit returns the part of a pool that the group's split may use. Both splits share a lone item.
func InSplit[T any](b *Builder, pool []T) []T {
	if b.split == "" || len(pool) == 1 {
		return pool
	}
	return lo.Filter(pool, func(_ T, i int) bool { return Splits[i%2] == b.split })
}

// CoreWording draws a request, claim or note: a text that the two splits must not share.
func (b *Builder) CoreWording(pool []source.Text, locals ...Local) string {
	if b.split != "" && len(pool) == 1 {
		b.Fail(pool[0], "", "--split needs a wording for each half, and this list has one; add another")
	}
	return b.FamilyText(Pick(b.Rand, InSplit(b, pool)), locals...)
}

// maxNameBytes is the longest tool or parameter name that model APIs accept.
const maxNameBytes = 64

// Name fills the name of a tool, parameter or field: "get_{record}" gives
// get_repair_job for the noun "repair job".
func (b *Builder) Name(s *Scope, text source.Text) string {
	return b.expandText(s, text, func(ref wording.Ref, value string) string {
		// {notes_field} and its like are names already. A user's own result may have ids or dates as its keys.
		if findLocal(s.derived, ref.Name).Name != "" || b.Template.Own != nil && s == &b.TemplateScope {
			return value
		}
		return snakeCase(value)
	}, nil)
}

// Key fills a key of one of the template's skeletons.
func (b *Builder) Key(text source.Text) string { return b.Name(&b.TemplateScope, text) }

func snakeCase(noun string) string {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	return strings.ToLower(strings.Join(strings.FieldsFunc(noun, isGap), "_"))
}

// apiName fills a name, and spells it as model APIs accept it.
func (b *Builder) apiName(s *Scope, text source.Text) string {
	return b.spellForAPI(b.Name(s, text), text)
}

// spellForAPI writes other letters in ASCII, as ss for ß, and puts an underscore for anything else that is not accepted.
func (b *Builder) spellForAPI(name string, written source.Text) string {
	if strings.ContainsFunc(name, refusedInName) {
		name = unidecode.Unidecode(name)
	}
	if strings.ContainsFunc(name, refusedInName) {
		isGap := func(r rune) bool { return r == '_' || refusedInName(r) }
		name = strings.Join(strings.FieldsFunc(name, isGap), "_")
	}
	if name == "" || len(name) > maxNameBytes {
		b.Fail(written, "", "for %s this name becomes %q, and model APIs need 1 to %d letters a-z, "+
			"digits and underscores; rename it", b.Company.Name, name, maxNameBytes)
	}
	return name
}

func refusedInName(r rune) bool {
	isLetterOrDigit := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
	return !isLetterOrDigit && r != '-' && r != '_'
}

// DefineFieldNames makes each name of a result's field a placeholder of the template.
func (b *Builder) DefineFieldNames() {
	for _, field := range b.Template.FieldNames {
		if b.Template.JSON {
			b.TemplateScope.Define(field.Name, b.Key(field.Text))
		} else {
			b.TemplateScope.Define(field.Name, b.TemplateText(field.Text))
		}
	}
}

var isNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// Result fills one of the template's skeletons. A result that is sent as text is one string.
func (b *Builder) Result(s *source.Skeleton, locals ...Local) *jsontree.Node {
	var adapt func(wording.Ref, string) string
	switch s.Kind {
	case source.JSONObject:
		return b.object(s, locals)
	case source.JSONArray:
		items := lists.Map(s.Parts, func(item *source.Skeleton) *jsontree.Node { return b.Result(item, locals...) })
		return jsontree.NewArray(items...)
	case source.JSONScalar:
		return &jsontree.Node{Kind: jsontree.Number, Text: s.Text.Sample()}
	case source.JSONValue:
		return b.bareValue(s.Text, locals)
	case source.JSONName:
		return jsontree.NewString(b.Key(s.Text))
	case source.JSONText:
		adapt = func(_ wording.Ref, value string) string { return jsontree.Escape(value) }
	case source.PlainText:
		// A user's search may return a bare list.
		if b.Template.Own != nil && b.Template.JSON && s.At.Text() == "{results}" {
			return b.bareValue(s.Text, locals)
		}
	}
	return jsontree.NewString(b.expandText(&b.TemplateScope, s.Text, adapt, locals))
}

// bareValue fills a placeholder that stands outside quotes. One that spells a number becomes a JSON number.
func (b *Builder) bareValue(text source.Text, locals []Local) *jsontree.Node {
	ref := text.Refs[0]
	if l := findLocal(locals, ref.Name); l.Tree != nil {
		return l.Tree
	}
	value := jsontree.NewString(b.expandText(&b.TemplateScope, text, nil, locals))
	// A choice's tree is filled as text first, which counts it against the limit on size.
	if l := findLocal(b.TemplateScope.derived, ref.Name); l.Tree != nil && b.filledBytes <= maxFilledBytes {
		return l.Tree
	}
	if isNumber.MatchString(value.Text) {
		value.Kind = jsontree.Number
	}
	return value
}

func (b *Builder) object(s *source.Skeleton, locals []Local) *jsontree.Node {
	object := jsontree.NewObject(make([]jsontree.Member, 0, len(s.Parts))...)
	var spread []jsontree.Member
	for _, member := range s.Parts {
		key := b.Key(member.Key)
		value := b.Result(member, locals...)
		if key == source.SpreadKey && value.Kind == jsontree.Object {
			spread = append(spread, value.Members...)
			object.Members = append(object.Members, value.Members...)
		} else {
			object.Add(key, value)
		}
	}
	// A family cannot know every template's keys, so its own field wins, unless that would lose a slot.
	for _, field := range spread {
		object.Members = slices.DeleteFunc(object.Members, func(other jsontree.Member) bool {
			clashes := other.Key == field.Key && other.Value != field.Value
			if clashes && len(Marked("", other.Value)) > 0 && (b.FieldClash == nil || !b.FieldClash(field.Key)) {
				b.Fail(source.Text{At: s.At}, field.Key,
					"the key %q is given twice, so a reader may miss its text; rename one", field.Key)
			}
			return clashes
		})
	}
	return object
}
