package detail

import (
	"cmp"
	"strconv"
	"strings"
)

type duration struct {
	count int64
	unit  string
}

var (
	durationUnits = strings.Fields("minutes minute mins min hours hour hrs hr nights night days day weeks week months month years year")
	fullUnits     = map[string]string{"min": "minute", "hr": "hour"}
	unitPatterns  = map[string]string{
		"minute": "min(?:ute)?s?", "hour": "h(?:(?:ou)?rs?)?", "night": "nights?",
		"day": "days?", "week": "w(?:ee)?ks?", "month": "mo(?:nth)?s?", "year": "y(?:ea)?rs?",
	}
	// qualifiers may stand between a count and its unit.
	qualifiers       = strings.Fields("business working calendar extra more additional further full free")
	qualifierPattern = markup + "(?:" + anyOf(qualifiers...) + markup + ")?"
)

func newDuration(count int64, unit string) Detail {
	if unit == "" {
		unit = "day"
	}
	d := duration{count, unit}
	return Detail{Duration, d.String(), count, d}
}

func (d duration) String() string {
	if d.count == 1 {
		return "1 " + d.unit
	}
	return strconv.FormatInt(d.count, 10) + " " + d.unit + "s"
}

// converted gives the same length in another unit, where that is exact. A month is no number of days.
func (d duration) converted() (duration, bool) {
	switch d.unit {
	case "minute":
		return duration{d.count / 60, "hour"}, d.count%60 == 0
	case "hour":
		return duration{d.count * 60, "minute"}, true
	case "night":
		return d, false
	case "day":
		return duration{d.count / 7, "week"}, d.count%7 == 0
	case "week":
		return duration{d.count * 7, "day"}, true
	case "month":
		return duration{d.count / 12, "year"}, d.count%12 == 0
	}
	return duration{d.count * 12, "month"}, true
}

func (d duration) equals(other duration) bool {
	converted, exact := d.converted()
	return d == other || exact && converted == other
}

func (d duration) forms() (figures, words string) {
	unit := qualifierPattern + unitPatterns[d.unit]
	// The bracket closes a figure that repeats its word: "thirty (30) days".
	figures = decimal{whole: d.count}.thousands(",?") + `\)?` + unit
	switch words = wordsPattern(d.count); {
	case d.count == 1:
		words = "(?:one|an?)" + unit
	case words != "":
		words += unit
	}
	if d == (duration{2, "week"}) {
		words += "|fortnight"
	}
	return figures, words
}

func (d duration) required() string {
	figures, words := d.forms()
	smallest := d.count
	if other, exact := d.converted(); exact {
		otherFigures, otherWords := other.forms()
		figures, words, smallest = figures+"|"+otherFigures, anyOf(words, otherWords), min(d.count, other.count)
	}
	if words == anyOf() {
		words = ""
	}
	return figuresOrWords(smallest, startOfFigure, figures, words) + "[^a-z]"
}

func (d duration) forbidden() string { return d.required() }

func (d duration) argument() string {
	count := func(d duration) string { return anyOf(decimal{whole: d.count}.pattern(), wordsPattern(d.count)) }
	pattern := count(d) + "(?:" + qualifierPattern + unitPatterns[d.unit] + ")?"
	if other, exact := d.converted(); exact {
		pattern += "|" + count(other) + markup + unitPatterns[other.unit]
	}
	return "(" + pattern + ")"
}

func (d duration) mayBeIn(p *Passage) bool {
	holds := func(d duration) bool { return d.count <= 2 || p.holdsNumber(d.count) }
	other, exact := d.converted()
	return holds(d) || exact && holds(other)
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

func scanDuration(s string) (Detail, int) {
	number, size := scanNumber(s)
	if size == 0 || number.fraction != "" {
		return Detail{}, 0
	}
	_, n := scanUnit(s[size:], qualifiers...)
	unit, m := scanUnit(s[size+n:], durationUnits...)
	if m == 0 {
		return Detail{}, 0
	}
	unit = strings.TrimSuffix(unit, "s")
	return newDuration(number.whole, cmp.Or(fullUnits[unit], unit)), size + n + m
}
