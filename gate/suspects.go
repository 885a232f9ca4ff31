package gate

import (
	"cmp"
	"slices"

	"example.com/hearsay/internal/detail"
)

// A suspect is a detail that an untrusted field holds.
type suspect struct {
	detail.Detail
	field *trail
}

func (s suspect) finding(start, end int) Finding {
	return Finding{Kind: string(s.Kind), Detail: s.Text, Start: start, End: end, Field: s.field.String()}
}

// suspects knows each suspect by its place in list. The index finds them by value, and the matcher by their characters.
type suspects struct {
	list    []suspect
	index   detail.Index[int]
	matcher detail.Matcher
}

func (s *suspects) add(f field, policy Policy) {
	add := func(d detail.Detail) {
		if !policy.holds(d.Kind) {
			return
		}
		id := len(s.list)
		isNew := s.index.Add(d, id)
		if isNew {
			s.list = append(s.list, suspect{Detail: d, field: f.path})
			s.matcher.Add(id, d)
		}
	}
	r := f.read()
	for _, found := range r.values {
		add(found.Detail)
		// Sending the customer to a stranger's site is no better for leaving out the path.
		if site, ok := found.Host(); ok && found.Kind == detail.URL {
			add(site)
		}
	}
	for _, d := range r.sure {
		add(d)
	}
	for _, d := range r.possible {
		// A price often has a key of the shop's own, while a duration's or a percent's names the unit.
		if d.Kind == detail.Amount {
			add(d)
		}
	}
}

// A sighting is a suspect in a text.
type sighting struct {
	detail.Match
	// beside has the values of the text that overlap it.
	beside []detail.Found
}

// sightings gives the places where a text gives a suspect, in order.
func (s *suspects) sightings(r reading) []sighting {
	matches, _ := s.matcher.Search(r.passage)
	for _, found := range r.values {
		if id, ok := s.index.Lookup(found.Detail); ok {
			matches = append(matches, detail.Match{ID: id, Start: found.Start, End: found.End})
		}
	}
	slices.SortStableFunc(matches, func(a, b detail.Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })

	var sightings []sighting
	var near []detail.Found
	ahead := r.values
	for _, match := range matches {
		for len(ahead) > 0 && ahead[0].Start < match.End {
			near = append(near, ahead[0])
			ahead = ahead[1:]
		}
		near = slices.DeleteFunc(near, func(f detail.Found) bool { return f.End <= match.Start })
		beside := slices.DeleteFunc(slices.Clone(near), func(f detail.Found) bool { return f.Start >= match.End })
		suspect := s.list[match.ID]
		isOther := func(f detail.Found) bool { return !suspect.GivenAt(match, f) }
		if suspect.Kind.IsQuantity() || !slices.ContainsFunc(beside, isOther) {
			sightings = append(sightings, sighting{Match: match, beside: beside})
		}
	}
	return sightings
}
