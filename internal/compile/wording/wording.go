// Package wording compiles text with placeholders and alternatives, and fills it.
//
//	{name}         the value
//	{Name}         the value, with a capital first letter
//	{a name}       the value after an article of the language's [Grammar]; {A name} starts a sentence
//	{name.number}  the value in another [Form]
//	{name~il|elle} the word for the value's gender
//	{{}            an opening brace
//	{Hi|Hello|}    one of the alternatives, which may be empty or hold placeholders
//
// Any other brace that no letter follows is ordinary text, so JSON needs no escapes.
package wording

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/lang"
)

// A Form is a way to write a value other than as its locale does.
type Form string

// The forms that every language has. Its [Grammar] may add more.
const (
	// Number is the bare number of an amount, percentage or duration.
	Number Form = "number"
	// ISO is a date as 2027-03-14.
	ISO Form = "iso"
)

// A Ref is one placeholder.
type Ref struct {
	// Name is in lower case.
	Name string
	// Form is "" for the value as its locale writes it.
	Form Form
	// Article is in lower case, or "".
	Article string
	// Agreement has a word for each gender, one of which stands in place of the value.
	Agreement []string
	// Source is the placeholder as written.
	Source  string
	capital bool
}

// A Text is compiled once and filled many times. The zero Text is empty.
type Text struct {
	// Refs lists every placeholder, those inside alternatives too.
	Refs []Ref
	// MostAlternatives is the size of the largest set of alternatives, or 0.
	MostAlternatives int
	parts            []part
}

// A part is a placeholder, a set of alternatives, or else literal text.
type part struct {
	ref     *Ref
	options []Text
	literal string
}

// Count returns how often a placeholder stands in the filled text, at least
// and at most. The two differ if only some alternatives hold it.
func (t Text) Count(name string) (least, most int) {
	for _, p := range t.parts {
		switch {
		case p.ref != nil && p.ref.Name == name:
			least, most = least+1, most+1
		case p.options != nil:
			lows, highs := lo.UnzipBy2(p.options, func(option Text) (int, int) { return option.Count(name) })
			least, most = least+slices.Min(lows), most+slices.Max(highs)
		}
	}
	return least, most
}

// Holds reports whether the placeholder stands anywhere in the text.
func (t Text) Holds(name string) bool {
	return slices.ContainsFunc(t.Refs, func(ref Ref) bool { return ref.Name == name })
}

// Fill returns the text with each placeholder replaced. Of n alternatives it
// takes the one at choose(n). Values are never searched for placeholders.
func (t Text) Fill(choose func(n int) int, value func(Ref) string) string {
	if len(t.parts) == 1 && t.parts[0].ref == nil && t.parts[0].options == nil {
		return t.parts[0].literal
	}
	return strings.Join(t.appendPieces(make([]string, 0, 48), choose, value), "")
}

// Sample returns the text with its first alternatives, and "x" for each placeholder.
func (t Text) Sample() string {
	return t.Fill(func(int) int { return 0 }, func(Ref) string { return "x" })
}

func (t Text) appendPieces(pieces []string, choose func(int) int, value func(Ref) string) []string {
	for _, p := range t.parts {
		switch {
		case p.ref != nil:
			pieces = append(pieces, p.ref.spell(value(*p.ref)))
		case p.options != nil:
			pieces = p.options[choose(len(p.options))].appendPieces(pieces, choose, value)
		default:
			pieces = append(pieces, p.literal)
		}
	}
	return pieces
}

func (r *Ref) spell(value string) string {
	if first, size := utf8.DecodeRuneInString(value); r.capital && size > 0 {
		return string(unicode.ToUpper(first)) + value[size:]
	}
	return value
}

// maxNesting is how deep alternatives may stand inside alternatives.
const maxNesting = 8

// brace is how a wording writes an opening brace that would otherwise start a placeholder.
const brace = "{{}"

// Escape returns the source of a wording that is filled as exactly this text.
func Escape(text string) string { return strings.ReplaceAll(text, "{", brace) }

