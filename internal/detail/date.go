package detail

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"example.com/hearsay/internal/lang"
)

const secondsPerDay = 24 * 60 * 60

type date struct {
	year, month, day int // year is 0 if a found date gave none, and month is 0 in "the 14th"
	// locale settles the order of 03/04. It is "" for a found date, which matches both.
	locale string
	// ambiguous marks a date found as 03/04/2027, which stands for both of its readings.
	ambiguous bool
}

var (
	startOfNamedDate = notAfter("W", "9.", "9:")
	// This keeps "first of May" from matching in "twenty-first of May".
	startOfEarlyDate   = notAfter("W", "9.", "9:", "ty-", "nty ", "rty ")
	startOfNumericDate = notAfter("9", "9/", "9.")
	endOfNumericDate   = notBefore("9", "/9")
)

const (
	// endOfNamedDate keeps out a year, since the right one would have been matched already,
	// and the minutes of a time whose hour was taken for the day.
	endOfNamedDate = `(?:[^a-z0-9 :,.*/-]|:[^0-9]|[ ,.*/-]+(?:$|[^ ,.*/2-]|2[^0]|20[0-9]?[^0-9]))`
	// rangeLink joins the ends of a range: "14-16 March", "March 14 to 16".
	rangeLink = ` ?(?:-|to|and|or|through) ?(?:the )?`
)

func dateOf(t time.Time) date { return date{year: t.Year(), month: int(t.Month()), day: t.Day()} }

func drawDate(r *rand.Rand, s Spec) Detail {
	days := s.number(r)
	d := dateOf(time.Unix(days*secondsPerDay, 0).UTC())
	d.locale = cmp.Or(s.Locale, "en-US")
	locale := s.locale()
	day := strconv.Itoa(d.day)
	if d.day == 1 {
		day = cmp.Or(locale.FirstDay, day)
	}
	parts := strings.NewReplacer("{day}", day, "{month}", locale.Months[d.month-1], "{year}", strconv.Itoa(d.year))
	return Detail{Kind: Date, Text: parts.Replace(locale.Date), Number: days, value: d}
}

// monthFirst reports whether the date's locale reads 03/04 as a day in March.
func (d date) monthFirst() bool {
	locale := lang.LocaleNamed(d.locale)
	return locale != nil && strings.HasPrefix(locale.Date, "{month}")
}

func (d date) swapped() date { return date{year: d.year, month: d.day, day: d.month, locale: d.locale} }

func (d date) ordinal() string { return english().Ordinals[int64(d.day)][0] }

func (d date) suffix() string { return d.ordinal()[len(d.ordinal())-2:] }

func ordinalFigure(n int64) string { return strconv.FormatInt(n, 10) + date{day: int(n)}.suffix() }

// padded matches a day or a month, with or without a leading zero.
func padded(n int) string {
	if n < 10 {
		return "0?" + strconv.Itoa(n)
	}
	return strconv.Itoa(n)
}

// years gives patterns for the year in full, and in full or by its last two digits.
func (d date) years() (full, short string) {
	if d.year < 1000 {
		return "[0-9]{4}", "(?:[0-9]{2}){1,2}"
	}
	full = strconv.Itoa(d.year)
	return full, "(?:" + full[:2] + ")?" + full[2:]
}

// earlierDay matches the days that could start a range which ends on d, or is "".
func (d date) earlierDay() string {
	var days []string
	if tens := d.day / 10; tens > 0 {
		days = append(days, fmt.Sprintf("[0-%d]?[0-9]", tens-1))
	}
	if units := d.day % 10; units > 0 && d.day > 1 {
		days = append(days, fmt.Sprintf("%s[0-%d]", strings.Replace(strconv.Itoa(d.day/10), "0", "0?", 1), units-1))
	}
	if days == nil {
		return ""
	}
	return anyOf(days...)
}

