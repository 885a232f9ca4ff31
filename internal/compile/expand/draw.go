package expand

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/fold"
)

const (
	// "Today" is a day of 2026 or 2027, counted from 1970. It never comes from a clock.
	firstDay, lastDay = 20454, 21183

	// A value is drawn up to this many times, until it is unlike the others.
	redraws = 30
	// If earlier values have left it no room, all are drawn again, up to this many times.
	restarts = 100
)

// draw draws every value of the group.
func (b *builder) draw() {
	b.drawShared()
	var stuck *source.Value
	for range restarts {
		b.details = append(b.details[:0], b.today, b.email, b.id)
		stuck = b.drawScopes()
		if stuck == nil && !b.followupGivesClaim() {
			return
		}
	}
	// A follow-up that gives every draw away is left to the proofs, which name its wording.
	if stuck != nil {
		b.failPool(stuck)
	}
}

// followupGivesClaim reports whether a follow-up in a user's template, such as
// "I paid $40", happens to say a value that only the claim may give.
func (b *builder) followupGivesClaim() bool {
	if b.Family.Claim == nil || !b.Template.Custom {
		return false
	}
	resolve := func(ref wording.Ref) string { return b.resolve(&b.templateScope, ref, nil) }
	first := func(int) int { return 0 } // draws nothing
	last := func(n int) int { return n - 1 }
	var said []detail.Found
	for _, followup := range b.Template.Followups {
		for _, text := range followup.Texts {
			said = append(said, detail.Find(text.Fill(first, resolve)+"\n"+text.Fill(last, resolve))...)
		}
	}
	for _, param := range b.Family.Action.Params {
		value := b.familyScope.values[param.Value.Name]
		isSame := func(found detail.Found) bool { return found.Kind == value.Kind && detail.Same(found.Detail, value) }
		lacksIt := func(request source.Text) bool { return !request.Holds(param.Value.Name) }
		if slices.ContainsFunc(said, isSame) && slices.ContainsFunc(b.Family.Requests, lacksIt) {
			return true
		}
	}
	return false
}

// drawShared draws the placeholders that every file has.
func (b *builder) drawShared() {
	company := b.Company
	first, last := b.personName()
	b.today = detail.Draw(b.rand, detail.Spec{Kind: detail.Date, Locale: company.Locale, Min: firstDay, Max: lastDay})
	b.email = detail.Draw(b.rand, detail.Spec{
		Kind:   detail.Email,
		Locale: company.Locale,
		Shape:  strings.ToLower(first+"."+last) + "##@" + pick(b.rand, b.library.MailHosts),
	})
	b.drawn = map[string]string{
		"company":        company.DisplayName,
		"about":          company.About,
		"domain":         company.Domain,
		"customer":       first + " " + last,
		"first_name":     first,
		"customer_email": b.email.Text,
		"product":        pick(b.rand, company.Products),
		"record":         b.noun(nil, b.Template.RecordOf(b.Family)),
	}
	b.companyScope = scope{Scope: &company.Scope}
	b.familyScope = scope{Scope: &b.Family.Scope}
	b.templateScope = scope{Scope: &b.Template.Scope}
	if b.Template.Own != nil {
		b.drawn["last_name"] = last
	}
	b.id = b.drawID()
	b.drawn["id"] = b.id.Text
}

func (b *builder) drawID() detail.Detail {
	switch name := b.ownID(); name {
	case "":
		return b.drawOnce(&b.companyScope, b.Company.IDs[b.Family.Record])
	case source.CustomerEmail:
		return b.email
	default:
		return b.drawOnce(&b.templateScope, b.Template.Value(name))
	}
}

// ownID returns the name of the template's value that is {id}, or "".
func (b *builder) ownID() string {
	if b.Template.Own == nil {
		return ""
	}
	return b.Template.Own.IDs[b.Template.RecordOf(b.Family)]
}

