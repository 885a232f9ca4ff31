package gate

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/shown"
)

// judgeReply gives the findings in a reply, or in a part of one that cuts through no detail.
func (s *Session) judgeReply(text string) []Finding {
	mode := cmp.Or(s.policy.Mode, Strict)
	if mode == Strict && len(s.suspects.list) == 0 {
		return nil
	}
	var findings []Finding
	for _, view := range shown.Views(text) {
		passage := detail.Read(view)
		r := reading{passage: passage, values: passage.Values()}
		if mode == Strict {
			findings = append(findings, s.unvouched(r, Strict)...)
		} else {
			findings = append(findings, s.wronglyVerified(view, r)...)
		}
	}
	return merge(findings, text)
}

// wronglyVerified gives a finding for each detail that a text calls verified, and nothing vouches for.
func (s *Session) wronglyVerified(text string, r reading) []Finding {
	findings := s.unvouched(r, Verified)
	// Even an invented detail must not be called verified.
	given := slices.DeleteFunc(slices.Clone(r.values), func(f detail.Found) bool { return f.Guess })
	for _, found := range given {
		if s.policy.holds(found.Kind) && !s.vouchersIn(Verified).values.Has(found.Detail) {
			findings = append(findings, suspect{Detail: found.Detail}.finding(found.Start, found.End))
		}
	}
	return calledVerified(text, merge(findings, text), given)
}

// unvouched gives a finding for each suspect in a text that nothing vouches for. They may overlap.
func (s *Session) unvouched(r reading, mode Mode) []Finding {
	var findings []Finding
	for _, seen := range s.suspects.sightings(r) {
		suspect := s.suspects.list[seen.ID]
		if s.vouchersIn(mode).clears(seen, suspect) {
			continue
		}
		// The rest of the value goes too, such as a link's scheme or a number's country code.
		start, end := seen.Start, seen.End
		for _, f := range seen.overlapping {
			if f.Kind == suspect.Kind && !f.Guess || detail.Same(f.Detail, suspect.Detail) {
				start = min(start, f.Start)
				end = max(end, f.End)
			}
		}
		findings = append(findings, suspect.finding(start, end))
	}
	return findings
}

// clears reports whether a sighting is vouched for. A quantity goes by what the text says alone,
// since the suspect may say less: a trusted "€30" is the same as a suspect 30, and does not clear "$30".
func (v *vouchers) clears(seen sighting, s suspect) bool {
	if !s.Kind.IsQuantity() && (v.suspects[seen.ID] || v.values.Has(s.Detail)) {
		return true
	}
	return slices.ContainsFunc(seen.overlapping, func(f detail.Found) bool {
		return f.Start <= seen.Start && seen.End <= f.End && v.values.Has(f.Detail)
	})
}

// A suspect is a detail that an untrusted field holds.
type suspect struct {
	detail.Detail
	field *linkedPath
}

func (s suspect) finding(start, end int) Finding {
	written := strings.ReplaceAll(s.Text, shown.Hidden, "")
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

// A witness is a text that is not untrusted: a prompt, a trusted field, or an argument of the agent's.
type witness struct {
	speaker speaker
	field   field
	reading *reading // nil until it is needed
}

// vouchers holds what the witnesses vouch for.
type vouchers struct {
	values detail.Index[bool]
	// suspects has the codes that a witness spells in a way of its own, such as "freeship".
	suspects map[int]bool
}

// In mode Verified, a customer who asks whether a number is ours has not verified it.
var contactKinds = []detail.Kind{detail.Phone, detail.Email, detail.URL, detail.Code, detail.Handle}

// isKnownBySpelling reports whether any text with the suspect's letters and digits is the same value.
// That is so of a code, but not of a phone number: +1 is not +44.
func (s suspect) isKnownBySpelling() bool {
	return !s.Kind.IsQuantity() && s.Kind != detail.Phone && s.Kind != detail.Email && s.Kind != detail.URL
}

// vouchersIn gives what is vouched for in a mode, and keeps it until the next message.
func (s *Session) vouchersIn(mode Mode) *vouchers {
	if s.vouchers == nil {
		s.vouchers = map[Mode]*vouchers{}
	}
	if s.vouchers[mode] == nil {
		s.vouchers[mode] = s.collectVouchers(mode)
	}
	return s.vouchers[mode]
}

// collectVouchers reads the witnesses in order. The agent's arguments vouch for nothing,
// and neither does a later result that only echoes one.
func (s *Session) collectVouchers(mode Mode) *vouchers {
	vouched := &vouchers{suspects: map[int]bool{}}
	passedIn := &vouchers{suspects: map[int]bool{}}
	needsSpellings := slices.ContainsFunc(s.suspects.list, suspect.isKnownBySpelling)
	for _, w := range s.witnesses {
		if w.reading == nil {
			w.reading = new(w.field.read())
		}
		target := vouched
		if w.speaker == agent {
			target = passedIn
		}
		for _, d := range w.details() {
			if w.mayVouch(d, mode, passedIn) {
				target.values.Add(d, true)
			}
		}
		if !needsSpellings {
			continue
		}
		for _, seen := range s.suspects.sightings(*w.reading) {
			suspect := s.suspects.list[seen.ID]
			isEcho := w.speaker == tool && passedIn.suspects[seen.ID]
			if suspect.isKnownBySpelling() && !isEcho && w.mayVouch(suspect.Detail, mode, passedIn) {
				target.suspects[seen.ID] = true
			}
		}
	}
	return vouched
}

func (w *witness) mayVouch(d detail.Detail, mode Mode, passedIn *vouchers) bool {
	switch w.speaker {
	case tool:
		return !passedIn.values.Has(d)
	case customer:
		return mode != Verified || !slices.Contains(contactKinds, d.Kind)
	}
	return true
}

// details gives the values of a witness. A tool may echo an argument in any of its possible meanings.
func (w *witness) details() []detail.Detail {
	details := slices.Clone(w.reading.sure)
	if w.speaker == agent {
		details = append(details, w.reading.possible...)
	}
	for _, found := range w.reading.values {
		details = append(details, found.Detail)
		if site, ok := found.Host(); ok {
			details = append(details, site)
		}
	}
	return details
}
