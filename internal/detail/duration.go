package detail

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

type duration struct {
	count int64
	unit  string
}

func (d duration) detail() Detail {
	return Detail{Kind: Duration, Text: d.String(), Number: d.count, value: d}
}

func drawDuration(r *rand.Rand, s Spec) Detail {
	d := duration{count: s.number(r), unit: cmp.Or(s.Unit, "day")}
	names := s.locale().Units[d.unit]
	name := lo.Ternary(d.count == 1, names[0], names[1])
	return Detail{Kind: Duration, Text: strconv.FormatInt(d.count, 10) + " " + name, Number: d.count, value: d}
}

// unitPattern lets a word such as "business" stand before the unit.
func (d duration) unitPattern() string {
	patterns := english().Patterns
	return markup + "(?:" + anyOf(patterns.Qualifiers...) + markup + ")?" + patterns.Units[d.unit]
}

func (d duration) String() string {
	if d.count == 1 {
		return "1 " + d.unit
	}
	return strconv.FormatInt(d.count, 10) + " " + d.unit + "s"
}

// converted gives the same length in another unit, where that is exact. A month is no number of days.
func (d duration) converted() (duration, bool) {
	other := unitSizes[d.unit].convertsTo
	length, size := d.smallest().count, unitSizes[other].count
	return duration{count: length / size, unit: other}, other != d.unit && length%size == 0
}

func (d duration) forms() (figures, words string) {
	unit := d.unitPattern()
	// The bracket closes a figure that repeats its word: "thirty (30) days".
	figures = decimal{whole: d.count}.thousands(",?") + `\)?` + unit
	words = wordsPattern(d.count)
	switch {
	case d.count == 1:
		words = "(?:one|an?)" + unit
	case words != "":
		words += unit
	}
	if d == (duration{count: 2, unit: "week"}) {
		words += "|fortnight"
	}
	return figures, words
}

func (d duration) required() string {
	figures, words := d.forms()
	smallest := d.count
	if other, exact := d.converted(); exact {
		otherFigures, otherWords := other.forms()
		figures += "|" + otherFigures
		words = anyOf(words, otherWords)
		smallest = min(d.count, other.count)
	}
	if words == anyOf() { // neither length can be put in words
		words = ""
	}
	return figuresOrWords(smallest, startOfFigure, figures, words) + "[^a-z]"
}

func (d duration) argument() string {
	count := func(d duration) string { return anyOf(decimal{whole: d.count}.pattern(), wordsPattern(d.count)) }
	pattern := count(d) + "(?:" + d.unitPattern() + ")?"
	if other, exact := d.converted(); exact {
		pattern += "|" + count(other) + markup + english().Patterns.Units[other.unit]
	}
	return "(" + pattern + ")"
}

func (d duration) spellings(text string) (said, missed []string) {
	n := strconv.FormatInt(d.count, 10)
	said = []string{"a " + n + "-" + d.unit + " window", n + "\u2011" + d.unit, "**" + n + "** extra " + d.unit + "s"}
	if words := inWords(d.count); words != "" {
		said = append(said, words+" "+d.unit+"s", words+" ("+n+") "+d.unit+"s")
	}
	if other, exact := d.converted(); exact {
		said = append(said, other.String())
	}
	return said, []string{"1" + text, "0." + text, n + "1 " + d.unit + "s", n + " hours", "$" + n}
}

func (d duration) json() string { return strconv.FormatInt(d.count, 10) }

func (d duration) passesFor(other Detail) bool {
	converted, exact := d.converted()
	return other.value == value(d) || exact && other.value == value(converted)
}

// unitSizes gives each unit in the smallest one that measures it exactly, and the unit to which people convert it.
var unitSizes = map[string]struct {
	count            int64
	unit, convertsTo string
}{
	"minute": {1, "minute", "hour"},
	"hour":   {60, "minute", "minute"},
	"day":    {minutesInDay, "minute", "week"},
	"week":   {7 * minutesInDay, "minute", "day"},
	"night":  {1, "night", "night"},
	"month":  {1, "month", "year"},
	"year":   {12, "month", "month"},
}

