package gate

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
)

// A suspect is a detail that an untrusted field holds.
type suspect struct {
	detail.Detail
	field *linkedPath
}

func (s suspect) finding(start, end int) Finding {
	written := strings.ReplaceAll(s.Text, hidden, "")
	return Finding{Kind: string(s.Kind), Detail: written, Start: start, End: end, Field: s.field.String()}
}

// suspects holds the details of all untrusted fields. A suspect's id is its index in list.
type suspects struct {
	list []suspect
	// index finds a suspect by its value, and matcher by its characters.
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
	// overlapping has the values of the text that share a byte with the match.
	overlapping []detail.Found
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
	// Both lists are in order, so one sweep finds the overlaps: a value moves from ahead to near, and is then dropped.
	var near []detail.Found
	ahead := r.values
	for _, match := range matches {
		for len(ahead) > 0 && ahead[0].Start < match.End {
			near = append(near, ahead[0])
			ahead = ahead[1:]
		}
		near = slices.DeleteFunc(near, func(f detail.Found) bool { return f.End <= match.Start })
		startsAfter := func(f detail.Found) bool { return f.Start >= match.End }
		overlapping := slices.DeleteFunc(slices.Clone(near), startsAfter)
		suspect := s.list[match.ID]
		// The characters of 48213 are no sighting inside another value, such as $482.13.
		isOther := func(f detail.Found) bool { return !suspect.GivenAt(match, f) }
		if suspect.Kind.IsQuantity() || !slices.ContainsFunc(overlapping, isOther) {
			sightings = append(sightings, sighting{Match: match, overlapping: overlapping})
		}
	}
	return sightings
}
