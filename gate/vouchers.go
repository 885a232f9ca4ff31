package gate

import (
	"slices"

	"example.com/hearsay/internal/detail"
)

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