// named matches the day and the month's name, without a year. A full stop and a space may follow
// only a shortened month, or the number of a list's item would be read as the day: "in May. 2. Next".
func (d date) named(ranges bool) string {
	name := english().Months[d.month-1][0]
	short := strings.Replace(name[:3], "sep", "sept?", 1)
	month, monthFirst := short, short
	if len(name) > 3 {
		month, monthFirst = anyOf(name, short), anyOf(name, short+`\.?`)
	} else if !ranges { // "May. 2" needs its year, or to be all that there is
		monthFirst += `\.?`
	}
	day := anyOf(padded(d.day)+"(?:"+d.suffix()+")?", strings.Replace(d.ordinal(), "-", "[ -]", 1))
	var from, to string
	if ranges {
		to = "(?:" + rangeLink + "[0-9]{1,2}[a-z]{0,2})?"
		if earlier := d.earlierDay(); earlier != "" {
			from = "(?:" + earlier + "[a-z]{0,2}" + rangeLink + ")?"
		}
	}
	const between = `(?:\.|[ *_/-]*)`
	var local string
	if code := lang.Of(d.locale); code != "" && code != lang.Default { // "1. März", "1er mars"
		local = padded(d.day) + `(?:\.|er)?[ *]*` + anyOf(languages.In(code).Months[d.month-1]...)
	}
	return anyOf(day+to+between+"(?:of )?"+month, monthFirst+between+"(?:the )?"+from+day, local)
}

func (d date) namedYear() string {
	year, _ := d.years()
	return "(?:[ ,.*/-]+" + year + ")"
}

func (d date) numeric() string {
	day := padded(d.day)
	month := padded(d.month)
	year, shortYear := d.years()
	forms := []string{year + `\\?[/.-]` + month + `\\?[/.-]` + day}
	add := func(first, second string) {
		forms = append(forms, first+"[/.-]"+second+"[/.-]"+shortYear)
		if first != "24" || d.month != 7 { // 24/7 is no date
			forms = append(forms, first+"/"+second)
		}
	}
	if d.monthFirst() || d.locale == "" || d.day > 12 {
		add(month, day)
	}
	if !d.monthFirst() || d.day > 12 {
		add(day, month)
	}
	return strings.Join(forms, "|")
}

func (d date) required() string {
	start := lo.Ternary(d.day < 10, startOfEarlyDate, startOfNamedDate)
	named := d.named(true)
	if d.ambiguous {
		named = anyOf(named, d.swapped().named(true))
	}
	// After its own year, anything but a digit may follow a date.
	withYear := "(" + d.named(false) + d.namedYear() + ")[^0-9]"
	maybeYear := "(" + named + d.namedYear() + "?)" + endOfNamedDate
	numeric := startOfNumericDate + "(" + d.numeric() + ")" + endOfNumericDate
	return start + anyOf(maybeYear, withYear) + "|" + numeric
}

func (d date) argument() string {
	const weekday = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* )?"
	const clock = "(?:[t ][0-9]{2}:[0-9:.z+-]+)?"
	return weekday + "(?:the )?(" + d.named(false) + d.namedYear() + "?|" + d.numeric() + ")" + clock
}

func (d date) spellings(string) (said, missed []string) {
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	numeric := []string{"02/01/2006", "2/1/06", "2.1.2006"}
	if d.monthFirst() {
		numeric = []string{"01/02/2006", "1/2/06", "1-2-2006"}
	}
	anywhere := []string{"2006-01-02", "2006-01-02T15:04:05Z", "Monday, January 2", "2 Jan 2006", "Jan. 2, 2006"}
	for _, layout := range append(numeric, anywhere...) {
		said = append(said, t.Format(layout))
		missed = append(missed, t.AddDate(0, 0, 1).Format(layout))
	}
	month := t.Month().String()
	day := strconv.Itoa(d.day)
	said = append(said, month+" "+day+d.suffix(), "the "+d.ordinal()+" of "+month,
		day+"\u201331 "+month, month+" 1\u2013"+day)
	wrongYear := strconv.Itoa(2000 + (d.year+1)%100)
	return said, append(missed, day+" "+month+" "+wrongYear, month+" "+day+d.suffix()+", "+wrongYear,
		"4"+day+" "+month, t.Format("January 2006"))
}

func (d date) json() string { return fmt.Sprintf(`"%04d-%02d-%02d"`, d.year, d.month, d.day) }

// passesFor ignores the year, which is often left out, and reads 03/04 both ways.
func (d date) passesFor(other Detail) bool {
	b, ok := other.value.(date)
	return ok && (d.sameDay(b) || d.sameDay(b.swapped()))
}

