package recording

import (
	"regexp"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

var (
	idPart       = regexp.MustCompile(`[\pL\pN]+|[^\pL\pN]`)
	prefixedPart = regexp.MustCompile(`^([A-Za-z]{1,4})([0-9]{3,})$`)
	uuid         = regexp.MustCompile(`^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$|^[0-9a-f]{12,}$`)
)

// shortestID is the fewest characters that an id is drawn with, so that an id such
// as 7 stays apart from other ids and from quantities.
const shortestID = 4

// idValue keeps an id's prefix and punctuation, and draws the rest. The customer's names in it are drawn too.
func idValue(id string, who customer) value {
	v := value{identity: "id " + id, kind: detail.Reference}
	hasDigit := strings.ContainsAny(id, digits)
	for _, part := range idPart.FindAllString(id, -1) {
		prefixed := prefixedPart.FindStringSubmatch(part)
		switch {
		case part == "#":
			v.shape += source.LiteralHash
		case strings.ContainsAny(part, `*{}\^`): // a shape cannot hold these as they are
			v.shape += "-"
		case strings.EqualFold(part, who.first):
			v.shape += "{first_name}"
		case strings.EqualFold(part, who.last):
			v.shape += "{last_name}"
		case uuid.MatchString(id):
			v.shape += drawnAs(part, '#')
		case prefixed != nil: // the W of W1234567 stays
			v.shape += prefixed[1] + drawnAs(prefixed[2], '#')
		case strings.ContainsAny(part, digits) || !hasDigit:
			v.shape += drawnAs(part, '*')
		default:
			v.shape += part
		}
	}
	drawn := strings.Count(v.shape, "#") + strings.Count(v.shape, "*") - strings.Count(v.shape, source.LiteralHash)
	v.shape += strings.Repeat("#", max(shortestID-drawn, 0))
	if id == strings.ToLower(id) && strings.ContainsAny(v.shape, "*{") {
		v.format = source.LowerCase
	}
	return v
}

const digits = "0123456789"

// drawnAs puts # for each digit, and the mark for each letter.
func drawnAs(text string, letter rune) string {
	return strings.Map(func(r rune) rune {
		switch {
		case '0' <= r && r <= '9':
			return '#'
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z':
			return letter
		}
		return r
	}, text)
}
