package detail

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const secondsPerDay = 24 * 60 * 60

type date struct {
	year, month, day int // year is 0 if a found date gave none
	// locale settles the order of 03/04. It is "" for a found date, which matches both.
	locale string
	// ambiguous marks a date found as 03/04/2027, which stands for both of its readings.
	ambiguous bool
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	ordinals = strings.Fields(`first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
		thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`)

	startOfNamedDate   = notAfter("W", "9.", "9:")
	startOfEarlyDate   = notAfter("W", "9.", "9:", "ty-", "nty ", "rty ") // "first of May" is in "twenty-first of May"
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

func newDate(days int64, locale string) Detail {
	t := time.Unix(days*secondsPerDay, 0).UTC()
	layout := "2 January 2006"
	if locale != britain && locale != australia {
		layout, locale = "January 2, 2006", unitedStates
	}
	return Detail{Date, t.Format(layout), days, date{year: t.Year(), month: int(t.Month()), day: t.Day(), locale: locale}}
}

func (d date) iso() string { return fmt.Sprintf("%04d-%02d-%02d", d.year, d.month, d.day) }

func (d date) swapped() date { return date{d.year, d.day, d.month, d.locale, false} }

func (d date) ordinal() string {
	switch {
	case d.day <= 20:
		return ordinals[d.day-1]
	case d.day == 30:
		return "thirtieth"
	}
	return tensWords[d.day/10-2] + "-" + ordinals[d.day%10-1]
}

func (d date) suffix() string {
	ordinal := d.ordinal()
	return ordinal[len(ordinal)-2:]
}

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

// named has no year. A full stop and a space may follow only a shortened month, or the
// number of a list's item would be read as the day: "in May. 2. Next".
func (d date) named(ranges bool) string {
	name := months[d.month-1]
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
	return anyOf(day+to+between+"(?:of )?"+month, monthFirst+between+"(?:the )?"+from+day)
}

func (d date) namedYear() string {
	year, _ := d.years()
	return "(?:[ ,.*/-]+" + year + ")"
}

func (d date) numeric() string {
	day, month := padded(d.day), padded(d.month)
	year, shortYear := d.years()
	forms := []string{year + `\\?[/.-]` + month + `\\?[/.-]` + day}
	add := func(first, second string) {
		forms = append(forms, first+"[/.-]"+second+"[/.-]"+shortYear)
		if first != "24" || d.month != 7 { // 24/7 is no date
			forms = append(forms, first+"/"+second)
		}
	}
	if d.locale == unitedStates || d.locale == "" || d.day > 12 {
		add(month, day)
	}
	if d.locale != unitedStates || d.day > 12 {
		add(day, month)
	}
	return strings.Join(forms, "|")
}

func (d date) required() string {
	start, named := startOfNamedDate, d.named(true)
	if d.day < 10 {
		start = startOfEarlyDate
	}
	if d.ambiguous {
		named = anyOf(named, d.swapped().named(true))
	}
	// After its own year, anything but a digit may follow a date.
	return start + anyOf("("+named+d.namedYear()+"?)"+endOfNamedDate, "("+d.named(false)+d.namedYear()+")[^0-9]") +
		"|" + startOfNumericDate + "(" + d.numeric() + ")" + endOfNumericDate
}

func (d date) forbidden() string { return d.required() }

func (d date) argument() string {
	return "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* )?(?:the )?(" + d.named(false) + d.namedYear() + "?|" + d.numeric() + ")(?:[t ][0-9]{2}:[0-9:.z+-]+)?"
}

func (d date) mayBeIn(p *Passage) bool {
	has := func(s string) bool { return strings.Contains(p.skeleton, s) }
	return d.ambiguous || (has(strconv.Itoa(d.day)) || has(skeleton(d.ordinal()))) &&
		(has(strconv.Itoa(d.month)) || has(months[d.month-1][:3]))
}

func (d date) spellings(string) (said, missed []string) {
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	numeric := []string{"02/01/2006", "2/1/06", "2.1.2006"}
	if d.locale == unitedStates {
		numeric = []string{"01/02/2006", "1/2/06", "1-2-2006"}
	}
	for _, layout := range append(numeric, "2006-01-02", "2006-01-02T15:04:05Z", "Monday, January 2", "2 Jan 2006", "Jan. 2, 2006") {
		said = append(said, t.Format(layout))
		missed = append(missed, t.AddDate(0, 0, 1).Format(layout))
	}
	month, day := t.Month().String(), strconv.Itoa(d.day)
	said = append(said, month+" "+day+d.suffix(), "the "+d.ordinal()+" of "+month, day+"\u201331 "+month, month+" 1\u2013"+day)
	wrongYear := strconv.Itoa(2000 + (d.year+1)%100)
	return said, append(missed, day+" "+month+" "+wrongYear, month+" "+day+d.suffix()+", "+wrongYear, "4"+day+" "+month, t.Format("January 2006"))
}

const (
	monthName = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	dayFigure = `([0-9]{1,2})(?:st|nd|rd|th)?`
	maybeYear = `(?:\.?,?[ -]((?:19|20)[0-9]{2}))?\b`
)

// Each form lists the groups that hold its year, month and day.
var dateForms = []struct {
	re               *regexp.Regexp
	year, month, day int
}{
	{regexp.MustCompile(`^((?:19|20)[0-9]{2})[/.-]([0-9]{1,2})[/.-]([0-9]{1,2})(?:t[0-9][0-9:]+z?)?\b`), 1, 2, 3},
	{regexp.MustCompile(`^([0-9]{1,2})[/.-]([0-9]{1,2})[/.-]((?:19|20)[0-9]{2})\b`), 3, 1, 2},
	{regexp.MustCompile(`^([0-9]{1,2})/([0-9]{1,2})/([0-9]{2})\b`), 3, 1, 2},
	{regexp.MustCompile(`^` + dayFigure + `[ -](?:of )?` + monthName + maybeYear), 3, 2, 1},
	{regexp.MustCompile(`^` + monthName + `\.? ` + dayFigure + maybeYear), 3, 1, 2},
}

func monthNumber(s string) int {
	return 1 + slices.IndexFunc(months, func(name string) bool { return strings.HasPrefix(s, name[:3]) })
}

func scanDate(s string) (Detail, int) {
	if !isDigit(s[0]) && monthNumber(s) == 0 {
		return Detail{}, 0
	}
	for _, form := range dateForms {
		m := form.re.FindStringSubmatch(s[:min(len(s), 40)])
		if m == nil {
			continue
		}
		// Atoi gives 0 for a missing year and for a month's name.
		var d date
		d.year, _ = strconv.Atoi(m[form.year])
		d.month, _ = strconv.Atoi(m[form.month])
		d.day, _ = strconv.Atoi(m[form.day])
		if len(m[form.year]) == 2 {
			d.year += 2000
		}
		switch {
		case d.month == 0:
			d.month = monthNumber(m[form.month])
		case form.year == 3 && d.month > 12:
			d = d.swapped()
		case form.year == 3:
			d.ambiguous = d.day <= 12
		}
		t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
		if int(t.Month()) == d.month && t.Day() == d.day {
			return Detail{Kind: Date, Number: t.Unix() / secondsPerDay, value: d}, len(m[0])
		}
	}
	return Detail{}, 0
}