func (d duration) smallest() duration {
	size := unitSizes[d.unit]
	return duration{count: d.count * size.count, unit: size.unit}
}

func (d duration) same(other value) bool {
	b, ok := other.(duration)
	return ok && d.smallest() == b.smallest()
}

func (d duration) keys() []string { return []string{d.smallest().String()} }

// roughly gives days as months and months as days, as people convert them.
func (d duration) roughly() []Detail {
	switch days := d.days(); {
	case days == 365:
		return []Detail{duration{count: 1, unit: "year"}.detail()}
	case days == 0 || days%30 != 0 || days > 180:
		return nil
	case d.unit == "month":
		return []Detail{duration{count: days, unit: "day"}.detail()}
	}
	return []Detail{duration{count: d.days() / 30, unit: "month"}.detail()}
}

// newDuration gives a number with a fraction in a smaller unit, and is not ok if none measures it.
func newDuration(n decimal, unit string) (d duration, ok bool) {
	if n.fraction == "" {
		return duration{count: n.whole, unit: unit}, true
	}
	hundredths := duration{count: n.shifted(2).whole, unit: unit}.smallest()
	isExact := len(n.fraction) <= 2 && hundredths.count%100 == 0
	if hundredths.unit == "month" && !isExact { // a month and a half is 45 days
		return newDuration(decimal{whole: hundredths.count * 30}.shifted(-2), "day")
	}
	return duration{count: hundredths.count / 100, unit: hundredths.unit}, isExact
}

func scanDuration(at cursor) (Detail, int) {
	number, size := scanNumber(at.rest())
	if size == 0 || at.continuesFigure() {
		return Detail{}, 0
	}
	return scanDurationUnit(at.rest(), number, size)
}

// scanDurationUnit reads on from a number that ends at s[size].
func scanDurationUnit(s string, number decimal, size int) (Detail, int) {
	if byteAt(s, size) == ')' { // "thirty (30) days"
		size++
	}
	for range 2 {
		gap := spacing(s[size:])
		if read := scanRole(s[size+gap:], qualifier); read > 0 {
			size += gap + read
		}
	}
	size += spacing(s[size:])
	unit, read := words().units.scan(s[size:])
	size += read
	// "14h30" is a time of day, and "12h-b7" a code.
	goesOn := isDigit(byteAt(s, size)) || read == 1 && byteAt(s, size) == '-'
	if read == 0 || goesOn {
		return Detail{}, 0
	}
	if fraction, read := scanFractionAfter(s[size:]); read > 0 && number.fraction == "" { // "an hour and a half"
		number.fraction, size = fraction, size+read
	}
	d, ok := newDuration(number, unit)
	if !ok {
		return Detail{}, 0
	}
	return d.detail(), size
}

var (
	// These match "90d" and "P3M" of ISO 8601, and hours with minutes: "2h30", "1:30 h", "PT2H15M".
	shortDays    = lazy(`^(?:q?(\d{1,3})([djwyh]| j)|P(\d{1,3})([DWMY]))\b`)
	shortMinutes = lazy(`^(?:(\d\d?) ?h ?(\d\d)(?:m|min)?|(\d\d?):(\d\d) ?(?:h|std)|pt(?:(\d{1,3})h)?(?:(\d{1,3})m)?)\b`)
	unitLetters  = map[string]string{"h": "hour", " j": "day", "d": "day", "j": "day", "w": "week", "m": "month", "y": "year"}
)

