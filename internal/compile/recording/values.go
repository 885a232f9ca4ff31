package recording

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

const (
	// maxValues keeps the written file within the keys that a TOML file may have.
	maxValues = 600
	// maxOffset is the most days that one date may be drawn from another.
	maxOffset = 3650
	maxAmount = 800_000
)

// A value is something recorded that is drawn afresh.
type value struct {
	// identity is the same for all that have to stay equal: a role such as the
	// customer's id, or else the value itself.
	identity string
	// hint is what to call it.
	hint string
	kind detail.Kind
	// shape is that of an id or an email address.
	shape, format string
	// number is an amount in whole units, or a date in days.
	number int64

	name string
	// from is an equal amount in another format.
	from string
}

// A valueSet names the values that the source uses.
type valueSet struct {
	all        []*value
	byIdentity map[string][]*value
	names      map[string]bool
	// latestDay is the day of the record's last event, which is drawn a little before today.
	latestDay int64
	// notingDates is set while the record itself is redrawn.
	notingDates bool
}

func newValueSet() *valueSet {
	// The search's template has a result_id of its own.
	return &valueSet{byIdentity: map[string][]*value{}, names: map[string]bool{"result_id": true}}
}

// nameOf returns the name of the value's placeholder, and adds the value if it is new.
func (s *valueSet) nameOf(v value) string {
	if v.name != "" {
		return v.name // one that every case has, such as customer_email
	}
	equal := s.byIdentity[v.identity]
	hasFormats := v.kind == detail.Amount || v.kind == detail.Date
	i := slices.IndexFunc(equal, func(other *value) bool { return other.format == v.format || !hasFormats })
	if i >= 0 {
		return equal[i].name
	}
	if len(equal) > 0 {
		v.from = equal[0].name
		v.number = equal[0].number
	}
	v.name = s.newName(v)
	s.all = append(s.all, &v)
	s.byIdentity[v.identity] = append(equal, &v)
	return v.name
}

var usableName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,40}$`)

// newName ends a name with a number unless it is an id's, so that it is none of a template's other placeholders.
func (s *valueSet) newName(v value) string {
	base := snakeCase(v.hint)
	if !usableName.MatchString(base) {
		base = string(v.kind)
	}
	name := base
	for n := 1; s.names[name] || name == base && !strings.HasSuffix(name, "_id"); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	s.names[name] = true
	return name
}

// lines returns the entries of [values].
func (s *valueSet) lines() []string {
	lines := []string{`last_event = { kind = "date", min = -9, max = -2 }`}
	for _, v := range s.all {
		var keys string
		switch {
		case v.kind == detail.Date:
			var steps []string
			steps, keys = s.dateKeys(v)
			lines = append(lines, steps...)
		case v.from != "":
			keys = offsetKeys(v.from, 0)
		case v.kind == detail.Amount:
			whole := min(v.number, maxAmount)
			keys = fmt.Sprintf(", min = %d, max = %d", max(whole*4/5, 1), whole*6/5+2)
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

// dateKeys keeps a date as far from the last event as it was. A far one, such as a birthday, is reached in steps.
func (s *valueSet) dateKeys(v *value) (steps []string, keys string) {
	if s.latestDay == 0 {
		s.latestDay = v.number
	}
	from, offset := "last_event", v.number-s.latestDay
	for offset < -maxOffset || offset > maxOffset {
		step := min(max(offset, -maxOffset), maxOffset)
		name := fmt.Sprintf("%s_step_%d", v.name, len(steps)+1)
		steps = append(steps, fmt.Sprintf(`%s = { kind = "date"%s }`, name, offsetKeys(from, step)))
		from = name
		offset -= step
	}
	return steps, offsetKeys(from, offset)
}

func offsetKeys(from string, offset int64) string {
	return fmt.Sprintf(", from = %q, min = %d, max = %d", from, offset, offset)
}

var (
	idPart       = regexp.MustCompile(`[A-Za-z0-9]+|[^A-Za-z0-9]`)
	prefixedPart = regexp.MustCompile(`^([A-Za-z]{1,4})([0-9]{3,})$`)
	uuid         = regexp.MustCompile(`^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$|^[0-9a-f]{12,}$`)
)

// fewestDrawn keeps ids such as 7 apart from one another, and from quantities.
const fewestDrawn = 4

// idValue keeps an id's prefix and punctuation, and draws the rest. The customer's names in it are drawn too.
func idValue(id string, who customer) value {
	v := value{identity: "id " + id, kind: detail.Reference}
	hasDigit := strings.ContainsAny(id, digits)
	for _, part := range idPart.FindAllString(id, -1) {
		prefixed := prefixedPart.FindStringSubmatch(part)
		switch {
		case part == "#":
			v.shape += source.LiteralHash
		case strings.ContainsAny(part, `*{}\^`):
			v.shape += "-"
		case strings.EqualFold(part, who.first):
			v.shape += "{first_name}"
		case strings.EqualFold(part, who.last):
			v.shape += "{last_name}"
		case uuid.MatchString(id):
			v.shape += drawnAs(part, '#')
		case prefixed != nil:
			v.shape += prefixed[1] + drawnAs(prefixed[2], '#')
		case strings.ContainsAny(part, digits) || !hasDigit:
			v.shape += drawnAs(part, '*')
		default:
			v.shape += part
		}
	}
	drawn := strings.Count(v.shape, "#") + strings.Count(v.shape, "*") - strings.Count(v.shape, source.LiteralHash)
	v.shape += strings.Repeat("#", max(fewestDrawn-drawn, 0))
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
