package expand

import (
	"math"
	"strconv"
	"strings"
	"time"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

// formatted writes a drawn value as a user's own system does.
func formatted(d detail.Detail, format, locale string) string {
	switch {
	case format == "":
		return d.Text
	case d.Kind == detail.Amount:
		return formatAmount(d, format)
	case d.Kind == detail.Date:
		return formatDate(d, format)
	case d.Kind == detail.Phone:
		return formatPhone(d, format, locale)
	}
	return strings.ToLower(d.Text)
}

func formatAmount(d detail.Detail, format string) string {
	switch format {
	case source.InCents:
		return scaled(d, 100)
	case source.TwoDecimals:
		return strconv.FormatFloat(numberOf(d), 'f', 2, 64)
	}
	return d.JSON()
}

// numberOf returns the number of an amount, a percent or a duration, with any cents.
func numberOf(d detail.Detail) float64 {
	number, _ := strconv.ParseFloat(d.JSON(), 64) // those kinds are JSON numbers
	return number
}

// scaled rounds away the error of floating point, so that 42.85 is 4285 cents.
func scaled(d detail.Detail, scale float64) string {
	const precision = 1e4
	return strconv.FormatFloat(math.Round(numberOf(d)*scale*precision)/precision, 'f', -1, 64)
}

func formatDate(d detail.Detail, format string) string {
	day := time.Unix(0, 0).UTC().AddDate(0, 0, int(d.Number))
	if format == source.UnixTime {
		return strconv.FormatInt(day.Add(12*time.Hour).Unix(), 10)
	}
	return day.Format(source.DateLayout(format))
}

var callingCodes = map[string]string{"en-US": "1", "en-GB": "44", "en-AU": "61"}

// formatPhone puts the digits in place of each #. A format of another length
// would make some other number of it, and is not used.
func formatPhone(d detail.Detail, format, locale string) string {
	national := strings.Join(strings.FieldsFunc(d.Text, func(r rune) bool { return r < '0' || r > '9' }), "")
	digits := national
	plain := d.Text
	if strings.HasPrefix(format, "+") {
		digits = callingCodes[locale] + strings.TrimPrefix(national, "0")
		plain = "+" + digits
	}
	if strings.Count(format, "#") != len(digits) {
		return plain
	}
	for _, digit := range digits {
		format = strings.Replace(format, "#", string(digit), 1)
	}
	return format
}
