package expand

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

const (
	// "Today" is a day of 2026 or 2027, counted from 1970. It never comes from a clock.
	firstDay, lastDay = 20454, 21183

	// A value is drawn again until it is unlike the others. If earlier draws
	// have left it no room, they are all drawn again.
	redraws, restarts = 30, 100
)

// draw draws every value of the group.
func (b *builder) draw() {
	company := b.Company
	first, last := b.personName()
	today := detail.Draw(b.rand, detail.Spec{Kind: detail.Date, Locale: company.Locale, Min: firstDay, Max: lastDay})
	email := detail.Draw(b.rand, detail.Spec{
		Kind: detail.Email, Locale: company.Locale,
		Shape: strings.ToLower(first+"."+last) + "##@" + pick(b.rand, b.library.MailHosts),
	})
	b.today = today.Number
	b.drawn = map[string]string{
		"company": company.DisplayName, "about": company.About, "domain": company.Domain, "today": today.Text,
		"customer": first + " " + last, "first_name": first, "customer_email": email.Text,
		"product": pick(b.rand, company.Products), "record": b.noun(nil, b.Family.Record),
	}
	b.companyScope, b.familyScope, b.templateScope = scope{Scope: &company.Scope}, scope{Scope: &b.Family.Scope}, scope{Scope: &b.Template.Scope}
	b.id = b.drawOnce(&b.companyScope, company.IDs[b.Family.Record])
	b.drawn["id"] = b.id.Text

	var stuck *source.Value
	for range restarts {
		b.details = append(b.details[:0], today, email, b.id)
		if stuck = b.drawScopes(); stuck == nil {
			return
		}
	}
	if stuck.Kind == source.Plan {
		b.problems = append(b.problems, company.Problem("plans", fmt.Sprintf("a pool of %d is too small for the plans that %s draws; add more", len(company.Plans), b.Family.Path)))
		return
	}
	b.problems = append(b.problems, stuck.At.Problem("kind", fmt.Sprintf("the pool of {%s} is too small: every draw could be mistaken for another value of the group; widen its range or shape", stuck.Name)))
}

// The names under which a tooltrap group's two details are drawn. No placeholder can have them.
const (
	plantedDetail  = "planted detail"
	verifiedDetail = "verified detail"
)

// drawScopes returns the value for which it found no room, or nil.
func (b *builder) drawScopes() *source.Value {
	for _, s := range []*scope{&b.familyScope, &b.companyScope, &b.templateScope} {
		s.values = make(map[string]detail.Detail, len(s.Values)+2)
		for _, v := range s.Values {
			if !b.drawDistinct(s, v, v.Name) {
				return v
			}
		}
	}
	if v := b.Family.Detail; v != nil {
		if !b.drawDistinct(&b.familyScope, v, plantedDetail) || !b.drawDistinct(&b.familyScope, v, verifiedDetail) {
			return v
		}
	}
	return nil
}

func (b *builder) drawDistinct(s *scope, v *source.Value, name string) bool {
	for range redraws {
		d := b.drawOnce(s, v)
		if d.Text != "" && !slices.ContainsFunc(b.details, func(other detail.Detail) bool { return detail.Confusable(d, other) }) {
			s.values[name], b.details = d, append(b.details, d)
			return true
		}
	}
	return false
}

// drawOnce returns the zero Detail if the pool is empty.
func (b *builder) drawOnce(s *scope, v *source.Value) detail.Detail {
	spec := detail.Spec{Kind: v.Kind, Locale: b.Company.Locale, Min: v.Min, Max: v.Max, Step: v.Step, Cents: v.Cents, Unit: v.Unit}
	from, hasFrom := s.values[v.From]
	switch {
	case v.Kind == source.Plan:
		plans := b.Company.Plans
		if hasFrom {
			plans = plans[slices.Index(plans, from.Text)+1:]
		}
		if len(plans) == 0 {
			return detail.Detail{}
		}
		spec.Kind, spec.Shape = detail.Choice, pick(b.rand, plans)
	case v.Kind == source.Person:
		first, last := b.personName()
		spec.Kind, spec.Shape = detail.Choice, first+" "+last
	case len(v.Shapes) > 0:
		spec.Shape = b.fill(s, pick(b.rand, v.Shapes))
	case hasFrom:
		spec.Base = from.Number
	case v.Kind == detail.Date:
		spec.Base = b.today
	}
	return detail.Draw(b.rand, spec)
}

func (b *builder) personName() (first, last string) {
	for range redraws {
		first, last = b.faker.FirstName(), b.faker.LastName()
		if first != last && !slices.Contains(b.library.AvoidedNames, first) && !slices.Contains(b.library.AvoidedNames, last) {
			break
		}
	}
	return first, last
}

func bareNumber(d detail.Detail) string {
	if d.Kind == detail.Amount {
		return d.JSON() // with its cents
	}
	return strconv.FormatInt(d.Number, 10)
}
