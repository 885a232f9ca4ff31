package recording

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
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
	commaFigure  = regexp.MustCompile(`(\d+(?:\.\d{3})*),\d\d\b`) // as in "1.204,50"
	plainNumber  = regexp.MustCompile(`^\d+(,\d{3})*(\.\d+)?$`)
	unixTime     = regexp.MustCompile(`^1\d{9}(\d{3})?$`)
	phoneNumber  = regexp.MustCompile(`^[+(]?\d[\d ().-]{5,20}\d$`)
	streetLine   = regexp.MustCompile(`^\d+\w? \pL[^,\n]*`)
	token        = regexp.MustCompile(`^#?[\w-]+$`)
	longNumber   = regexp.MustCompile(`\d{5}`)
	nonDigit     = regexp.MustCompile(`\D`)
	capitals     = regexp.MustCompile(`^[A-Z]{6,8}$`)
	host         = regexp.MustCompile(`^(?i:https?://)?([^/?#\s]+)`)
)

// recogniseField returns the value that a whole field is, going by its key.
// It leaves to [recogniseIn] what can be told without one.
func recogniseField(key string, node *jsontree.Node, who customer) (value, bool) {
	text := node.Text
	needsNoKey := isoDate.MatchString(text) || emailAddress.MatchString(text)
	if !isStringOrNumber(node) || text == "" || len(text) > longestID || needsNoKey {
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
		return unixValue(text), true
	case idWords.ends(key) && isToken && hasDigit && text != "0" && !strings.HasPrefix(text, "-"):
		return idValue(text, who), true
	case referenceWords.ends(key) && isToken && len(text) >= shortestID && (hasDigit || capitals.MatchString(text)):
		return idValue(text, who), true
	case amountWords.in(key) && !countWords.in(key) && plainNumber.MatchString(text):
		// A small whole number is as likely a count.
		return amountValue(text, centsWords.in(key)), len(text) > 1
	case node.Kind == jsontree.String && isToken && longNumber.MatchString(text):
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

// spanOf returns the part of a found detail that is redrawn, if any is.
func spanOf(found detail.Found, written string, who customer) (span, bool) {
	all := func(v value) span { return span{start: found.Start, end: found.End, value: v} }
	part := func(start, end int, v value) span {
		return span{start: found.Start + start, end: found.Start + end, value: v}
	}
	switch found.Kind {
	case detail.Phone:
		return all(phoneValue(written)), true
	case detail.Code, detail.Reference:
		return all(idValue(written, who)), strings.ContainsAny(written, digits) && len(written) <= longestID
	case detail.Date:
		v, ok := parseDate(written, who.locale)
		return all(v), ok
	case detail.Amount:
		// The currency stays, and so do cents after a comma, which no format writes.
		if at := commaFigure.FindStringSubmatchIndex(written); at != nil {
			v := amountValue(strings.ReplaceAll(written[at[2]:at[3]], ".", ""), false)
			return part(at[2], at[3], v), v.number > 0
		}
		if at := figure.FindStringIndex(written); at != nil {
			v := amountValue(written[at[0]:at[1]], false)
			return part(at[0], at[1], v), v.number > 0
		}
	case detail.URL:
		if at := host.FindStringSubmatchIndex(written); at != nil {
			return part(at[2], at[3], value{name: "domain"}), true
		}
	}
	return span{}, false
}

func emailValue(address string, who customer) value {
	if strings.EqualFold(address, who.email) {
		return value{name: source.CustomerEmail}
	}
	return value{identity: "email " + strings.ToLower(address), kind: detail.Email, shape: "contact-####@{domain}"}
}

func phoneValue(text string) value {
	number := nonDigit.ReplaceAllString(text, "")
	// The last digits are the same with and without a country code.
	v := value{identity: "phone " + number[max(len(number)-9, 0):], kind: detail.Phone}
	if phoneNumber.MatchString(text) {
		v.format = drawnAs(text, '#')
	}
	return v
}

func amountValue(text string, inCents bool) value {
	number, _ := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64) // it matched a figure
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
