package source

import (
	"strings"

	"example.com/hearsay/internal/detail"
)

// The formats that have a name. A phone's is a row of #, and a date's is as [DateLayout] says.
const (
	BareNumber  = "0"
	TwoDecimals = "0.00"
	InCents     = "cents"
	UnixTime    = "unix"
	LowerCase   = "lowercase"
)

// LiteralHash stands in a shape for the sign #, which by itself is a digit.
const LiteralHash = `\#`

var dateFields = strings.NewReplacer(
	"YYYY", "2006", "YY", "06", "MMMM", "January", "MMM", "Jan", "MM", "01", "M", "1", "DD", "02", "D", "2")

// DateLayout turns a format such as "MMM D, YYYY" into the time package's.
func DateLayout(format string) string { return dateFields.Replace(format) }

func readFormat(v *Value) string {
	t := v.At
	switch v.Kind {
	case detail.Amount:
		return t.Choice("format", BareNumber, TwoDecimals, InCents)
	case detail.Reference, detail.Code:
		return t.Choice("format", LowerCase)
	case detail.Date:
		format := t.String("format")
		if format != UnixTime && strings.Trim(format, "YMD ,./-") != "" {
			t.Errorf("format", `a date's format is "unix", or is made of Y, M and D, as in "MMM D, YYYY"; mend it`)
		}
		return format
	case detail.Phone:
		format := t.String("format")
		if strings.Trim(format, "#+ ().-/") != "" {
			t.Errorf("format", `a phone's format has # for each digit, as in "+# ###-###-####"; mend it`)
		}
		return format
	}
	return ""
}
