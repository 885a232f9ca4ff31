package wording

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/lang"
)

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

var grammars = lang.NewTable[Grammar]("grammar", nil)

// GrammarOf returns the grammar of a locale's language.
func GrammarOf(locale string) *Grammar { return grammars.In(locale) }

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
		advice := suggest.Advice(ref.Article, slices.Sorted(maps.Keys(g.Articles)))
		return fmt.Errorf("%q is no article in the language of these cases; %s", ref.Article, advice)
	case ref.Form != "" && ref.Form != Number && ref.Form != ISO && !hasForm:
		return fmt.Errorf("unknown form %q; write one of %q", ref.Form, append(slices.Sorted(maps.Keys(g.Forms)), Number, ISO))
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
	first := slices.IndexFunc(g.Sounds, func(s sound) bool { return s.Start.MatchString(text) })
	if first >= 0 && g.Sounds[first].Articles[ref.Article] != nil {
		articles = g.Sounds[first].Articles[ref.Article]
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
