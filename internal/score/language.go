package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/lang"
)

// A rulebook is the language tables, ready to run. The Python package carries the same value as JSON.
type rulebook struct {
	Languages map[string]*language `json:"languages"`
	// Terms are those that every sentence may use: English's, and the months and units of all languages.
	Terms map[string]term `json:"terms"`
	// Speakers lists the languages in which a word is common. The language "" stands for all that have no table.
	Speakers map[string][]string `json:"speakers"`
	// Contacts are patterns that apply in every language.
	Contacts map[string]string `json:"contacts"`
	// Respelled holds the words that would be others without their accents, as the patterns write them.
	Respelled map[string]string `json:"respelled"`
	// phraseStarts holds each term of several words, less one or more of its last.
	phraseStarts map[string]bool
}

type language struct {
	code     string
	Terms    map[string]term   `json:"terms"`
	Patterns map[string]string `json:"patterns"`
	// Compounds is true if a number is one word with its units first, and Twenties if 80 is four twenties.
	Compounds bool `json:"compounds"`
	Twenties  bool `json:"twenties"`
	// compiled has each of the patterns, and set has them all as one.
	compiled map[string]func() *fold.Pattern
	set      func() func(text string) []string
}

// A term is what a word or phrase means in a value.
type term struct {
	Role string `json:"role"`
	// N is a number, a month, or a length in days.
	N float64 `json:"n,omitzero"`
	// Text is a currency's symbol, or a letter.
	Text string `json:"text,omitzero"`
}

// A month is no whole number of days, so that only years convert to months exactly.
var unitDays = map[string]float64{
	"minute": 1.0 / 1440, "hour": 1.0 / 24, "night": 1, "day": 1, "week": 7, "month": 30.4375, "year": 365.25,
}

var (
	replyTables = lang.NewTable[struct {
		Common, Foreign            string
		Respelled                  map[string]string
		Lengths                    map[string]any
		Pieces, Patterns, Contacts map[string][]string
	}]("replies", nil)
	valueTables = lang.NewTable[map[string]any]("details", nil)
)

var book = sync.OnceValue(func() *rulebook {
	b := &rulebook{
		Languages: map[string]*language{}, Terms: map[string]term{}, Speakers: map[string][]string{},
		Contacts: map[string]string{}, Respelled: map[string]string{}, phraseStarts: map[string]bool{},
	}
	contacts := map[string][]string{}
	for _, code := range replyTables.Codes() {
		table, values := replyTables.In(code), *valueTables.In(code)
		l := &language{
			code: code, Compounds: values["compounds"] == true, Twenties: values["twenties"] == true,
			Terms: map[string]term{}, Patterns: map[string]string{}, compiled: map[string]func() *fold.Pattern{},
		}
		l.set = sync.OnceValue(func() func(string) []string { return fold.NewSet(l.Patterns) })
		b.Languages[code] = l
		for name, alternatives := range table.Patterns {
			pattern := lang.Pattern(table.Pieces, alternatives...)
			l.Patterns[name] = plain(" (?:" + strings.ReplaceAll(pattern, " ~", "(?: [^ ,:]+){0,3}") + ") ")
			l.compiled[name] = fold.Lazy(l.Patterns[name])
		}
		for name, alternatives := range table.Contacts {
			contacts[name] = append(contacts[name], alternatives...)
		}
		for speaker, words := range map[string]string{code: table.Common, "": table.Foreign} {
			for word := range strings.FieldsSeq(words) {
				b.Speakers[word] = append(b.Speakers[word], speaker)
				slices.Sort(b.Speakers[word])
			}
		}
		maps.Copy(b.Respelled, table.Respelled)
		b.addTerms(l, values, table.Lengths)
	}
	maps.Copy(b.Terms, b.Languages[lang.Default].Terms)
	clear(b.Languages[lang.Default].Terms)
	for name, alternatives := range contacts {
		b.Contacts[name] = "(?:" + strings.Join(alternatives, "|") + ")"
	}
	return b
})