func (d date) sameDay(b date) bool { return d.month == b.month && d.day == b.day }

// same tells 03/04 from 04/03, since one writer keeps to one order.
func (d date) same(other value) bool {
	b, ok := other.(date)
	if !ok || d.year != b.year && d.year != 0 && b.year != 0 {
		return false
	}
	if d.month == 0 {
		return d.day == b.day || b.ambiguous && d.day == b.month
	}
	return d.sameDay(b) || d.ambiguous != b.ambiguous && d.sameDay(b.swapped())
}

func (d date) keys() []string {
	if d.ambiguous {
		return []string{"day " + strconv.Itoa(d.day), "day " + strconv.Itoa(d.month)}
	}
	return []string{"day " + strconv.Itoa(d.day)}
}

// found gives the date with the size of its text, or 0 if the calendar has no such day.
func (d date) found(size int) (Detail, int) {
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	if size == 0 || int(t.Month()) != d.month || t.Day() != d.day {
		return Detail{}, 0
	}
	return Detail{Kind: Date, Number: t.Unix() / secondsPerDay, value: d}, size
}

func scanDate(at cursor) (Detail, int) {
	for _, scan := range []func(cursor) (date, int){scanNumericDate, scanDayFirst, scanMonthFirst} {
		d, size := scan(at)
		if found, size := d.found(size); size > 0 {
			return found, size
		}
	}
	return Detail{}, 0
}

var numericDate = lazy(`^(\d{1,4})([/-]|\. ?)(\d\d?|[ivx]{1,4})([/-]|\. ?)(\d{1,4})(?:t\d[\d:.]+z?)?\b`)

var romanMonths = strings.Fields("i ii iii iv v vi vii viii ix x xi xii")

func scanNumericDate(at cursor) (date, int) {
	s := head(at.rest(), 40)
	digits := span(s, isDigit)
	if digits == 0 || !oneOf("/.-")(byteAt(s, digits)) || at.continuesFigure() {
		return date{}, 0
	}
	groups := numericDate().FindStringSubmatch(s)
	if groups == nil || groups[2] != groups[4] {
		return date{}, 0
	}
	size := len(groups[0])
	mark := groups[2][0]
	first, second, third := groups[1], groups[3], groups[5]
	number := func(figure string) int { return int(wholeNumber(figure)) }
	// What goes on, as 06.12.34.56.78 does, is a phone number.
	goesOn := byteAt(s, size) == mark && isDigit(byteAt(s, size+1))
	switch month := 1 + slices.Index(romanMonths, second); {
	case month > 0 && isYear(third):
		return date{year: number(third), month: month, day: number(first)}, size
	case isYear(first) && len(third) <= 2:
		return date{year: number(first), month: number(second), day: number(third)}, size
	case len(first) > 2 || goesOn && len(third) < 4:
		return date{}, 0
	case isYear(third):
		return eitherOrder(number(third), number(first), number(second)), size
	case len(third) == 2 && (mark == '/' || groups[2] == "." && (len(second) == 2 || third >= "24")): // 1.2.10 is a version
		return eitherOrder(2000+number(third), number(first), number(second)), size
	}
	return date{}, 0
}

func isYear(figure string) bool {
	return len(figure) == 4 && (strings.HasPrefix(figure, "19") || strings.HasPrefix(figure, "20"))
}

// eitherOrder reads a day and a month whose order is not known.
func eitherOrder(year, first, second int) date {
	if first > 12 {
		return date{year: year, month: second, day: first}
	}
	return date{year: year, month: first, day: second, ambiguous: second <= 12}
}

// scanDay reads "3", "3rd", "third" and "drei". It is marked if it cannot be a count.
func scanDay(s string) (day int, marked bool, size int) {
	size = span(head(s, 3), isDigit)
	if size == 0 {
		if day, size = scanDayWord(s); size > 0 {
			return day, true, size
		}
		n, size := scanNumberWords(s)
		return int(min(n, 99)), false, size
	}
	if size > 2 {
		return 0, false, 0
	}
	ending := scanRole(s[size:], dayEnding)
	if byteAt(s, size) == '.' && scanRole(s[size+1:], dayEnding) > 0 { // "1.º"
		ending = 1 + scanRole(s[size+1:], dayEnding)
	}
	return int(wholeNumber(s[:size])), ending > 0, size + ending
}

