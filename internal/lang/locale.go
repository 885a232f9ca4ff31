package lang

import (
	"maps"
	"slices"
	"strings"
)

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
func Locales() []string {
	var names []string
	for _, code := range locales.Codes() {
		names = append(names, LocalesOf(code)...)
	}
	return names
}

// LocalesOf lists the locales that share a language with this locale or code.
func LocalesOf(locale string) []string {
	if file := locales.In(locale); file != nil {
		return slices.Sorted(maps.Keys(file.Locales))
	}
	return nil
}

// LocaleNamed returns one of [Locales], or nil.
func LocaleNamed(name string) *Locale {
	if file := locales.In(name); file != nil {
		return file.Locales[name]
	}
	return nil
}

// FindLocale returns the one of [Locales] that a person means by "de_de" or "de", or "".
func FindLocale(written string) string {
	written = strings.ReplaceAll(strings.TrimSpace(written), "_", "-")
	names := LocalesOf(written)
	for _, name := range names {
		if strings.EqualFold(name, written) || len(names) == 1 && strings.EqualFold(Of(name), written) {
			return name
		}
	}
	return ""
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
