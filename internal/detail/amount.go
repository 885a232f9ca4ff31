package detail

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// A currency's marks stand before or after a figure, its names after a figure or words.
type currency struct {
	symbol, code, name string
	marks, names       string // patterns
	start              string // keeps out the figures of other currencies
}

var (
	usDollar = &currency{"$", "USD", "dollars", `(?:us ?)?\$|usd`, `(?:us |u\.s\. )?dollars?|bucks`, startOfAmount("£€")}
	auDollar = &currency{"$", "AUD", "dollars", `(?:au?)?\$|aud`, `(?:australian )?dollars?|bucks`, startOfAmount("£€")}
	// Found text does not say whose dollar it means.
	anyDollar = &currency{"$", "USD", "dollars", `\$|usd|aud|cad|nzd`, `(?:us |australian )?dollars?|bucks`, startOfAmount("£€")}
	pound     = &currency{"£", "GBP", "pounds", `£|gbp`, `(?:british )?pounds?|quid`, startOfAmount("$€")}
	euro      = &currency{"€", "EUR", "euros", `€|eur`, `euros?`, startOfAmount("$£")}
	yen       = &currency{"¥", "JPY", "yen", `¥|jpy`, `yen`, startOfAmount("$£€")}
	rupee     = &currency{"₹", "INR", "rupees", `₹|inr`, `rupees?`, startOfAmount("$£€")}

	currencyOf = map[string]*currency{
		"$": anyDollar, "usd": anyDollar, "aud": anyDollar, "cad": anyDollar, "nzd": anyDollar,
		"dollar": anyDollar, "dollars": anyDollar, "bucks": anyDollar,
		"£": pound, "gbp": pound, "pound": pound, "pounds": pound, "quid": pound,
		"€": euro, "eur": euro, "euro": euro, "euros": euro,
		"¥": yen, "jpy": yen, "yen": yen, "₹": rupee, "inr": rupee, "rupees": rupee,
	}
	currencyMarks = []string{"$", "£", "€", "¥", "₹", "usd", "aud", "cad", "nzd", "gbp", "eur", "jpy", "inr"}
	currencyUnits = strings.Fields("dollars dollar bucks pounds pound quid euros euro usd aud cad nzd gbp eur € yen jpy rupees inr")

	// A period or a tax may be joined on: "$15pm", "$15p.a.", "$15incl".
	endOfAmount = anyOf(notBefore("W", "%", ".9", ",9", " and 99 ce"), "p[acm/.]|inc")
)

func startOfAmount(otherSymbols string) string {
	return notAfter(append(strings.Split(otherSymbols, ""), "9", "9.", "9,", "9:")...)
}

type amount struct {
	decimal
	currency *currency
}

func drawAmount(r *rand.Rand, s Spec) Detail {
	a := amount{decimal{whole: s.number(r)}, usDollar}
	if s.Cents {
		a.fraction = strings.TrimRight(strconv.Itoa(101 + r.IntN(99))[1:], "0")
	}
	switch s.Locale {
	case britain:
		a.currency = pound
	case australia:
		a.currency = auDollar
	}
	return Detail{Amount, a.currency.symbol + a.figure(), a.whole, a}
}

func (a amount) figure() string {
	if a.fraction == "" {
		return a.thousands(",")
	}
	return a.thousands(",") + "." + a.cents()
}

// A bare figure is an amount only with two decimals: "15" may be anything.
func (a amount) required() string {
	c, figure := a.currency, a.pattern()
	unit := markup + anyOf(c.names, c.marks)
	figures := anyOf(c.marks) + markup + figure + "(?:" + strings.ToLower(c.code) + ")?|" + figure + unit
	if len(a.fraction) <= 2 {
		figures += "|" + a.thousands(",?") + `\.` + a.cents()
	}
	words := wordsPattern(a.whole)
	switch {
	case words == "" || len(a.fraction) > 2:
		words = ""
	case a.fraction == "":
		words += unit
	default:
		cents, _ := strconv.ParseInt(a.cents(), 10, 64) // two digits
		words = anyOf(words, a.thousands(",?")) + " " + anyOf(c.names) + ",? (?:and )?" +
			anyOf(wordsPattern(cents), strconv.FormatInt(cents, 10)) + "(?: cents?| pence|p)?"
		return anyOf(c.start+"("+figures+")", "[^a-z0-9]("+words+")") + endOfAmount
	}
	return figuresOrWords(a.whole, c.start, figures, words) + endOfAmount
}

func (a amount) forbidden() string { return a.required() }

func (a amount) argument() string {
	c := a.currency
	return "(" + "(?:" + anyOf(c.marks) + " ?){0,2}" + anyOf(a.pattern(), a.words()) + " ?" + anyOf(c.names, c.marks) + "?)"
}

func (a amount) mayBeIn(p *Passage) bool { return p.holdsNumber(a.whole) }

func (a amount) spellings(string) (said, missed []string) {
	c, figure, whole := a.currency, a.figure(), strconv.FormatInt(a.whole, 10)
	said = []string{c.code + " " + figure, figure + " " + c.code, figure + " " + c.name, c.symbol + " " + a.plain(),
		c.symbol + "**" + figure + "**", `\` + c.symbol + figure + ", then", whole + "." + a.cents()}
	if words := inWords(a.whole); words != "" && a.fraction == "" {
		said = append(said, words+" "+c.name)
	}
	other := "€"
	if c == euro {
		other = "$"
	}
	return said, []string{c.symbol + "1" + figure, c.symbol + figure + "1", c.symbol + whole + ".505", whole + " May",
		"10:" + whole, figure + "%", other + figure, "0." + whole + " " + c.name}
}

func scanAmount(s string) (Detail, int) {
	mark, at := "", 0
	for _, m := range currencyMarks {
		if strings.HasPrefix(s, m) {
			mark, at = m, len(m)+span(s[len(m):], func(c byte) bool { return c == ' ' || c == '*' })
		}
	}
	number, size := scanNumber(s[at:])
	if size == 0 || mark != "" && !isDigit(s[at]) {
		return Detail{}, 0
	}
	if size += at; mark == "" {
		unit, n := scanUnit(s[size:], currencyUnits...)
		mark, size = unit, size+n
	}
	if mark == "" || span(s[size:], isAlnum) > 0 {
		return Detail{}, 0
	}
	return Detail{Kind: Amount, Number: number.whole, value: amount{number, currencyOf[mark]}}, size
}
