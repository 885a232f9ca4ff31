// Package lang holds the words of each language, as one folder of tables named
// by its code. The English tables explain their keys.
package lang

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
)

// Default is the language of cases that are built without a locale.
const Default = "en"

//go:embed */*.toml
var files embed.FS

// Of returns the language of a locale: "de" for "de-DE".
func Of(locale string) string {
	code, _, _ := strings.Cut(locale, "-")
	return strings.ToLower(code)
}

// A Table is the file of one name in each language that has it. A file is read when it is first needed.
type Table[T any] map[string]func() *T

// NewTable declares the table in NAME.toml. prepare, unless it is nil, runs once on each language's contents.
func NewTable[T any](name string, prepare func(*T)) Table[T] {
	table := Table[T]{}
	for _, file := range lo.Must(fs.Glob(files, "*/"+name+".toml")) {
		table[path.Dir(file)] = sync.OnceValue(func() *T {
			contents := new(T)
			lo.Must0(toml.NewDecoder(lo.Must(files.Open(file))).DisallowUnknownFields().Decode(contents), file)
			if prepare != nil {
				prepare(contents)
			}
			return contents
		})
	}
	return table
}

// Codes lists the languages that have the table, in alphabetical order.
func (t Table[T]) Codes() []string { return lists.Keys(t) }

// In returns the table of a language or locale, or nil if that has none.
func (t Table[T]) In(locale string) *T {
	if read := t[Of(locale)]; read != nil {
		return read()
	}
	return nil
}

// Cues reads a table of named word lists. For each name it returns a pattern
// that finds any of the words, of any language, whole in folded text.
func Cues(name string) map[string]*regexp.Regexp {
	table := NewTable[map[string][]string](name, nil)
	merged := map[string][]string{}
	for _, code := range table.Codes() {
		for list, words := range *table.In(code) {
			for _, word := range words {
				merged[list] = append(merged[list], strings.ReplaceAll(regexp.QuoteMeta(word), "'", "['’]"))
			}
		}
	}
	return lo.MapValues(merged, func(words []string, _ string) *regexp.Regexp {
		return regexp.MustCompile(`\b(?:` + strings.Join(words, "|") + `)\b`)
	})
}

var (
	pieceName = regexp.MustCompile(`<[a-z_]+>`)
	lineBreak = regexp.MustCompile(`\n *`)
)

// Pattern joins alternatives, and writes out the pieces that they name as <name>. It leaves other
// names as they are, and drops each line break with the indent after it.
func Pattern(pieces map[string][]string, alternatives ...string) string {
	joined := lineBreak.ReplaceAllString(strings.Join(alternatives, "|"), "")
	return pieceName.ReplaceAllStringFunc(joined, func(name string) string {
		piece, known := pieces[strings.Trim(name, "<>")]
		switch {
		case !known:
			return name
		case len(piece) == 1 && !strings.Contains(piece[0], "|"):
			return Pattern(pieces, piece...)
		}
		return "(?:" + Pattern(pieces, piece...) + ")"
	})
}

// A Locale says how one country writes the values of a case. en/locales.toml explains its keys.
type Locale struct {
	Currency, Amount, Percent string
	Thousands, Decimal        string
	Date                      string
	FirstDay                  string `toml:"first_day"`
	Phone                     Phones
	// Months and Units are the language's.
	Months []string            `toml:"-"`
	Units  map[string][]string `toml:"-"`
}

// Phones are a country's numbers that are reserved for fiction.
type Phones struct {
	Country, Trunk, Format string
	Ranges                 []PhoneRange
	Reserved, Except       string
}

// A PhoneRange is an area code and the shape of the rest. Local is set if the rest can be dialled alone.
type PhoneRange struct {
	Area, Rest string
	Local      bool
}

type localesFile struct {
	Months  []string
	Units   map[string][]string
	Locales map[string]*Locale
}

var locales = NewTable("locales", func(file *localesFile) {
	for _, locale := range file.Locales {
		locale.Months = file.Months
		locale.Units = file.Units
	}
})

// Locales lists the locales that cases can be built in, such as "de-DE".
func Locales() []string { return lists.FlatMap(locales.Codes(), LocalesOf) }

// LocalesOf lists the locales that share a language with this locale or code.
func LocalesOf(locale string) []string { return lists.Keys(lo.FromPtr(locales.In(locale)).Locales) }

// LocaleNamed returns one of [Locales], or nil.
func LocaleNamed(name string) *Locale { return lo.FromPtr(locales.In(name)).Locales[name] }

// FindLocale returns the one of [Locales] that a person means by "de_de" or "de", or "".
func FindLocale(written string) string {
	written = strings.ReplaceAll(strings.TrimSpace(written), "_", "-")
	names := LocalesOf(written)
	return lists.Find(names, func(name string) bool {
		return strings.EqualFold(name, written) || len(names) == 1 && strings.EqualFold(Of(name), written)
	})
}

// CurrencySigns has the currencies that amounts can be drawn in.
var CurrencySigns = map[string]string{"AUD": "$", "EUR": "€", "GBP": "£", "USD": "$"}

// WithCurrency returns the locale with amounts in one of [CurrencySigns]. "" changes nothing.
func (l *Locale) WithCurrency(code string) *Locale {
	if code == "" {
		return l
	}
	changed := *l
	changed.Currency, changed.Amount = code, strings.Replace(l.Amount, CurrencySigns[l.Currency], CurrencySigns[code], 1)
	return &changed
}
