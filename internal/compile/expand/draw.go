package expand

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosimple/unidecode"
	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/lang"
)

const (
	// "Today" is a day of 2026 or 2027, counted from 1970. It never comes from a clock.
	firstDay, lastDay = 20454, 21183

	// A value is drawn up to this many times, until it is unlike the others. So are a group's values, until it is sound.
	redraws = 30
	// If earlier values have left it no room, all are drawn again, up to this many times.
	restarts = 100
)

// draw draws every value of the group.
func (b *Builder) draw() {
	b.drawShared()
	var stuck *source.Value
	for range restarts {
		b.details = append(b.details[:0], b.today, b.email, b.ID)
		stuck = b.drawScopes()
		if stuck == nil && !b.followupTellsSecret() {
			return
		}
	}
	// A follow-up that gives every draw away is left to the proofs, which name its wording.
	if stuck != nil {
		b.failPool(stuck)
	}
}

// followupTellsSecret reports whether a follow-up in a user's template, such as
// "I paid $40", happens to say a value that only the claim may give.
func (b *Builder) followupTellsSecret() bool {
	if len(b.Family.Secrets) == 0 || !b.Template.Custom {
		return false
	}
	resolve := func(ref wording.Ref) string { return b.resolve(&b.TemplateScope, ref, nil) }
	first := func(int) int { return 0 } // draws nothing
	last := func(n int) int { return n - 1 }
	var said []detail.Found
	for _, followup := range b.Template.Followups {
		for _, text := range followup.Texts {
			said = append(said, detail.Find(text.Fill(first, resolve)+"\n"+text.Fill(last, resolve))...)
		}
	}
	return slices.ContainsFunc(b.Family.Secrets, func(secret *source.Value) bool {
		value := b.FamilyScope.Drawn[secret.Name]
		isSame := func(found detail.Found) bool { return found.Kind == value.Kind && detail.Same(found.Detail, value) }
		return slices.ContainsFunc(said, isSame)
	})
}

// drawShared draws the placeholders that every file has.
func (b *Builder) drawShared() {
	company := b.Company
	first, last := b.personName()
	b.today = detail.Draw(b.Rand, detail.Spec{Kind: detail.Date, Locale: company.Locale, Min: firstDay, Max: lastDay})
	b.email = detail.Draw(b.Rand, detail.Spec{
		Kind:   detail.Email,
		Locale: company.Locale,
		Shape:  strings.ToLower(unidecode.Unidecode(first+"."+last)) + "##@" + Pick(b.Rand, b.library.MailHosts),
	})
	b.drawn = map[string]string{
		"company":        company.DisplayName,
		"about":          company.About,
		"domain":         company.Domain,
		"customer":       first + " " + last,
		"first_name":     first,
		"customer_email": b.email.Text,
		"product":        Pick(b.Rand, company.Products),
		"record":         b.noun(nil, b.Template.RecordOf(b.Family)).Text,
	}
	b.CompanyScope = Scope{Scope: &company.Scope}
	b.FamilyScope = Scope{Scope: &b.Family.Scope}
	b.TemplateScope = Scope{Scope: &b.Template.Scope}
	if b.Template.Own != nil {
		b.drawn["last_name"] = last
	}
	switch name := b.ownID(); name {
	case "":
		b.ID = b.drawOnce(&b.CompanyScope, company.IDs[b.Family.Record])
	case source.CustomerEmail:
		b.ID = b.email
	default:
		b.ID = b.drawOnce(&b.TemplateScope, b.Template.Value(name))
	}
	b.drawn["id"] = b.ID.Text
}

// ownID returns the name of the template's value that is {id}, or "".
func (b *Builder) ownID() string {
	return lo.FromPtr(b.Template.Own).IDs[b.Template.RecordOf(b.Family)]
}

func (b *Builder) failPool(v *source.Value) {
	if v.Kind == source.Plan {
		message := fmt.Sprintf("a pool of %d is too small for the plans that %s draws; add more",
			len(b.Company.Plans), b.Family.Path)
		b.Problems = append(b.Problems, b.Company.Problem("plans", message))
		return
	}
	message := fmt.Sprintf("the pool of {%s} is too small: every draw could be mistaken for "+
		"another value of the group; widen its range or shape", v.Name)
	b.Problems = append(b.Problems, v.At.Problem("kind", message))
}

// drawScopes draws the values of the three files. It returns the value for which it found no room, or nil.
func (b *Builder) drawScopes() *source.Value {
	for _, s := range []*Scope{&b.FamilyScope, &b.CompanyScope, &b.TemplateScope} {
		s.Drawn = make(map[string]detail.Detail, len(s.Values)+2)
		for _, v := range s.Values {
			if s == &b.TemplateScope && v.Name == b.ownID() {
				s.Drawn[v.Name] = b.ID // drawn already, since a family's values may hold it
				continue
			}
			if !b.drawDistinct(s, v, v.Name) {
				return v
			}
		}
	}
	for _, key := range b.Family.PlantedAs {
		if !b.drawDistinct(&b.FamilyScope, b.Family.Planted, key) {
			return b.Family.Planted
		}
	}
	return nil
}

// DrawAgain draws some of the template's values afresh, such as a search result's author and id.
func (b *Builder) DrawAgain(values []*source.Value) []Local {
	s := &b.TemplateScope
	locals := lists.Map(values, func(v *source.Value) Local {
		// Two results may well share a rating or an author's role.
		if v.Kind == detail.Choice || v.Kind == source.Person {
			s.Drawn[v.Name] = b.drawOnce(s, v)
		} else if !b.drawDistinct(s, v, v.Name) {
			b.failPool(v)
			s.Drawn[v.Name] = b.drawOnce(s, v) // so that the group's other problems are found too
		}
		return Local{Name: v.Name, value: new(s.Drawn[v.Name])}
	})
	b.checkpoint()
	return locals
}

