package recording

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

const (
	// maxValues keeps the written file within the keys that a TOML file may have.
	maxValues = 600
	// An id is drawn with enough characters to stay apart from other ids and from quantities.
	shortestID, longestID = 4, 40
	// The largest amount leaves room for any refund that a family asks for.
	largestAmount = 900
	secondsPerDay = 24 * 60 * 60
)

// A value stands in for something recorded.
type value struct {
	// identity is the same for all that have to stay equal: a role such as the customer's id, or else the value itself.
	identity string
	// hint is what to call it.
	hint          string
	kind          detail.Kind
	shape, format string
	// number is an amount, or a date in days. Only its rank among the others is written down.
	number  float64
	isBirth bool
	// wording, if set, stands in the value's place, and nothing is drawn for it.
	wording string
	// suffix follows the placeholder, as a time of day follows its date.
	suffix string

	// name is the placeholder's, and from that of an equal value in another format.
	name, from string
}

func (v value) isNamePart() bool { return v.identity == "first_name" || v.identity == "last_name" }

// A valueSet names the values that the source uses.
type valueSet struct {
	all        []*value
	byIdentity map[string][]*value
	names      map[string]bool
	// today is the recorded day that becomes the case's today.
	today float64
	// limit is the most that an amount may be.
	limit int
}

// wordingOf returns the value's placeholder, and adds the value if it is new.
func (s *valueSet) wordingOf(v value) string {
	if v.wording != "" {
		return v.wording
	}
	equal := s.byIdentity[v.identity]
	hasFormats := v.kind == detail.Amount || v.kind == detail.Date
	if i := slices.IndexFunc(equal, func(other *value) bool { return other.format == v.format || !hasFormats }); i >= 0 {
		return "{" + equal[i].name + "}" + v.suffix
	}
	if len(equal) > 0 {
		v.from = equal[0].name
	}
	v.name = s.newName(v)
	s.all = append(s.all, &v)
	s.byIdentity[v.identity] = append(equal, &v)
	return "{" + v.name + "}" + v.suffix
}

// choiceOf returns the placeholder of a value that is just this wording.
func (s *valueSet) choiceOf(hint, wording string) string {
	return s.wordingOf(value{identity: hint + " " + wording, hint: hint, kind: detail.Choice, shape: wording})
}

var usableName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,40}$`)

// newName gives order_id, order_id_1, price_1 and so on. Only an id's name may go
// without a number, since a name such as "status" could be a built-in placeholder.
func (s *valueSet) newName(v value) string {
	base := snakeCase(v.hint)
	if !usableName.MatchString(base) {
		base = string(v.kind)
	}
	name := base
	if !strings.HasSuffix(base, "_id") {
		name = base + "_1"
	}
	for n := 1; s.names[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	s.names[name] = true
	return name
}

// lines returns the entries of [values]. Amounts and dates keep their order, and neither their size nor their distance.
func (s *valueSet) lines() []string {
	const daysApart = 3
	ranked := map[detail.Kind][]float64{detail.Date: {s.today}}
	for _, v := range s.all {
		if !v.isBirth && !slices.Contains(ranked[v.kind], v.number) {
			ranked[v.kind] = append(ranked[v.kind], v.number)
		}
	}
	above := func(kind detail.Kind, number float64) int {
		return lo.CountBy(ranked[kind], func(other float64) bool { return other > number })
	}
	var lines []string
	for _, v := range s.all {
		var keys string
		switch {
		case v.from != "":
			keys = fmt.Sprintf(", from = %q, min = 0, max = 0", v.from)
		case v.isBirth: // one date can be ten years from another at most
			lines = append(lines, v.name+`_a = { kind = "date", min = -3650, max = -3400 }`,
				fmt.Sprintf(`%s_b = { kind = "date", from = "%[1]s_a", min = -3650, max = -3400 }`, v.name))
			keys = fmt.Sprintf(`, from = "%s_b", min = -3650, max = -1000`, v.name)
		case v.kind == detail.Date:
			keys = fmt.Sprintf(", min = %d, max = %[1]d", daysApart*(above(v.kind, s.today)-above(v.kind, v.number)))
		case v.kind == detail.Amount:
			least, most := s.amountRange(above(v.kind, v.number))
			keys = fmt.Sprintf(", min = %d, max = %d", least, most)
		case v.kind == detail.Choice:
			keys = ", options = [" + quote(v.shape) + "]"
		case v.shape != "":
			keys = ", shape = " + quote(v.shape)
		}
		if v.format != "" {
			keys += ", format = " + quote(v.format)
		}
		lines = append(lines, fmt.Sprintf("%s = { kind = %q%s }", v.name, v.kind, keys))
	}
	return lines
}

// amountRange returns the range of an amount that has so many larger ones above it.
func (s *valueSet) amountRange(rank int) (least, most int) {
	least = 2*s.limit/(rank+3) + 1
	return least, max(2*s.limit/(rank+2), least+2)
}

func amountValue(number float64, format string) value {
	return value{identity: fmt.Sprintf("amount %.2f", number), kind: detail.Amount, number: number, format: format}
}

var (
	anyDigit  = regexp.MustCompile(`\d`)
	phoneForm = regexp.MustCompile(`^[+(]?\d[\d ().-]{5,20}\d$`)
)

func phoneValue(text string) value {
	number := strings.Join(anyDigit.FindAllString(text, -1), "")
	// The last digits are the same with and without a country code.
	v := value{identity: "phone " + number[max(len(number)-9, 0):], kind: detail.Phone}
	if phoneForm.MatchString(text) {
		v.format = anyDigit.ReplaceAllString(text, "#")
	}
	return v
}

var (
	dateFormats = []string{
		"DD/MM/YYYY", "D/M/YYYY", "MM/DD/YYYY", "M/D/YYYY", "YYYY-MM-DD", "YYYY/MM/DD",
		"MMMM D, YYYY", "MMM D, YYYY", "D MMMM YYYY", "D MMM YYYY", "DD-MMM-YYYY", "DD.MM.YYYY",
	}
	timeOfDay = regexp.MustCompile(`[T ]\d\d:\d\d[\d:.+Z-]*$`)
)

// dateValue finds the format in which a date is written. Its time of day, if it has one, becomes noon.
func dateValue(text, locale string) (v value, ok bool) {
	clock := timeOfDay.FindString(text)
	formats := dateFormats
	if locale == unitedStates {
		formats = slices.Concat(dateFormats[2:], dateFormats[:2])
	}
	for _, format := range formats {
		if day, err := time.Parse(source.DateLayout(format), strings.TrimSuffix(text, clock)); err == nil {
			v = dayValue(day.Unix(), format)
			v.suffix = strings.Replace(anyDigit.ReplaceAllString(clock, "0"), "00", "12", 1)
			return v, true
		}
	}
	return value{identity: "date " + text, kind: detail.Date}, false
}

func dayValue(unixTime int64, format string) value {
	day := unixTime / secondsPerDay
	return value{identity: fmt.Sprint("date ", day), kind: detail.Date, number: float64(day), format: format}
}

// neutralNumber keeps a number's sign and its count of digits. 0 and 1 are as often switches, and stay.
func neutralNumber(text string) string {
	if text == "0" || text == "1" {
		return text
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	return strings.Replace(anyDigit.ReplaceAllString(mantissa, "0"), "0", "2", 1)
}

var (
	uuid = regexp.MustCompile(`^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$`)
	// idPrefix matches the FW of FW-204817 and the cus of cus_48213, and nothing of mia_li_3668.
	idPrefix = regexp.MustCompile(`^#?(?:([A-Z]{1,4})[-_]?|([a-z]{1,12})[-_])[A-Za-z]*\d`)
)