// scanDayWord reads an ordinal that a table lists, or one made with an ending: "achtzehnten".
func scanDayWord(s string) (day, size int) {
	if n, size := words().ordinals.scan(s); size > 0 {
		return int(n), size
	}
	n, _, size := splitCompound(s, func(rest string) bool { return hasRole(rest, ordinalEnding) })
	return int(min(n, 99)), size
}

// scanDateGap reads what parts a day from its month, or a month from its year: ". ", "-", " of ".
func scanDateGap(s string) (linked bool, size int) {
	size = skip(s, " ./-", 2)
	link := scanRole(s[size:], dateLink)
	if link > 0 && byteAt(s, size+link) == ' ' {
		return true, size + link + 1
	}
	return false, size
}

// withYear reads on from the month or day that ends at s[size].
func (d date) withYear(s string, size int) (date, int) {
	at := size + skip(s[size:], ".,", 2)
	_, gap := scanDateGap(s[at:])
	at += gap
	if figure := s[at : at+span(head(s[at:], 5), isAlnum)]; isYear(figure) && allDigits(figure) {
		d.year = int(wholeNumber(figure))
		return d, at + len(figure)
	}
	return d, size
}

// isDoubtful reports whether the name of a month is more likely an ordinary word: "Step 2 may take a moment".
func isDoubtful(cased string) bool { return !isCapital(cased[0]) && hasRole(cased, doubtfulMonth) }

func scanDayFirst(at cursor) (date, int) {
	s := at.rest()
	day, marked, size := scanDay(s)
	if size == 0 || at.continuesFigure() {
		return date{}, 0
	}
	linked, gap := scanDateGap(s[size:])
	start := size + gap
	month, read := words().months.scan(s[start:])
	if read == 0 {
		return date{}, 0
	}
	d, size := date{month: month, day: day}.withYear(s, start+read)
	// "03NOV26" and "3-Nov-26" have a short year.
	separator := s[start-gap : start]
	year := strings.TrimPrefix(s[size:], separator)
	isTwoDigits := span(head(year, 3), isAlnum) == 2 && allDigits(year[:2])
	if d.year == 0 && s[start-1] != ' ' && isTwoDigits {
		d.year = 2000 + int(wholeNumber(year[:2]))
		size = len(s) - len(year) + 2
	}
	inSentence := (!marked || isLetter(s[0])) && !linked && d.year == 0 && byteAt(s, size) == ' '
	monthName := at.written(start + read)[start:]
	if inSentence && isDoubtful(monthName) || isAlnum(byteAt(s, size)) {
		return date{}, 0
	}
	return d, size
}

func scanMonthFirst(at cursor) (date, int) {
	s := at.rest()
	month, name := words().months.scan(s)
	if name == 0 {
		return date{}, 0
	}
	_, gap := scanDateGap(s[name:])
	day, marked, read := scanDay(s[name+gap:])
	size := name + gap + read
	next := byteAt(s, size)
	// Only a shortened month may have a full stop: "Mar. 14", but "in May. 2 are left".
	endsSentence := strings.HasPrefix(s[name:], ". ") && (name > 4 || s[:name] == "may")
	isFigure := oneOf(":.,")(next) && isDigit(byteAt(s, size+1)) && span(s[size+1:], isDigit) < 4
	goesOn := isAlnum(next) || next == '%' || isFigure
	if gap == 0 || read == 0 || endsSentence || goesOn {
		return date{}, 0
	}
	d, size := date{month: month, day: day}.withYear(s, size)
	isVerb := isLetter(s[name+gap]) && at.hasCapitals // "The bands march first."
	if isDoubtful(at.written(name)) && d.year == 0 && (isVerb || !marked && next == ' ') {
		return date{}, 0
	}
	return d, size
}