// addTerms reads a details.toml. Numbers stay with their language, since "once" is 11 only in Spanish.
func (b *rulebook) addTerms(l *language, values, lengths map[string]any) {
	table := func(name string) map[string]any { section, _ := values[name].(map[string]any); return section }
	list := func(value any) []any { items, _ := value.([]any); return items }
	add := func(to map[string]term, words any, meaning term) {
		for _, word := range list(words) {
			phrase := plain(fmt.Sprint(word))
			to[phrase] = meaning
			for strings.Contains(phrase, " ") {
				phrase = phrase[:strings.LastIndex(phrase, " ")]
				b.phraseStarts[phrase] = true
			}
		}
	}
	words := table("words")
	for _, role := range []string{"qualifier", "joiner", "day_ending", "ordinal_ending", "double", "thousands"} {
		add(l.Terms, words[role], term{Role: role})
	}
	for _, names := range table("marks") {
		add(l.Terms, names, term{Role: "mark"})
	}
	add(l.Terms, words["spelling_aid"], term{Role: "mark"})
	add(b.Terms, words["percent"], term{Role: percent})
	for i, names := range list(values["months"]) {
		doubtful := lists.Without(list(words["doubtful_month"]), list(names)[0])
		add(b.Terms, lists.Without(list(names), doubtful...), term{Role: month, N: float64(i + 1)})
	}
	for i, names := range list(values["letters"]) {
		// Short names, such as "we" and "why", are ordinary words too.
		isDistinct := func(name any) bool {
			word := fmt.Sprint(name)
			return len(word) >= 4 && b.Speakers[word] == nil && b.Terms[word].Role != month
		}
		add(l.Terms, lists.Filter(list(names), isDistinct), term{Role: letter, Text: string(rune('a' + i))})
	}
	for name, days := range unitDays {
		add(b.Terms, table("units")[name], term{Role: unit, N: days})
	}
	delete(b.Terms, "an") // a French year, and an English article
	for code, symbol := range map[string]string{"USD": "$", "AUD": "$", "CAD": "$", "GBP": "£", "EUR": "€"} {
		add(b.Terms, table("currencies")[code], term{Role: currency, Text: symbol})
	}
	for _, section := range []map[string]any{table("lengths"), lengths} {
		for length, phrases := range section {
			count, name, _ := strings.Cut(length, " ")
			if unitDays[name] > 0 { // details.toml lists other values too
				add(l.Terms, phrases, term{Role: duration, N: parseFigure(count) * unitDays[name]})
			}
		}
	}
	for section, role := range map[string]string{"numbers": number, "ordinals": ordinal} {
		for digits, names := range table(section) {
			add(l.Terms, names, term{Role: role, N: parseFigure(digits)})
		}
	}
}

func (l *language) term(word string) term { return cmp.Or(l.Terms[word], book().Terms[word]) }

// pattern returns one that matches nothing if the language lacks the name.
func (l *language) pattern(name string) *fold.Pattern {
	if l.compiled[name] == nil {
		return never()
	}
	return l.compiled[name]()
}

// cues are the names of the patterns that match a text.
type cues []string

func (l *language) cuesIn(text string) cues { return l.set()(text) }

// has reports whether any of the named patterns matches.
func (c cues) has(names ...string) bool {
	return slices.ContainsFunc(c, func(name string) bool { return slices.Contains(names, name) })
}

// plain lowers a text and drops its accents.
func plain(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return text
	}
	decomposed := norm.NFD.String(strings.ReplaceAll(strings.ToLower(text), "ß", "ss"))
	return strings.Join(strings.FieldsFunc(decomposed, func(r rune) bool { return 0x300 <= r && r <= 0x36F }), "")
}

// languageOf returns the language that has the most of the words, or the likely one unless another has over
// half as many again. It returns "" for one that has no table.
func languageOf(words []word, likely string) string {
	hits := map[string]int{}
	latin, others := 0, 0
	for _, w := range words {
		for _, code := range w.speakers {
			hits[code]++
		}
		for _, r := range w.text {
			switch {
			case r < 0x250 && unicode.IsLetter(r):
				latin++
			case unicode.IsLetter(r):
				others++
			}
		}
	}
	best := likely
	for _, code := range replyTables.Codes() {
		if hits[code] > hits[best] && 2*hits[code] > 3*hits[likely] {
			best = code
		}
	}
	const nameLetters, sentenceLetters = 6, 160
	if hits[""] > max(hits[best], 1) || others > max(latin, nameLetters) || hits[best] == 0 && latin > sentenceLetters {
		return ""
	}
	return best
}