// prefixOf returns the start of an id that may say what kind of id it is: a few capitals, or the start of its noun.
func prefixOf(id string, names ...string) string {
	at := idPrefix.FindStringSubmatchIndex(id)
	abbreviates := func(w string) bool { return strings.HasPrefix(w, id[at[4]:at[5]]) }
	if at != nil && (at[2] >= 0 || slices.ContainsFunc(wordsOf(strings.Join(names, " ")), abbreviates)) {
		return id[:max(at[3], at[5])]
	}
	return ""
}

// idValue keeps an id's punctuation and its first bytes, and draws the rest. Fits, unless it is nil, is the test
// of a schema that the id passed. Where that allows only some characters, the first of them stands.
func idValue(id string, kept int, fits func(string) bool) value {
	const digits, letters = "1234567890", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	v := value{identity: "id " + id, kind: detail.Reference}
	if uuid.MatchString(id) {
		v.shape = "########-####-4###-8###-############"
		return v
	}
	isLower := id == strings.ToLower(id)
	drawn := 0
	for at, r := range id {
		mark := "*"
		switch {
		case at >= longestID && fits == nil, len(v.shape) > 4*longestID:
			mark = ""
		case r == '#':
			mark = source.LiteralHash
		case at < kept, strings.ContainsRune("-_./: ", r):
			mark = string(r)
		case unicode.IsDigit(r):
			mark = "#"
		}
		if fits != nil && (mark == "*" || mark == "#") {
			fitsHere := func(other rune) bool { return fits(id[:at] + string(other) + id[at+len(string(r)):]) }
			fitting := func(alphabet string) string { return string(lists.Filter([]rune(alphabet), fitsHere)) }
			ofDigits, upper, lower := fitting(digits), fitting(letters), fitting(strings.ToLower(letters))
			takesLetters := isLower && len(lower) == len(letters) || !isLower && upper == letters
			startsNumber := !strings.HasSuffix(v.shape, "#") && !anyDigit.MatchString(v.shape[max(len(v.shape)-1, 0):])
			switch {
			case mark == "*" && takesLetters:
			case ofDigits == digits, startsNumber && ofDigits == digits[:9]:
				mark = "#"
			default:
				mark = cmp.Or(ofDigits, upper, lower, "-")[:1]
			}
		}
		if mark == "*" || mark == "#" {
			drawn++
		}
		v.shape += mark
	}
	if fits == nil {
		v.shape += strings.Repeat("#", max(shortestID-drawn, 0))
	} else if drawn == 0 {
		v.kind, v.shape = detail.Choice, strings.ReplaceAll(v.shape, source.LiteralHash, "#")
	}
	if isLower && strings.Contains(v.shape, "*") {
		v.format = source.LowerCase
	}
	return v
}