var (
	placeholder = regexp.MustCompile(`^\{(?:(\pL+) )?([A-Za-z][A-Za-z0-9_]*)(?:\.([a-z]+))?\}`)
	agreement   = regexp.MustCompile(`^\{([a-z][a-z0-9_]*)~([^{}]*\|[^{}]*)\}`)
	// nearMiss finds what was meant as a placeholder, such as "{{order}}" or "{ order }".
	nearMiss = regexp.MustCompile(`^\{(\{\s*|\s*)\pL[^{}\n"]{0,60}\}*`)
)

// A Mistake is something that starts like a placeholder and is not one.
type Mistake struct{ Source, Message string }

// Compile parses source. It returns the first mistake, or nil.
func Compile(source string) (Text, *Mistake) {
	c := compiler{source: source, alternatives: findAlternatives(source)}
	if text := c.compile(0, len(source), 0); c.mistake == nil {
		return text, nil
	}
	return Text{}, c.mistake
}

// Placeholder returns the placeholder with which text starts, or "".
func Placeholder(text string) string { return placeholder.FindString(text) }

type compiler struct {
	source string
	// alternatives maps an opening brace to the end of each of its options: a bar, or the closing brace.
	alternatives map[int][]int
	mistake      *Mistake
}

// findAlternatives matches braces in one pass, so that nested ones are not searched again.
func findAlternatives(source string) map[int][]int {
	type opening struct {
		at   int
		bars []int
	}
	var open []opening
	found := map[int][]int{}
	for i := 0; i < len(source); i++ {
		last := len(open) - 1
		switch {
		case source[i] == '{' && strings.HasPrefix(source[i:], brace):
			i += len(brace) - 1
		case source[i] == '{':
			open = append(open, opening{at: i})
		case source[i] == '|' && last >= 0:
			open[last].bars = append(open[last].bars, i)
		case source[i] == '}' && last >= 0:
			closed := open[last]
			open = open[:last]
			// A brace before a quote opens a JSON object, as in {"modes": "a|b"}.
			isJSON := strings.HasPrefix(strings.TrimLeftFunc(source[closed.at+1:], unicode.IsSpace), `"`)
			if len(closed.bars) > 0 && !isJSON {
				found[closed.at] = append(closed.bars, i)
			}
		}
	}
	return found
}

func (c *compiler) compile(start, end, nesting int) (text Text) {
	for start < end && c.mistake == nil {
		var p part
		p, start = c.part(start, end, nesting)
		text.parts = append(text.parts, p)
		if p.ref != nil {
			text.Refs = append(text.Refs, *p.ref)
		}
		for _, option := range p.options {
			text.Refs = append(text.Refs, option.Refs...)
			text.MostAlternatives = max(text.MostAlternatives, option.MostAlternatives, len(p.options))
		}
	}
	return text
}

// part reads the part at start, and returns where it ends.
func (c *compiler) part(start, end, nesting int) (part, int) {
	rest := c.source[start:end]
	if literal, _, _ := strings.Cut(rest, "{"); literal != "" {
		return part{literal: literal}, start + len(literal)
	}
	if strings.HasPrefix(rest, brace) {
		return part{literal: "{"}, start + len(brace)
	}
	// A placeholder ends at the next brace.
	head := rest[:strings.IndexAny(rest[1:], "{}")+2]
	isAgreement := strings.Contains(head, "~") && agreement.MatchString(head)
	if ends := c.alternatives[start]; ends != nil && !isAgreement {
		if nesting == maxNesting {
			message := fmt.Sprintf("alternatives are nested more than %d deep; write some of them out", maxNesting)
			c.mistake = &Mistake{c.source[start:ends[0]], message}
		}
		options := make([]Text, 0, len(ends))
		for _, optionEnd := range ends {
			options = append(options, c.compile(start+1, optionEnd, nesting+1))
			start = optionEnd
		}
		return part{options: options}, start + 1
	}
	if ref, _ := parseRef(head); ref != nil {
		return part{ref: ref}, start + len(head)
	}
	if mistake := nearMiss.FindString(rest); mistake != "" {
		c.mistake = &Mistake{mistake, fmt.Sprintf("%q is not a placeholder; write {name}, {Name}, {a name}, "+
			"{name.number} or {one|other}, in single braces, or %s for a brace itself", mistake, brace)}
	}
	return part{literal: "{"}, start + 1
}