// guessDuration reads those, "sechsmonatige", the start of a range, and "two years and six months".
func guessDuration(at cursor) (Detail, int) {
	s := at.rest()
	if isDigit(s[0]) || s[0] == 'p' || s[0] == 'q' {
		if g := shortDays().FindStringSubmatch(at.written(6)); g != nil {
			return duration{count: wholeNumber(g[1] + g[3]), unit: unitLetters[strings.ToLower(g[2]+g[4])]}.detail(), len(g[0])
		}
		if g := shortMinutes().FindStringSubmatch(head(s, 32)); g != nil && len(g[0]) > 2 {
			minutes := 60*wholeNumber(g[1]+g[3]+g[5]) + wholeNumber(g[2]+g[4]+g[6])
			return duration{count: minutes, unit: "minute"}.detail(), len(g[0])
		}
	}
	if n, rest, size := splitCompound(s, func(rest string) bool { return len(rest) > 3 && isUnit(rest) }); size > 0 {
		return duration{count: n, unit: words().units.get(rest)}.detail(), size
	}
	if n, end, size := scanRangeStart(at, scanDuration); size > 0 {
		upper, _ := end.value.(duration)
		return duration{count: n.whole, unit: upper.unit}.detail(), size
	}
	first, size := scanLooseDuration(at)
	if size == 0 {
		return Detail{}, 0
	}
	next := at
	next.at += size + skip(s[size:], ", ", 2)
	next.at += scanRole(next.rest(), joiner)
	next.at += skip(next.rest(), " ", 1)
	second, read := scanLooseDuration(next)
	if a, b := first.smallest(), second.smallest(); read > 0 && first.unit != second.unit && a.unit == b.unit {
		return duration{count: a.count + b.count, unit: a.unit}.detail(), next.at - at.at + read
	}
	if _, sure := scanDuration(at); sure == size && at.before() != '_' { // but a code hides it in WITHIN_28_DAYS
		return Detail{}, 0
	}
	return first.detail(), size
}

// scanLooseDuration also reads "a week", and any one word before a unit in the plural: "three banking days".
func scanLooseDuration(at cursor) (duration, int) {
	s := at.rest()
	number, size := scanNumber(s)
	if read := scanRole(s, article); size == 0 && read > 0 && byteAt(s, read) == ' ' && !at.followsQuantity() {
		number, size = decimal{whole: 1}, read
	}
	if unit, read := words().units.scan(s); size == 0 && read > 2 { // "mes y medio"
		if fraction, more := scanFractionAfter(s[read:]); more > 0 {
			d, _ := newDuration(decimal{whole: 1, fraction: fraction}, unit)
			return d, read + more
		}
	}
	if size == 0 || at.continuesFigure() {
		return duration{}, 0
	}
	found, read := scanDurationUnit(s, number, size)
	size += skip(s[size:], ")", 1)
	word := at.nextWord(size)
	isAdjective := len(word) > 2 && !isFunctionWord(word) && !strings.HasSuffix(word, "s")
	if read == 0 && number.whole > 1 && isAdjective {
		size += 1 + len(word)
		if size < len(s) && strings.HasSuffix(at.nextWord(size), "s") {
			found, read = scanDurationUnit(s, number, size)
		}
	}
	d, _ := found.value.(duration)
	return d, read
}

// followsQuantity is true at the "a" of "$5 a month" and "24 hours a day", which means "each".
func (c cursor) followsQuantity() bool {
	word := c.wordBefore()
	return isDigit(byteAt(word, 0)) || isUnit(word) || isCurrency(word)
}

func durationFigure(key []string, n decimal) (values []Detail, sure bool) {
	if slices.Contains(key, "ms") && n.whole < 1e12 {
		key, n = []string{"seconds"}, n.shifted(-3)
	}
	if anyHasRole(key, secondsWord) && n.whole%60 == 0 {
		return []Detail{duration{count: n.whole / 60, unit: "minute"}.detail()}, true
	}
	units := []string{"minute", "hour", "night", "day", "week", "month", "year"}
	for _, word := range key {
		if unit := words().units.get(word); unit != "" {
			// "price_per_night" and "year": 2027 are no lengths of time.
			isPrice := slices.Contains(key, "per") || hasRole(key[0], moneyWord) && !strings.HasSuffix(word, "s")
			sure = !isPrice && !hasRole(word, singularUnit)
			units = []string{unit}
		}
	}
	for _, unit := range units {
		if d, ok := newDuration(n, unit); ok {
			values = append(values, d.detail())
		}
	}
	return values, sure
}
