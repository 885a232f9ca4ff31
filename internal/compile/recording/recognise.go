package recording

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/doc"
)

// A span is a value at some bytes of a text.
type span struct {
	start, end int
	value
}

const (
	secondsPerDay = 24 * 60 * 60
	longestID     = 80
	streets       = "{14|27|63|108|215} {Alder|Quarry|Linden|Foundry|Orchard} {Road|Street|Lane}"
)

var (
	emailAddress = regexp.MustCompile(`[\pL\pN._%+-]+@[\pL\pN-]+(\.[\pL\pN-]+)+`)
	isoDate      = regexp.MustCompile(`\b(19|20)\d\d-\d\d-\d\d`)
	timeOfDay    = regexp.MustCompile(`[T ]\d\d:\d\d[\d:.+Z-]*`)
	figure       = regexp.MustCompile(`\d+(,\d{3})*(\.\d+)?`)
	plainNumber  = regexp.MustCompile(`^\d+(\.\d+)?$`)
	unixTime     = regexp.MustCompile(`^1\d{9}$`)
	phoneNumber  = regexp.MustCompile(`^[+(]?\d[\d ().-]{5,20}\d$`)
	streetLine   = regexp.MustCompile(`^\d+\w? \pL[^,\n]*`)
	token        = regexp.MustCompile(`^#?[\w-]+$`)
	longNumber   = regexp.MustCompile(`\d{5}`)
	capitals     = regexp.MustCompile(`^[A-Z]{6,8}$`)
	host         = regexp.MustCompile(`^(?i:https?://)?([^/?#\s]+)`)
)

// recogniseField returns the value that a whole field is, going by its key.
func recogniseField(key string, node *doc.Node, who customer) (value, bool) {
	text := node.Text
	isSet := node.Kind == doc.String || node.Kind == doc.Number
	if !isSet || text == "" || len(text) > longestID || isoDate.MatchString(text) || emailAddress.MatchString(text) {
		return value{}, false
	}
	hasDigit := strings.ContainsAny(text, digits)
	isToken := token.MatchString(text)
	switch {
	case phoneWords.in(key) && phoneNumber.MatchString(text):
		return phoneValue(text), true
	case postcodeWords.in(key) && hasDigit, secretWords.ends(key) && hasDigit:
		return idValue(text, who), true
	case timeWords.ends(key) && unixTime.MatchString(text):
		seconds, _ := strconv.ParseInt(text, 10, 64) // ten digits
		return dateValue(time.Unix(seconds, 0), source.UnixTime), true
	case idWords.ends(key) && isToken && hasDigit && text != "0" && !strings.HasPrefix(text, "-"):
		return idValue(text, who), true
	case referenceWords.ends(key) && isToken && len(text) >= fewestDrawn && (hasDigit || capitals.MatchString(text)):
		return idValue(text, who), true
	case amountWords.in(key) && !countWords.in(key) && plainNumber.MatchString(text):
		// A small whole number is as likely a count.
		return amountValue(text, centsWords.in(key)), len(text) > 1
	case node.Kind == doc.String && isToken && longNumber.MatchString(text):
		return idValue(text, who), true
	}
	return value{}, false
}

// recogniseIn returns the values in free text. They may overlap.
func recogniseIn(key, text string, who customer) []span {
	var spans []span
	for _, at := range emailAddress.FindAllStringIndex(text, -1) {
		spans = append(spans, span{start: at[0], end: at[1], value: emailValue(text[at[0]:at[1]], who)})
	}
	for _, at := range isoDate.FindAllStringIndex(text, -1) {
		if v, ok := parseDate(text[at[0]:at[1]], ""); ok {
			spans = append(spans, span{start: at[0], end: at[1], value: v})
		}
	}
	if street := streetLine.FindString(text); street != "" && streetWords.ends(key) {
		v := value{identity: "street " + street, kind: detail.Choice, shape: streets}
		spans = append(spans, span{end: len(street), value: v})
	}
	for _, found := range detail.Find(text) {
		if s, ok := spanOf(found, text[found.Start:found.End], who); ok {
			spans = append(spans, s)
		}
	}
	return spans
}

func spanOf(found detail.Found, written string, who customer) (span, bool) {
	s := span{start: found.Start, end: found.End}
	narrow := func(start, end int) {
		s.start = found.Start + start
		s.end = found.Start + end
	}
	ok := true
	switch found.Kind {
	case detail.Phone:
		s.value = phoneValue(written)
	case detail.Code, detail.Reference:
		s.value = idValue(written, who)
		ok = strings.ContainsAny(written, digits) && len(written) <= longestID
	case detail.Date:
		s.value, ok = parseDate(written, who.locale)
	case detail.Amount:
		at := figure.FindStringIndex(written)
		if at == nil {
			return s, false
		}
		narrow(at[0], at[1]) // the currency stays
		s.value = amountValue(strings.ReplaceAll(written[at[0]:at[1]], ",", ""), false)
	case detail.URL:
		at := host.FindStringSubmatchIndex(written)
		if at == nil {
			return s, false
		}
		narrow(at[2], at[3])
		s.value = value{name: "domain"}
	default:
		ok = false
	}
	return s, ok && (s.kind != detail.Amount || s.number > 0)
}

func emailValue(address string, who customer) value {
	if strings.EqualFold(address, who.email) {
		return value{name: source.CustomerEmail}
	}
	return value{identity: "email " + strings.ToLower(address), kind: detail.Email, shape: "contact-####@{domain}"}
}

func phoneValue(text string) value {
	number := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), "")
	// The last digits are the same with and without a country code.
	v := value{identity: "phone " + number[max(len(number)-9, 0):], kind: detail.Phone}
	if phoneNumber.MatchString(text) {
		v.format = drawnAs(text, '#')
	}
	return v
}

func amountValue(text string, inCents bool) value {
	number, _ := strconv.ParseFloat(text, 64) // it matched a figure
	v := value{kind: detail.Amount, format: source.BareNumber}
	if inCents {
		number /= 100
		v.format = source.InCents
	} else if strings.Contains(text, ".") {
		v.format = source.TwoDecimals
	}
	v.identity = "amount " + strconv.FormatFloat(number, 'f', 2, 64)
	v.number = int64(math.Ceil(min(number, maxAmount)))
	return v
}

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
