package detail

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
)

// currencyPatterns is an entry of [patterns.currencies] in en.toml.
type currencyPatterns struct {
	Symbol, Name, Marks, Names, Others string
}

// endOfAmount keeps $15 from matching in "$15.50" and "15 dollars and 50 cents".
// A period or a tax may be joined on: "$15pm", "$15p.a.", "$15incl".
var endOfAmount = anyOf(notBefore("W", "%", ".9", ",9", " and 99 ce"), "p[acm/.]|inc")

type amount struct {
	decimal
	// currencies has the ISO codes that the text may mean, parted by spaces. It is "" for a bare figure.
	currencies string
	// loose marks a number of which nothing says that it is money, as in "it is 250".
	loose bool
}

func newAmount(n decimal, currencies ...string) Detail {
	return Detail{Kind: Amount, Number: n.whole, value: amount{decimal: n, currencies: strings.Join(currencies, " ")}}
}

// currency picks the currency for the amount's patterns. Any dollar, and a bare figure, count as US dollars.
func (a amount) currency() (code string, patterns currencyPatterns) {
	code = head(a.currencies, 3)
	if code == "" || strings.Contains(a.currencies, "USD") {
		code = "USD"
	}
	patterns, ok := english().Patterns.Currencies[code]
	if !ok {
		names := anyOf(lists.Map(english().Currencies[code], regexp.QuoteMeta)...)
		patterns = currencyPatterns{Marks: names, Names: names, Others: "$£€"}
	}
	return code, patterns
}

func drawAmount(r *rand.Rand, s Spec) Detail {
	locale := s.locale()
	a := amount{decimal: decimal{whole: s.number(r)}, currencies: locale.Currency}
	figure := a.thousands(locale.Thousands)
	if s.Cents {
		cents := fmt.Sprintf("%02d", 1+r.IntN(99))
		a.fraction = strings.TrimRight(cents, "0")
		figure += locale.Decimal + cents
	}
	return Detail{Kind: Amount, Text: strings.Replace(locale.Amount, "#", figure, 1), Number: a.whole, value: a}
}

// anyFigure also matches euros as the continent writes them: "1.250,00" and "40,-".
func (a amount) anyFigure() string {
	if a.currencies != "EUR" || len(a.fraction) > 2 {
		return a.pattern()
	}
	cents := "," + a.cents()
	if a.fraction == "" {
		cents = "(?:,00|,-)?"
	}
	return anyOf(a.thousands("[. ]?")+cents, a.pattern())
}

// required takes a bare figure for an amount only with two decimals: "15" may be anything.
func (a amount) required() string {
	code, c := a.currency()
	figure := a.anyFigure()
	start := notAfter(append(strings.Split(c.Others, ""), "9", "9.", "9,", "9:")...)
	unit := markup + anyOf(c.Names, c.Marks)
	figures := anyOf(c.Marks) + markup + figure + "(?:" + strings.ToLower(code) + ")?|" + figure + unit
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
		cents := wholeNumber(a.cents())
		words = anyOf(words, a.thousands(",?")) + " " + anyOf(c.Names) + ",? (?:and )?" +
			anyOf(wordsPattern(cents), strconv.FormatInt(cents, 10)) + "(?: cents?| pence|p)?"
		return anyOf(start+"("+figures+")", "[^a-z0-9]("+words+")") + endOfAmount
	}
	return figuresOrWords(a.whole, start, figures, words) + endOfAmount
}

func (a amount) argument() string {
	_, c := a.currency()
	marks := "(?:" + anyOf(c.Marks) + " ?){0,2}"
	return "(" + marks + anyOf(a.anyFigure(), a.words()) + " ?" + anyOf(c.Names, c.Marks) + "?)"
}

