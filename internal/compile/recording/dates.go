package recording

import (
	"regexp"
	"strconv"
	"time"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

var dateFormats = []string{
	"YYYY-MM-DD", "YYYY/MM/DD", "MMMM D, YYYY", "MMM D, YYYY", "D MMMM YYYY", "D MMM YYYY", "DD-MMM-YYYY", "DD.MM.YYYY",
}

func parseDate(text, locale string) (value, bool) {
	numeric := []string{"DD/MM/YYYY", "D/M/YYYY", "MM/DD/YYYY", "M/D/YYYY"}
	if locale == unitedStates {
		numeric = []string{"MM/DD/YYYY", "M/D/YYYY", "DD/MM/YYYY", "D/M/YYYY"}
	}
	for _, format := range append(numeric, dateFormats...) {
		if day, err := time.Parse(source.DateLayout(format), text); err == nil {
			return dateValue(day, format), true
		}
	}
	return value{}, false
}

func dateValue(day time.Time, format string) value {
	number := day.Unix() / secondsPerDay
	return value{identity: "date " + strconv.FormatInt(number, 10), kind: detail.Date, number: number, format: format}
}

// saysToday matches the words before the date in "Today is Monday, May 6, 2024" and "Current time: 2024-05-06".
var saysToday = regexp.MustCompile(
	`(?i)\b(today is|today:|today.s date( is)?|current (date|time|date and time)( is)?)\W{1,4}([a-z]+day\W{1,2})?$`)

// todayIn returns the day that a prompt gives as today.
func todayIn(prompt, locale string) (day int64, found bool) {
	const longestLeadIn = 50
	for _, s := range recogniseIn("", prompt, customer{locale: locale}) {
		before := prompt[max(s.start-longestLeadIn, 0):s.start]
		if s.kind == detail.Date && saysToday.MatchString(before) {
			return s.number, true
		}
	}
	return 0, false
}

// unixValue reads a time in seconds, or in milliseconds.
func unixValue(text string) value {
	const digitsOfSeconds = 10
	seconds, _ := strconv.ParseInt(text[:digitsOfSeconds], 10, 64) // it matched unixTime
	v := dateValue(time.Unix(seconds, 0), source.UnixTime)
	v.inMilliseconds = len(text) > digitsOfSeconds
	return v
}