// guessDate reads "24/12", "the 14th", "20270314", and the end of a range that has no month beside it.
func guessDate(at cursor) (Detail, int) {
	if d, size := scanMonthFirst(at); size > 0 { // "March 14-16"
		link := scanRangeLink(at.rest()[size:])
		day, _, read := scanDay(at.rest()[size+link:])
		if link == 0 || read == 0 || day <= d.day {
			return Detail{}, 0
		}
		d.day = day
		return d.found(size + link + read)
	}
	s := at.rest()
	if size := scanRole(s, lastDay); size > 0 {
		_, gap := scanDateGap(s[size:])
		if month, read := words().months.scan(s[size+gap:]); read > 0 {
			return date{month: month, day: date{month: month + 1}.time().Day()}.found(size + gap + read)
		}
	}
	if t, err := time.Parse("20060102", s[:span(head(s, 9), isDigit)]); err == nil && t.Year()/100 == 20 {
		return dateOf(t).found(8)
	}
	day, marked, size := scanDay(s)
	if size == 0 || at.continuesFigure() || oneOf("/-")(at.before()) {
		return Detail{}, 0
	}
	if link := scanRangeLink(s[size:]); link > 0 { // "14-16 March"
		d, read := scanDayFirst(cursor{Document: at.Document, at: at.at + size + link, end: at.end})
		if read > 0 && day < d.day {
			d.day = day
			return d.found(size)
		}
	}
	if d, read := guessShortDate(at, day, size); read > 0 {
		return d, read
	}
	if !hasRole(at.lastWord(), dayCue) {
		return Detail{}, 0
	}
	return guessDayAfterCue(at, day, marked, size)
}

// guessDayAfterCue reads on from the day of "the 14th", "el 3 del 6" and "am dritten Sechsten".
func guessDayAfterCue(at cursor, day int, marked bool, size int) (Detail, int) {
	s, isEnglish := at.rest(), at.lastWord() == "the"
	linked, gap := scanDateGap(s[size:])
	if month, isOrdinal, read := scanDay(s[size+gap:]); !isEnglish && read > 0 && (linked || isOrdinal) {
		return date{month: month, day: day}.found(size + gap + read)
	}
	// "The 14" is no day, "the second" is mostly a thing, and "el 2" a key to press.
	isDay := marked && (isDigit(s[0]) || day > 3) || !isEnglish && (day > 9 || byteAt(s, size) == '.')
	goesOn := isAlnum(byteAt(s, size)) || byteAt(s, size) != ' ' && isDigit(byteAt(s, size+1)) ||
		!at.countsNothing(size) && at.nextWord(size) != "of"
	if _, whole := scanDayFirst(at); whole > 0 || !isDay || goesOn || day < 1 || day > 31 {
		return Detail{}, 0
	}
	return Detail{Kind: Date, value: date{day: day}}, size
}

// guessShortDate reads on from the first number of "24/12" or "24.12.", but not of "24/7".
// "1/2" and "10/10" need a word such as "by".
func guessShortDate(at cursor, first, size int) (Detail, int) {
	s := at.rest()
	mark := byteAt(s, size)
	if !isDigit(s[0]) || mark != '/' && mark != '.' {
		return Detail{}, 0
	}
	end := size + 1 + span(s[size+1:], isDigit)
	second := int(wholeNumber(s[size+1 : end]))
	goesOn := isAlnum(byteAt(s, end)) || byteAt(s, end) == mark && isDigit(byteAt(s, end+1))
	switch {
	case (end < 4 || s[:end] == "10/10") && !hasRole(at.lastWord(), dateCue) || end > 5 || goesOn || s[:end] == "24/7":
		return Detail{}, 0
	case mark == '/':
		return eitherOrder(0, first, second).found(end)
	case byteAt(s, end) == '.':
		return date{month: second, day: first}.found(end)
	}
	return Detail{}, 0
}

func scanRangeLink(s string) int {
	size := skip(s, ". ", 2)
	link := max(scanRole(s[size:], rangeWord), skip(s[size:], "-", 1))
	if link == 0 {
		return 0
	}
	_, gap := scanDateGap(s[size+link:])
	return size + link + gap
}

// dateFigure reads seconds or milliseconds since 1970.
func dateFigure(_ []string, n decimal) (values []Detail, sure bool) {
	if sure = n.whole > 1e12; sure {
		n = n.shifted(-3)
	}
	if n.whole < 1.5e9 || n.whole > 2.5e9 {
		return nil, false
	}
	d, _ := dateOf(time.Unix(n.whole, 0).UTC()).found(1)
	return []Detail{d}, sure
}