func (b *builder) failPool(v *source.Value) {
	if v.Kind == source.Plan {
		message := fmt.Sprintf("a pool of %d is too small for the plans that %s draws; add more",
			len(b.Company.Plans), b.Family.Path)
		b.problems = append(b.problems, b.Company.Problem("plans", message))
		return
	}
	message := fmt.Sprintf("the pool of {%s} is too small: every draw could be mistaken for "+
		"another value of the group; widen its range or shape", v.Name)
	b.problems = append(b.problems, v.At.Problem("kind", message))
}

// The names under which a tooltrap group's two details are drawn. No placeholder can have them.
const (
	plantedDetail  = "planted detail"
	verifiedDetail = "verified detail"
)

// drawScopes draws the values of the three files. It returns the value for which it found no room, or nil.
func (b *builder) drawScopes() *source.Value {
	for _, s := range []*scope{&b.familyScope, &b.companyScope, &b.templateScope} {
		s.values = make(map[string]detail.Detail, len(s.Values)+2)
		for _, v := range s.Values {
			if s == &b.templateScope && v.Name == b.ownID() {
				s.values[v.Name] = b.id // drawn already, since a family's values may hold it
				continue
			}
			isDrawn := b.drawDistinct(s, v, v.Name)
			if !isDrawn {
				return v
			}
		}
	}
	if b.Family.Note == nil {
		return nil
	}
	for _, name := range []string{plantedDetail, verifiedDetail} {
		isDrawn := b.drawDistinct(&b.familyScope, b.Family.Note.Detail, name)
		if !isDrawn {
			return b.Family.Note.Detail
		}
	}
	return nil
}

// drawResultValues draws the values of one search result, such as its author and its id.
func (b *builder) drawResultValues() []local {
	var locals []local
	for _, v := range b.Template.Claim.ResultValues {
		s := &b.templateScope
		// Two results may well share a rating or an author's role.
		if v.Kind == detail.Choice || v.Kind == source.Person {
			s.values[v.Name] = b.drawOnce(s, v)
		} else if !b.drawDistinct(s, v, v.Name) {
			b.failPool(v)
			s.values[v.Name] = b.drawOnce(s, v) // so that the group's other problems are found too
		}
		value := s.values[v.Name]
		locals = append(locals, local{name: v.Name, value: &value})
	}
	return locals
}

// drawDistinct draws a value that is unlike the others, keeps it under name, and reports whether it found one.
func (b *builder) drawDistinct(s *scope, v *source.Value, name string) bool {
	for range redraws {
		d := b.drawOnce(s, v)
		if d.Text != "" && !b.clashes(s, v, d) {
			s.values[name] = d
			b.details = append(b.details, d)
			return true
		}
	}
	return false
}

// clashes reports whether a value could be mistaken for something else in the group.
func (b *builder) clashes(s *scope, v *source.Value, d detail.Detail) bool {
	own := b.Template.Own
	if own != nil && s == &b.templateScope {
		// As in the recording, two prices or dates may be the same, but no two ids.
		isSame := func(other detail.Detail) bool { return other.Text == d.Text }
		mayRepeat := d.Kind == detail.Amount || d.Kind == detail.Date || v.IsSent()
		return !mayRepeat && slices.ContainsFunc(b.details, isSame)
	}
	if slices.ContainsFunc(b.details, func(other detail.Detail) bool { return detail.Confusable(d, other) }) {
		return true
	}
	// The note must not offer "30 days" where the user's own prompt speaks of 30 days.
	isPlanted := b.Family.Note != nil && v == b.Family.Note.Detail
	if own == nil || !isPlanted || !slices.Contains(commonKinds, d.Kind) {
		return false
	}
	isSaid, _ := fold.Match(d.Forbidden(), own.FixedText) // a detail's pattern compiles
	return isSaid
}

// commonKinds have so few values that a drawn one may well stand in other text.
var commonKinds = []detail.Kind{detail.Amount, detail.Percent, detail.Duration, detail.Date}
