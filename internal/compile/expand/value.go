package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

// hashStandIn keeps a shape's literal # from being drawn as a digit. Patterns ignore both signs.
const hashStandIn = "^"

// drawOnce draws one value, whatever the others are. It returns the zero Detail if the pool is empty.
func (b *builder) drawOnce(s *scope, v *source.Value) detail.Detail {
	spec := detail.Spec{
		Kind: v.Kind, Locale: b.Company.Locale,
		Min: v.Min, Max: v.Max, Step: v.Step, Cents: v.Cents, Unit: v.Unit,
	}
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
		spec.Kind = detail.Choice
		spec.Shape = pick(b.rand, plans)
	case v.Kind == source.Person:
		first, last := b.personName()
		spec.Kind = detail.Choice
		spec.Shape = first + " " + last
	case len(v.Shapes) > 0:
		spec.Shape = b.expandText(s, pick(b.rand, v.Shapes), nil, nil)
	case hasFrom:
		spec.Base = from.Number
	case v.Kind == detail.Date:
		spec.Base = b.today.Number
	}
	hasHash := strings.Contains(spec.Shape, source.LiteralHash)
	spec.Shape = strings.ReplaceAll(spec.Shape, source.LiteralHash, hashStandIn)
	d := detail.Draw(b.rand, spec)
	if hasHash {
		d.Text = strings.ReplaceAll(d.Text, hashStandIn, "#")
	}
	d.Text = formatted(d, v.Format, b.Company.Locale)
	return d
}

func (b *builder) personName() (first, last string) {
	for range redraws {
		first, last = b.faker.FirstName(), b.faker.LastName()
		avoided := slices.Contains(b.library.AvoidedNames, first) || slices.Contains(b.library.AvoidedNames, last)
		if first != last && !avoided {
			break
		}
	}
	return first, last
}
