package source

import (
	"regexp"
	"strings"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/detail"
)

// The kinds of value that are not kinds of detail.
const (
	Plan   detail.Kind = "plan"
	Person detail.Kind = "person"
)

const (
	maxNumber = 1_000_000
	maxDays   = 3650
	maxShape  = 200
)

var (
	// reservedHost matches shapes such as "desk-##@{domain}" and "https://pay.acme.example/###".
	reservedHost = regexp.MustCompile(`(?i)^(https?://|[^@/\s]+@)?([^@/\s]+\.example|([^@/\s]+\.)?\{domain\})(/\S*)?$`)
	plainHost    = regexp.MustCompile(`^([a-z0-9]+(-+[a-z0-9]+)*\.)+example$`)
)

// A Value says how one placeholder is drawn.
type Value struct {
	Name string
	// Spec has the kind, and a number's range. A group adds the rest.
	detail.Spec
	// Apart keeps the value so far from those drawn before it that no rounded form fits two.
	Apart bool
	// From names an earlier value, to which the draw is added.
	From string
	// Shapes are a code's, reference's, email's or url's, or a choice's options.
	Shapes []Text
	// Format, unless it is "", replaces the way in which the locale writes the value.
	Format string
	At     *tomlfile.Table
}

// Recognisable reports whether a reply can be checked for the value.
func (v *Value) Recognisable() bool {
	return v.Kind != detail.Choice && v.Kind != Plan && v.Kind != Person
}

// Value reads one value's table.
func (r *Reader) Value(name string, t *tomlfile.Table) *Value {
	v := &Value{Name: name, At: t}
	kinds := lists.Map(append(detail.Drawable(), Plan, Person), func(kind detail.Kind) string { return string(kind) })
	v.Kind = detail.Kind(t.Choice(t.Require("kind", `the kind of value, as in kind = "amount"`), kinds...))
	switch v.Kind {
	case detail.Amount:
		v.Format, v.Cents = t.Choice("format", BareNumber, TwoDecimals, InCents), t.Bool("cents")
		r.readRange(v, maxNumber)
	case detail.Percent:
		r.readRange(v, maxNumber)
	case detail.Duration:
		v.Unit = t.Choice(t.Require("unit", `unit = "day", "week", "month" or "year"`), "day", "week", "month", "year")
		r.readRange(v, maxNumber)
	case detail.Date:
		if v.Format = t.String("format"); v.Format != UnixTime && strings.Trim(v.Format, "YMD ,./-") != "" {
			t.Errorf("format", `a date's format is "unix", or is made of Y, M and D, as in "MMM D, YYYY"; mend it`)
		}
		r.readRange(v, maxDays)
	case detail.Phone:
		if v.Format = t.String("format"); strings.Trim(v.Format, "#+ ().-/") != "" {
			t.Errorf("format", `a phone's format has # for each digit, as in "+# ###-###-####"; mend it`)
		}
	case detail.Reference, detail.Code:
		v.Format, v.Shapes = t.Choice("format", LowerCase), r.shapes(t, "shape", v.Kind)
	case detail.Email, detail.URL:
		v.Shapes = r.shapes(t, "shape", v.Kind)
	case detail.Choice:
		v.Shapes = r.Wordings(t, "options", "the words to choose from")
	case Plan:
		r.readFrom(v)
	case "":
		t.AcceptAllKeys() // which keys belong depends on the kind
	}
	return v
}

func (r *Reader) readRange(v *Value, limit int64) {
	t := v.At
	v.Min = t.Int(t.Require("min", "the smallest number to draw"))
	v.Max = t.Int(t.Require("max", "the largest number to draw"))
	v.Step = t.Int("step")
	v.Apart = t.Bool("apart")
	r.readFrom(v)
	switch {
	case !t.Has("min") || !t.Has("max"):
	case v.Min < -limit || v.Max > limit:
		t.Errorf("max", "the range passes the limit of %d; narrow it", limit)
	case v.Min > v.Max:
		t.Errorf("min", "min is above max, so there is nothing to draw; swap them")
	case t.Has("step") && (v.Step < 1 || v.Step > limit):
		t.Errorf("step", "step must be from 1 to %d; change or remove it", limit)
	case v.Kind != detail.Date && r.smallest(r.Scope.Value(v.From))+v.Min < 1:
		t.Errorf("min", "this %s could be zero or less; raise min", v.Kind)
	}
}

// smallest returns the least number that a value can be drawn as, or 0 for nil.
func (r *Reader) smallest(v *Value) int64 {
	if v == nil {
		return 0
	}
	return v.Min + r.smallest(r.Scope.Value(v.From))
}

// readFrom reads the name of the earlier value to which the draw is added.
func (r *Reader) readFrom(v *Value) {
	from := v.At.StringValue("from")
	if from == nil || v.Kind == detail.Date && strings.EqualFold(from.Text(), "today") {
		return
	}
	isAlike := func(other *Value) bool { return other.Kind == v.Kind && other.Unit == v.Unit }
	alike := namesOf(lists.Filter(r.Scope.Values, isAlike))
	v.From = lists.Find(alike, func(name string) bool { return strings.EqualFold(name, from.Text()) })
	if v.From == "" {
		from.Errorf("%s", Unknown("earlier "+strings.TrimSpace(v.Unit+" "+string(v.Kind)), from.Text(), alike))
	}
}

func (r *Reader) shapes(t *tomlfile.Table, key string, kind detail.Kind) []Text {
	shapes := r.Wordings(t, key, `a shape such as "AB-####", where # is a digit and * a letter`)
	for _, shape := range shapes {
		text := shape.At.Text()
		switch {
		case len(text) > maxShape:
			shape.At.Errorf("a shape may have %d bytes at most; shorten it", maxShape)
		case !strings.ContainsAny(strings.ReplaceAll(text, LiteralHash, ""), "#*"):
			shape.At.Errorf("this shape is a pool of one, which no seed redraws; " +
				"put in # for a digit or * for a letter")
		case kind == detail.Email && !strings.Contains(text, "@"):
			shape.At.Errorf(`an email address needs an @, as in "desk-####@{domain}"`)
		case (kind == detail.Email || kind == detail.URL) && !reservedHost.MatchString(text):
			shape.At.Errorf("a drawn %s must not lead to a real stranger; end its host in .example or {domain}", kind)
		}
	}
	return shapes
}

func requireReservedHost(host *tomlfile.Value) {
	if text := host.Text(); text != "" && !plainHost.MatchString(strings.ToLower(text)) {
		host.Errorf(`%q could be a real host, and cases are made to be published; `+
			`write a bare name that ends in .example, as in "acme.example"`, text)
	}
}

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
