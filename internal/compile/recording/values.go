package recording

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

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

	// inMilliseconds marks a Unix time with three more digits.
	inMilliseconds bool

	// name is the placeholder's. It is set from the start for one that every case has.
	name string
	// from is an equal amount in another format.
	from string
}

// A valueSet names the values that the source uses.
type valueSet struct {
	all        []*value
	byIdentity map[string][]*value
	names      map[string]bool
	// anchorDay is the recorded day from which all dates keep their distance. It is drawn
	// as the case's today if anchorIsToday, and otherwise a few days before that.
	anchorDay     int64
	anchorIsToday bool
	// seekingAnchor is set while each past date that is redrawn may become the anchor.
	seekingAnchor bool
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
	if v.inMilliseconds {
		// No format gives milliseconds, so a choice of one puts the zeros after the seconds.
		v.inMilliseconds = false
		shape := "{" + s.nameOf(v) + "}000"
		v = value{identity: shape, hint: v.hint, kind: detail.Choice, shape: shape}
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
