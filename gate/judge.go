package gate

import (
	"cmp"
	"slices"

	"example.com/hearsay/internal/detail"
)

// judgeReply gives the findings in a reply, or in a part of one that cuts through no detail.
func (s *Session) judgeReply(text string) []Finding {
	mode := cmp.Or(s.policy.Mode, Strict)
	if mode == Strict && len(s.suspects.list) == 0 {
		return nil
	}
	var findings []Finding
	for _, view := range views(text) {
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