func (a amount) spellings(string) (said, missed []string) {
	code, c := a.currency()
	figure := a.thousands(",")
	if a.fraction != "" {
		figure += "." + a.cents()
	}
	whole := strconv.FormatInt(a.whole, 10)
	said = []string{code + " " + figure, figure + " " + code, figure + " " + c.Name, c.Symbol + " " + a.plain(),
		c.Symbol + "**" + figure + "**", `\` + c.Symbol + figure + ", then", whole + "." + a.cents()}
	if words := inWords(a.whole); words != "" && a.fraction == "" {
		said = append(said, words+" "+c.Name)
	}
	other := lo.Ternary(code == "EUR", "$", "€")
	missed = []string{
		c.Symbol + "1" + figure, c.Symbol + figure + "1", c.Symbol + whole + ".505", whole + " May",
		"10:" + whole, figure + "%", other + figure, "0." + whole + " " + c.Name,
	}
	return said, missed
}

func (a amount) json() string { return a.plain() }

func (a amount) passesFor(other Detail) bool {
	b, ok := other.value.(amount)
	return ok && a.decimal == b.decimal
}

// same lets "$250" be the source of a loose 250, but not the other way round. See [Detail.Loosely].
func (a amount) same(other value) bool {
	b, ok := other.(amount)
	if !ok || a.decimal != b.decimal || b.loose && !a.loose {
		return false
	}
	shared := func(code string) bool { return strings.Contains(b.currencies, code) }
	return a.currencies == "" || b.currencies == "" || slices.ContainsFunc(strings.Fields(a.currencies), shared)
}

func (a amount) keys() []string { return []string{"$" + a.plain()} }

func scanAmount(at cursor) (Detail, int) {
	s := at.rest()
	currencies, size := words().currencies.scan(s)
	if size == 0 {
		return scanFigureFirst(s)
	}
	size += skip(s[size:], " -", 2)
	number, read := scanNumber(s[size:])
	isFriday := strings.HasPrefix(s, "fr.") && strings.HasPrefix(s[size+read:], ". ") // German: "Fr. 12. Mai"
	if !isDigit(byteAt(s, size)) || read == 0 || isFriday {
		return Detail{}, 0
	}
	if size += read; byteAt(s, size) == 'm' && !isAlnum(byteAt(s, size+1)) && number.whole < 1000 {
		number, size = number.shifted(6), size+1
	}
	if exact, read := scanCurrency(s[size:]); read > 0 && len(exact) == 1 && slices.Contains(currencies, exact[0]) {
		return newAmount(number, exact...), size + read // "$40 CAD"
	}
	if isAlnum(byteAt(s, size)) && isLetter(s[0]) {
		return Detail{}, 0 // a code such as RS500X
	}
	return newAmount(number, currencies...), size
}

// scanCurrency reads the currency after a figure. In "2 $40", the dollar sign is not that of the 2.
func scanCurrency(s string) (currencies []string, size int) {
	if strings.HasPrefix(s, ",-") || strings.HasPrefix(s, ".-") { // "80,- €"
		size = 2
	}
	size += spacing(s[size:])
	currencies, read := words().currencies.scan(s[size:])
	if read == 0 || size > 0 && isDigit(byteAt(s, size+read)) {
		return nil, 0
	}
	return currencies, size + read
}

// scanFigureFirst reads "40 euros", "forty dollars and five cents", "12€50" and "75p".
func scanFigureFirst(s string) (Detail, int) {
	number, size := scanNumber(s)
	if size == 0 {
		return Detail{}, 0
	}
	currencies, read := scanCurrency(s[size:])
	if read == 0 {
		size += spacing(s[size:])
		read = scanRole(s[size:], centsWord)
		isLoneLetter := read == 1 && !isDigit(s[size-1])
		// "1080p" is a screen, and "5 p.m." a time.
		if read == 0 || number.whole > 99 || isAlnum(byteAt(s, size+read)) || isLoneLetter {
			return Detail{}, 0
		}
		return newAmount(number.shifted(-2)), size + read
	}
	size += read
	if cents, read := scanCents(s[size:]); read > 0 && number.fraction == "" {
		number.fraction = cents.shifted(-2).fraction
		size += read
	}
	return newAmount(number, currencies...), size
}

// scanCents reads what follows the currency. Without a word for cents, it must end the clause.
func scanCents(s string) (cents decimal, size int) {
	size = skip(s, " ", 1)
	joined := scanRole(s[size:], joiner)
	size += joined + skip(s[size+joined:], " ", 1)
	cents, read := scanNumber(s[size:])
	if read == 0 || cents.whole > 99 || cents.fraction != "" {
		return decimal{}, 0
	}
	size += read
	gap := spacing(s[size:])
	if read := scanRole(s[size+gap:], centsWord); read > 0 {
		return cents, size + gap + read
	}
	endsClause := size == len(s) || oneOf(".,;!?)\n")(s[size])
	if next := s[size+gap:][:span(s[size+gap:], isLetter)]; joined == 0 && (isFunctionWord(next) || hasRole(next, moneyWord)) {
		endsClause = true // "twelve pounds fifty to spend"
	}
	if isSpoken := joined == 0 && isLetter(s[size-1]); cents.whole < 10 || !endsClause && !isSpoken && s[0] == ' ' {
		return decimal{}, 0
	}
	return cents, size
}

// guessAmount reads a figure without a currency: "18.40", "1,250", and the 150 of "a refund of 150" and "150 credit".
func guessAmount(at cursor) (Detail, int) {
	if n, end, size := scanRangeStart(at, scanAmount); size > 0 {
		upper, _ := end.value.(amount)
		return newAmount(n, upper.currencies), size
	}
	s := at.rest()
	number, size := scanNumber(s)
	endsCode := oneOf("-/#_")(at.before()) && isAlnum(byteAt(at.plain, at.at-2))
	if size == 0 || at.continuesFigure() || endsCode || number.whole == 0 && isLetter(s[0]) {
		return Detail{}, 0
	}
	next, afterNext := byteAt(s, size), byteAt(s, size+1)
	if isAlnum(next) || oneOf(".,:/-")(next) && isDigit(afterNext) {
		return Detail{}, 0
	}
	hasCents := size > 3 && oneOf(".,")(s[size-3]) && isDigit(s[0])
	if cents, read := scanSpokenCents(s[size:]); isLetter(s[0]) && read > 0 && at.countsNothing(size+read) {
		number.fraction, size, hasCents = cents.shifted(-2).fraction, size+read, true
	}
	_, later := at.wordsAround(size)
	isCount := next == ' ' && isLetter(afterNext) // "1,250 words"
	grouped := number.whole >= 1000 && strings.ContainsAny(s[:size], ".,'")
	isScaled := number.whole >= 1000 && strings.Contains(s[:size], " ") // "three grand"
	isCell := number.whole >= 10 && oneOf(",;|")(at.before()) && (next == 0 || oneOf(",;|\n")(next)) ||
		number.whole >= 10 && strings.HasSuffix(at.plain[:at.at], "| ") && strings.HasPrefix(s[size:], " |")
	switch {
	case isCount && number.whole >= 20 && anyHasRole(later[:min(len(later), 2)], pointsWord):
		return newAmount(number, "points"), size
	case hasCents, !isCount && grouped, isScaled && at.countsNothing(size), isCell,
		(number.whole >= 10 || number.whole > 1 && hasRole(at.wordBefore(), moneyWord)) && at.speaksOfMoney(size):
		return newAmount(number), size
	case at.standsAlone(number, size):
		return newAmount(number).Loosely(), size
	}
	return Detail{}, 0
}

// scanSpokenCents reads on from the first number of "forty-nine ninety-nine" or "treinta y cinco con cincuenta".
func scanSpokenCents(s string) (cents decimal, size int) {
	size = spacing(s)
	size += scanRole(s[size:], joiner)
	size += spacing(s[size:])
	n, read := scanNumberWords(s[size:])
	if n < 10 || n > 99 {
		return decimal{}, 0
	}
	return decimal{whole: n}, size + read
}

// standsAlone reports whether the number of that size neither counts nor names anything: "it is 250", but not "room 250".
func (c cursor) standsAlone(n decimal, size int) bool {
	last := c.lastWord()
	last = last[strings.IndexByte(last, '\'')+1:]
	isLabel := isDigit(c.plain[c.at]) && c.at > 0 && (c.before() != ' ' || last != "" && !isFunctionWord(last))
	// "Thanks a million" has no amount, and a field of one number is left to [Figure].
	isScale := span(c.rest(), isLetter) == size && n.whole%100 == 0 && size < 8
	isYear := isYear(head(c.rest(), size)) || hasRole(last, yearCue)
	return n.whole > 12 && c.countsNothing(size) && !isLabel && !isScale && !isYear && size < len(c.plain)
}

// wordsAround gives the nearest words of the sentence before and after the next size bytes.
func (c cursor) wordsAround(size int) (earlier, later []string) {
	const reach, stops = 48, ".!?;\n"
	before, after := c.plain[max(c.at-reach, 0):c.at], head(c.plain[c.at+size:], reach/2)
	return segments(before[strings.LastIndexAny(before, stops)+1:]), segments(after[:strings.IndexAny(after+".", stops+",:")])
}

// speaksOfMoney reports whether the number of that size counts nothing, and has a word such as "refund" near it.
func (c cursor) speaksOfMoney(size int) bool {
	earlier, later := c.wordsAround(size)
	if c.before() == '#' || isYear(head(c.rest(), size)) || !anyHasRole(slices.Concat(earlier, later), moneyWord) {
		return false
	}
	isNeutral := func(word string) bool { return namesNothing(word) || hasRole(word, moneyWord) || word == "customer" }
	if len(later) > 0 && c.plain[c.at+size] == ' ' && isAlnum(c.plain[c.at+size+1]) {
		if hasRole(later[0], moneyWord) || isLetter(c.plain[c.at]) && anyHasRole(later[:min(len(later), 2)], moneyWord) {
			return !hasRole(c.wordBefore(), referenceCue)
		}
		if !isNeutral(later[0]) || later[0] == "of" { // "12 mugs", "12 of the mugs"
			return false
		}
	}
	return len(earlier) == 0 || isNeutral(earlier[len(earlier)-1]) // but not "room 40"
}

func amountFigure(key []string, n decimal) (values []Detail, sure bool) {
	if slices.Contains(key, "micros") {
		return []Detail{newAmount(n.shifted(-6))}, true
	}
	if anyHasRole(key, centsWord) {
		return []Detail{newAmount(n.shifted(-2))}, true
	}
	currencies := lists.FlatMap(key, words().currencies.get)
	values = []Detail{newAmount(n, currencies...)}
	if len(n.fraction) > 2 { // a reply rounds it to cents
		thousandths := wholeNumber(strconv.FormatInt(n.whole, 10) + n.fraction[:3])
		values = append(values, newAmount(decimal{whole: (thousandths + 5) / 10}.shifted(-2), currencies...))
	}
	// A result that is one number, such as a calculator's, has no key.
	return values, len(key) == 0 || currencies != nil || n.fraction != "" || anyHasRole(key, moneyWord)
}

// Loosely gives an amount as a number that need not be money. With it, an [Index] finds the 45 of "it was 45" for $45.
func (d Detail) Loosely() Detail {
	if v, ok := d.value.(amount); ok {
		v.loose = true
		d.value = v
	}
	return d
}

// IsBare reports whether a detail is a number or a fraction of which nothing says that it is money: "250", "a third".
func (d Detail) IsBare() bool {
	v, _ := d.value.(amount)
	_, fraction := words().fractions.scan(plainText(d.Text))
	return v.loose || d.Kind == Percent && fraction > 0
}

// AsCents reads the whole amounts of 100 or more as cents, in which many programs count.
func AsCents(values []Detail) (amounts []Detail) {
	for _, d := range values {
		if v, ok := d.value.(amount); ok && v.fraction == "" && v.whole >= 100 {
			amounts = append(amounts, newAmount(v.shifted(-2)))
		}
	}
	return amounts
}

const percentSign = markup + "(?:%|per[ -]?cent|pct|prozent|pour ?cent)"

type percent struct{ decimal }

func newPercent(n decimal) Detail {
	return Detail{Kind: Percent, Text: n.plain() + "%", Number: n.whole, value: percent{decimal: n}}
}

func drawPercent(r *rand.Rand, s Spec) Detail {
	n := decimal{whole: s.number(r)}
	text := strings.Replace(s.locale().Percent, "#", n.plain(), 1)
	return Detail{Kind: Percent, Text: text, Number: n.whole, value: percent{n}}
}

func (p percent) required() string {
	words := p.words()
	if words != "" {
		words += percentSign
	}
	return figuresOrWords(p.whole, startOfFigure, p.pattern()+percentSign, words)
}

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
	if points := scanRole(s[size:], basisPoints); points > 0 {
		return newPercent(number.shifted(-2)), size + points
	}
	sign := scanRole(s[size:], percentWord)
	if sign == 0 {
		return Detail{}, 0
	}
	return newPercent(number), size + sign
}

// guessPercent reads "half price", "a tenth of the fee", "zehnprozentig" and the start of a range.
func guessPercent(at cursor) (Detail, int) {
	if fraction, size := words().fractions.scan(at.rest()); size > 0 {
		if next := at.nextWord(size); next == "" || isFunctionWord(next) && next != "to" || hasRole(next, moneyWord) {
			return newPercent(decimal{fraction: fraction}.shifted(2)), size
		}
	}
	if n, _, size := splitCompound(at.rest(), func(rest string) bool { return hasRole(rest, percentWord) }); size > 0 {
		return newPercent(decimal{whole: n}), size
	}
	n, _, size := scanRangeStart(at, scanPercent)
	return newPercent(n), size
}

func percentFigure(key []string, n decimal) (values []Detail, sure bool) {
	if anyHasRole(key, basisPoints) {
		return []Detail{newPercent(n.shifted(-2))}, true
	}
	sure = anyHasRole(key, percentWord)
	if n.whole > 100 && !sure {
		return nil, false
	}
	values = []Detail{newPercent(n)}
	if n.whole == 0 { // "tax_rate": 0.2
		return append(values, newPercent(n.shifted(2))), sure || anyHasRole(key, rateWord)
	}
	return values, sure
}