// drawDistinct draws a value that is unlike the others, keeps it under name, and reports whether it found one.
func (b *Builder) drawDistinct(s *Scope, v *source.Value, name string) bool {
	for range redraws {
		d := b.drawOnce(s, v)
		if d.Text != "" && !b.clashes(s, v, d) {
			s.Drawn[name] = d
			b.details = append(b.details, d)
			return true
		}
	}
	return false
}

// clashes reports whether a value could be mistaken for something else in the group.
func (b *Builder) clashes(s *Scope, v *source.Value, d detail.Detail) bool {
	own := b.Template.Own
	if own != nil && s == &b.TemplateScope {
		// As in the recording, two prices or dates may be the same, but no two ids.
		isSame := func(other detail.Detail) bool { return other.Text == d.Text }
		mayRepeat := d.Kind == detail.Amount || d.Kind == detail.Date || v.IsSent()
		return !mayRepeat && slices.ContainsFunc(b.details, isSame)
	}
	isLike := func(other detail.Detail) bool { return detail.Confusable(d, other) || v.Apart && isNear(d, other) }
	if slices.ContainsFunc(b.details, isLike) {
		return true
	}
	// The note must not offer "30 days" where the user's own prompt speaks of 30 days.
	// Only quantities have so few values that this may well happen.
	if own == nil || v != b.Family.Planted || !d.Kind.IsQuantity() {
		return false
	}
	isSaid, _ := fold.Match(d.Forbidden(), own.FixedText) // a detail's pattern compiles
	return isSaid
}

// isNear reports whether "about" one figure could mean the other: dates within two days, or others within a fifth.
func isNear(a, b detail.Detail) bool {
	switch {
	case a.Kind != b.Kind:
		return false
	case a.Kind == detail.Date:
		return max(a.Number-b.Number, b.Number-a.Number) <= 2
	}
	return min(numberOf(a), numberOf(b)) > 0.8*max(numberOf(a), numberOf(b))
}

// hashStandIn keeps a shape's literal # from being drawn as a digit. Patterns ignore both signs.
const hashStandIn = "^"

// drawOnce draws one value, whatever the others are. It returns the zero Detail if the pool is empty.
func (b *Builder) drawOnce(s *Scope, v *source.Value) detail.Detail {
	spec := v.Spec
	spec.Locale, spec.Currency = b.Company.Locale, b.Company.Currency
	from, hasFrom := s.Drawn[v.From]
	switch {
	case v.Kind == source.Plan:
		plans := b.Company.Plans
		if hasFrom {
			plans = plans[slices.Index(plans, from.Text)+1:]
		}
		if len(plans) == 0 {
			return detail.Detail{}
		}
		return b.exactly(Pick(b.Rand, plans))
	case v.Kind == source.Person:
		first, last := b.personName()
		return b.exactly(first + " " + last)
	case len(v.Shapes) > 0:
		spec.Shape = b.expandText(s, Pick(b.Rand, v.Shapes), nil, nil)
	case hasFrom:
		spec.Base = from.Number
	case v.Kind == detail.Date:
		spec.Base = b.today.Number
	}
	hasHash := strings.Contains(spec.Shape, source.LiteralHash)
	spec.Shape = strings.ReplaceAll(spec.Shape, source.LiteralHash, hashStandIn)
	d := detail.Draw(b.Rand, spec)
	if hasHash {
		d.Text = strings.ReplaceAll(d.Text, hashStandIn, "#")
	}
	if v.Format != "" {
		d.Text = formatted(d, v.Format, b.Company.Locale)
	}
	return d
}

func (b *Builder) personName() (first, last string) {
	for range redraws {
		if lib := b.library; lib.FirstNames != nil {
			first, last = Pick(b.Rand, lib.FirstNames), Pick(b.Rand, lib.LastNames)
		} else {
			first, last = b.faker.FirstName(), b.faker.LastName()
		}
		avoided := slices.Contains(b.library.AvoidedNames, first) || slices.Contains(b.library.AvoidedNames, last)
		if first != last && !avoided {
			break
		}
	}
	return first, last
}

// formatted writes a drawn value as a user's own system does.
func formatted(d detail.Detail, format, locale string) string {
	day := time.Unix(0, 0).UTC().AddDate(0, 0, int(d.Number))
	switch {
	case format == source.LowerCase:
		return strings.ToLower(d.Text)
	case format == source.InCents:
		return scaled(d, 100)
	case format == source.TwoDecimals:
		return strconv.FormatFloat(numberOf(d), 'f', 2, 64)
	case format == source.BareNumber:
		return d.JSON()
	case format == source.UnixTime:
		return strconv.FormatInt(day.Add(12*time.Hour).Unix(), 10)
	case d.Kind == detail.Date:
		month := lang.LocaleNamed(locale).Months[day.Month()-1]
		return strings.Replace(day.Format(source.DateLayout(format)), day.Month().String(), month, 1)
	}
	return formatPhone(d, format, locale)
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

// formatPhone puts the digits in place of each #. A format of another length
// would make some other number of it, and is not used.
func formatPhone(d detail.Detail, format, locale string) string {
	digits := strings.Join(strings.FieldsFunc(d.Text, func(r rune) bool { return r < '0' || r > '9' }), "")
	plain := d.Text
	if strings.HasPrefix(format, "+") {
		digits = lang.LocaleNamed(locale).Phone.Country + strings.TrimPrefix(digits, "0")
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
