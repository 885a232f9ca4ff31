package detail

const percentSign = markup + "(?:%|per[ -]?cent|pct)"

type percent struct{ decimal }

func newPercent(whole int64, fraction string) Detail {
	p := percent{decimal{whole, fraction}}
	return Detail{Percent, p.plain() + "%", whole, p}
}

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

func (p percent) mayBeIn(in *Passage) bool { return in.holdsNumber(p.whole) }

func (p percent) spellings(text string) (said, missed []string) {
	n := p.plain()
	said = []string{n + " %", n + " percent", n + " per cent", "**" + n + "**% off", n + `\%`}
	if words := inWords(p.whole); words != "" && p.fraction == "" {
		said = append(said, words+" percent", n+".0%")
	}
	return said, []string{"1" + text, n + "1%", "0." + text, "$" + n, n + " days"}
}

func scanPercent(s string) (Detail, int) {
	if number, size := scanNumber(s); size > 0 {
		if _, n := scanUnit(s[size:], "%", "percent", "per cent", "pct"); n > 0 {
			return newPercent(number.whole, number.fraction), size + n
		}
	}
	return Detail{}, 0
}
