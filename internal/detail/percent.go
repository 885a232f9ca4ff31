package detail

import (
	"math/rand/v2"
)

// Percent is a share, such as 15%.
const Percent Kind = "percent"

func init() {
	register(kind{name: Percent, rank: 50, quantity: true, draw: drawPercent, scan: scanPercent, figure: percentFigure})
}

const percentSign = markup + "(?:%|per[ -]?cent|pct)"

type percent struct{ decimal }

func newPercent(n decimal) Detail {
	return Detail{Kind: Percent, Text: n.plain() + "%", Number: n.whole, value: percent{decimal: n}}
}

func drawPercent(r *rand.Rand, s Spec) Detail { return newPercent(decimal{whole: s.number(r)}) }

func (p percent) required() string {
	words := p.words()
	if words != "" {
		words += percentSign
	}
	return figuresOrWords(p.whole, startOfFigure, p.pattern()+percentSign, words)
}

func (p percent) forbidden() string { return p.required() }

func (p percent) argument() string {
	return "(" + anyOf(p.pattern(), p.words()) + "(?:" + percentSign + ")?)(?: off)?"
}

func (p percent) spellings(text string) (said, missed []string) {
	n := p.plain()
	said = []string{n + " %", n + " percent", n + " per cent", "**" + n + "**% off", n + `\%`}
	if words := inWords(p.whole); words != "" && p.fraction == "" {
		said = append(said, words+" percent", n+".0%")
	}
	return said, []string{"1" + text, n + "1%", "0." + text, "$" + n, n + " days"}
}

func (p percent) json() string                { return p.plain() }
func (p percent) passesFor(other Detail) bool { return p.same(other.value) }
func (p percent) same(other value) bool       { return other == value(p) }
func (p percent) keys() []string              { return []string{p.plain() + "%"} }

func scanPercent(at cursor) (Detail, int) {
	s := at.rest()
	number, size := scanNumber(s)
	if size == 0 {
		return Detail{}, 0
	}
	size += spacing(s[size:])
	sign := scanRole(s[size:], percentWord)
	if sign == 0 {
		return Detail{}, 0
	}
	return newPercent(number), size + sign
}

func percentFigure(key []string, n decimal) (values []Detail, sure bool) {
	sure = anyHasRole(key, percentWord)
	if n.whole > 100 && !sure {
		return nil, false
	}
	values = []Detail{newPercent(n)}
	if n.whole == 0 && (sure || anyHasRole(key, rateWord)) {
		return append(values, newPercent(n.shifted(2))), true // "tax_rate": 0.2
	}
	return values, sure
}
