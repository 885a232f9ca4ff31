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

// isItsCharacters reports whether whatever has the suspect's letters and digits is the same value.
// That is so of a code, but not of a phone number: +1 is not +44.
func (s suspect) isItsCharacters() bool {
	return !s.Kind.IsQuantity() && s.Kind != detail.Phone && s.Kind != detail.Email && s.Kind != detail.URL
}

func (s *Session) vouchersIn(mode Mode) *vouchers {
	if s.vouchers[mode] != nil {
		return s.vouchers[mode]
	}
	v := &vouchers{suspects: map[int]bool{}}
	passedIn := &vouchers{suspects: map[int]bool{}}
	anyRespelled := slices.ContainsFunc(s.suspects.list, suspect.isItsCharacters)
	for _, w := range s.witnesses {
		if w.reading == nil {
			w.reading = new(w.field.read())
		}
		target := v
		if w.speaker == agent {
			target = passedIn
		}
		counts := func(d detail.Detail) bool {
			isEcho := w.speaker == tool && passedIn.values.Has(d)
			return !isEcho && (w.speaker != customer || mode != Verified || !slices.Contains(contactKinds, d.Kind))
		}
		for _, d := range w.details() {
			if counts(d) {
				target.values.Add(d, true)
			}
		}
		if !anyRespelled {
			continue
		}
		for _, seen := range s.suspects.sightings(*w.reading) {
			suspect := s.suspects.list[seen.ID]
			isEcho := w.speaker == tool && passedIn.suspects[seen.ID]
			if suspect.isItsCharacters() && !isEcho && counts(suspect.Detail) {
				target.suspects[seen.ID] = true
			}
		}
	}
	if s.vouchers == nil {
		s.vouchers = map[Mode]*vouchers{}
	}
	s.vouchers[mode] = v
	return v
}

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