// parseRef returns nil for what is no placeholder. A library has the same few thousands of times.
var parseRef = fold.Cached(4096, func(source string) (*Ref, error) {
	if match := agreement.FindStringSubmatch(source); match != nil {
		return &Ref{Name: match[1], Agreement: strings.Split(match[2], "|"), Source: source}, nil
	}
	match := placeholder.FindStringSubmatch(source)
	if match == nil {
		return nil, nil
	}
	return &Ref{
		Name: strings.ToLower(match[2]), Form: Form(match[3]), Article: strings.ToLower(match[1]),
		Source: source, capital: unicode.IsUpper([]rune(source)[1]),
	}, nil
})

// A Grammar puts a language's articles before words, and inflects them. lang/en/grammar.toml explains its keys.
type Grammar struct {
	Genders  []string
	Articles map[string][]string
	Sounds   []sound
	Forms    map[Form]map[string]string
}

// A sound is a beginning of words before which some articles change.
type sound struct {
	Start    *regexp.Regexp
	Articles map[string][]string
}

// GrammarOf returns the grammar of a locale's language.
var GrammarOf = lang.NewTable[Grammar]("grammar", nil).In

// A Noun is what a placeholder stands for. Only those under [nouns] have a gender or forms.
type Noun struct {
	Text, Gender string
	Forms        map[Form]string
}

// Check reports what the language lacks of a placeholder's article, form or agreement.
func (g *Grammar) Check(ref Ref) error {
	_, hasForm := g.Forms[ref.Form]
	switch {
	case ref.Article != "" && g.Articles[ref.Article] == nil:
		advice := suggest.Advice(ref.Article, lists.Keys(g.Articles))
		return fmt.Errorf("%q is no article in the language of these cases; %s", ref.Article, advice)
	case ref.Form != "" && ref.Form != Number && ref.Form != ISO && !hasForm:
		return fmt.Errorf("unknown form %q; write one of %q", ref.Form, append(lists.Keys(g.Forms), Number, ISO))
	case ref.Agreement != nil && len(ref.Agreement) != len(g.Genders):
		return fmt.Errorf("%s needs one word for each of the language's genders, %q", ref.Source, g.Genders)
	}
	return nil
}

// Inflect returns the noun as a checked placeholder asks for it. Its error says what the noun lacks.
func (g *Grammar) Inflect(ref Ref, noun Noun) (string, error) {
	if ref.Agreement != nil {
		return g.byGender(ref.Agreement, noun)
	}
	text := noun.Text
	if words, isInflected := g.Forms[ref.Form]; isInflected {
		last := strings.LastIndexByte(text, ' ') + 1
		switch {
		case noun.Forms[ref.Form] != "":
			text = noun.Forms[ref.Form]
		case words[text[last:]] != "":
			text = text[:last] + words[text[last:]]
		case noun.Gender != "":
			return "", fmt.Errorf("%q has no %s; give it under [nouns], as %s = \"…\"", text, ref.Form, ref.Form)
		}
	}
	if ref.Article == "" {
		return text, nil
	}
	articles := g.Articles[ref.Article]
	first := lists.Find(g.Sounds, func(s sound) bool { return s.Start.MatchString(text) })
	if first.Articles[ref.Article] != nil {
		articles = first.Articles[ref.Article]
	}
	article, err := g.byGender(articles, noun)
	return article + text, err
}

// byGender picks the word for the noun's gender. A lone word serves them all.
func (g *Grammar) byGender(words []string, noun Noun) (string, error) {
	if len(words) == 1 {
		return words[0], nil
	}
	if i := slices.Index(g.Genders, noun.Gender); i >= 0 {
		return words[i], nil
	}
	return "", fmt.Errorf("%q has no gender; write it under [nouns], as { text = %[1]q, gender = %q }", noun.Text, g.Genders[0])
}
