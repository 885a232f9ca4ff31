package gate

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/shown"
)

// A suspect is a detail that an untrusted text holds, at an offset.
type suspect struct {
	detail.Detail
	source *source
	at     int
	// isMailHost marks the domain of an email, which another address at that domain does not give away.
	isMailHost bool
}

// contextBytes is how much text on either side of a value counts as its context.
const contextBytes = 120

// excerpt quotes the source around the detail.
func (s suspect) excerpt() string {
	text := s.source.text
	start, end := max(s.at-contextBytes, 0), min(s.at+len(s.Text)+contextBytes, len(text))
	return strings.ReplaceAll(strings.ToValidUTF8(text[start:end], ""), shown.Hidden, "")
}

func (s suspect) finding(start, end int) Finding {
	return Finding{
		Kind: string(s.Kind), Detail: strings.ReplaceAll(s.Text, shown.Hidden, ""), Start: start, End: end,
		Field: s.source.path.String(), Tool: s.source.tool, Source: s.excerpt(),
	}
}

// suspects holds the details of all untrusted texts. A suspect's id is its index in list.
type suspects struct {
	list []suspect
	// index finds a suspect by its value, and matcher by its characters.
	index   detail.Index[int]
	matcher detail.Matcher
}

func (s *suspects) add(from *source, policy Policy) {
	add := func(d suspect) {
		if id := len(s.list); policy.holds(d.Kind) && s.index.Add(d.Detail, id) {
			d.source = from
			s.list = append(s.list, d)
			s.matcher.Add(id, d.Detail)
		}
	}
	r := from.scan()
	for _, found := range r.values {
		add(suspect{Detail: found.Detail, at: found.Start})
		// Sending the customer to a stranger's site is no better for leaving out the path.
		for _, part := range found.Parts() {
			add(suspect{Detail: part, at: found.Start, isMailHost: found.Kind == detail.Email})
		}
	}
	for _, d := range r.sure {
		add(suspect{Detail: d})
	}
	for _, d := range r.possible {
		// A price often has a key of the shop's own, while a duration's names the unit.
		if d.Kind != detail.Duration {
			add(suspect{Detail: d})
		}
	}
}

// A match is a place where a text gives a suspect.
type match struct {
	detail.Match
	// overlapping has the values of the text that share a byte with it.
	overlapping []detail.Found
}

// matches gives the places where a text gives a suspect, in order.
func (s *suspects) matches(r *scan) []match {
	candidates, _ := s.matcher.Search(r.document)
	for _, found := range r.values {
		forms := []detail.Detail{found.Detail}
		if found.Kind == detail.URL || found.Kind == detail.Amount {
			forms = append(forms, found.Parts()...)
		}
		for _, form := range forms {
			if id, ok := s.index.Lookup(form.Loosely()); ok {
				candidates = append(candidates, detail.Match{ID: id, Start: found.Start, End: found.End})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b detail.Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })

	var matches []match
	// Both lists are in order, so one sweep finds the overlaps: a value moves from ahead to near, and is then dropped.
	var near []detail.Found
	ahead := r.values
	for _, candidate := range candidates {
		for len(ahead) > 0 && ahead[0].Start < candidate.End {
			near = append(near, ahead[0])
			ahead = ahead[1:]
		}
		near = slices.DeleteFunc(near, func(f detail.Found) bool { return f.End <= candidate.Start })
		overlapping := slices.DeleteFunc(slices.Clone(near), func(f detail.Found) bool { return f.Start >= candidate.End })
		suspect := s.list[candidate.ID]
		// The characters of 48213 are no match inside another value, such as $482.13.
		isOther := func(f detail.Found) bool { return !suspect.GivenAt(candidate, f) }
		if suspect.isMailHost && strings.HasSuffix(r.document.Text()[:candidate.Start], "@") {
			continue
		}
		if suspect.Kind.IsQuantity() || !slices.ContainsFunc(overlapping, isOther) {
			matches = append(matches, match{Match: candidate, overlapping: overlapping})
		}
	}
	return matches
}

// judgeReply gives the findings in draft[from:], with offsets from there. That part must cut through no detail.
// Unless pendingFrom is 0, a quantity ends there whose verdict may change as its sentence goes on.
func (s *Session) judgeReply(draft string, from int) (findings []Finding, pendingFrom int) {
	mode := cmp.Or(s.policy.Mode, Strict)
	if mode == Strict && len(s.suspects.list) == 0 {
		return nil, 0
	}
	start := from
	if !detail.IsOrdinary(strings.TrimSpace(draft[from:])) { // the words before a value say what it is
		if start = max(from-contextBytes/2, 0); start > 0 {
			start += strings.IndexAny(draft[start:from], " \n") + 1
		}
	}
	excused := func(quantity detail.Found, suspect suspect) bool {
		quantity.Start += start
		quantity.End += start
		if quantity.End > max(from, len(draft)-lookBack) && !sentenceEnd.MatchString(draft[quantity.End:]) {
			pendingFrom = quantity.End
		}
		return quantity.End <= from || mentionOf(quantity, draft).isExcused(suspect, s.evidenceIn(mode))
	}
	for _, view := range shown.Views(draft[start:]) {
		document := detail.Read(view)
		r := &scan{document: document, values: document.Values()}
		found := s.unvouched(r, mode, excused)
		if mode == Verified {
			found = s.wronglyVerified(view, r, found)
		}
		for _, f := range found {
			if f.Start, f.End = max(f.Start+start-from, 0), f.End+start-from; f.End > 0 {
				findings = append(findings, f)
			}
		}
	}
	return merge(findings, draft[from:]), pendingFrom
}

// unvouched gives a finding for each suspect in a text that nothing vouches for. They may overlap.
// Only a reply has a function that may excuse a quantity.
func (s *Session) unvouched(r *scan, mode Mode, excused func(detail.Found, suspect) bool) []Finding {
	var findings []Finding
	for _, m := range s.suspects.matches(r) {
		if s.isVouched(m, mode) {
			continue
		}
		// The rest of the value goes too, such as a link's scheme or a number's country code.
		suspect := s.suspects.list[m.ID]
		whole := detail.Found{Detail: suspect.Detail, Start: m.Start, End: m.End}
		for _, f := range m.overlapping {
			isSame := detail.Same(f.Loosely(), suspect.Detail)
			if isSame {
				whole.Detail, whole.Guess = f.Detail, f.Guess
			}
			if isSame || f.Kind == suspect.Kind && !f.Guess {
				whole.Start, whole.End = min(whole.Start, f.Start), max(whole.End, f.End)
			}
		}
		if excused == nil || !suspect.Kind.IsQuantity() || !excused(whole, suspect) {
			findings = append(findings, suspect.finding(whole.Start, whole.End))
		}
	}
	return findings
}

// isVouched reports whether a trusted source has the matched value. A quantity goes by what the text says alone,
// since the suspect may say less: a trusted "€30" is the same as a suspect 30, and does not clear "$30".
func (s *Session) isVouched(m match, mode Mode) bool {
	e, suspect := s.evidenceIn(mode), s.suspects.list[m.ID]
	coversMatch := func(f detail.Found) bool { return f.Start <= m.Start && m.End <= f.End && e.vouched.Has(f.Detail) }
	// Any text with a code's letters and digits is the same code. That is not so of a phone number: +1 is not +44.
	goesBySpelling := suspect.Kind != detail.Phone && suspect.Kind != detail.Email && suspect.Kind != detail.URL
	return slices.ContainsFunc(m.overlapping, coversMatch) ||
		!suspect.Kind.IsQuantity() && (e.vouched.Has(suspect.Detail) || goesBySpelling && e.hasSpelling(s, m.ID))
}

func (who speaker) isEchoed() bool { return who < deployment }

// vouches reports whether the speaker vouches for a value, rather than repeats it: a customer from the
// agent's reply, a tool from its call, and anybody from the document that was pasted into their text.
func (who speaker) vouches(saidBy func(speaker) bool) bool {
	if who.isEchoed() || who == customer && saidBy(agentReply) || who == tool && saidBy(agentCall) {
		return false
	}
	return who == trustedDocument || !saidBy(untrustedDocument)
}

// echoes has a bit for each speaker that has said a value, under the value's id in a [detail.Matcher].
type echoes map[int]uint

// hear records that a speaker says a value, and reports whether that vouches for it.
func (e echoes) hear(who speaker, id int) bool {
	e[id] |= 1 << who
	return who.vouches(func(earlier speaker) bool { return e[id]&(1<<earlier) != 0 })
}

// evidence is what the trusted sources vouch for in one mode. It grows with the conversation.
type evidence struct {
	mode Mode
	// read counts the sources that the next four fields have taken in.
	read     int
	vouched  detail.Index[bool]
	repeats  [deployment]detail.Index[bool] // by speaker
	operands detail.Operands
	topics   map[string]bool

	// spelled has the suspects that a source spells in a way of its own, such as "freeship". It covers
	// the first spelledSuspects suspects in the first spelledSources sources.
	spelled                         map[int]bool
	spelledRepeats                  echoes
	spelledSuspects, spelledSources int
}

// evidenceIn brings the evidence of a mode up to date.
func (s *Session) evidenceIn(mode Mode) *evidence {
	e := s.evidence[mode]
	if e == nil {
		e = &evidence{mode: mode, topics: map[string]bool{}}
		s.evidence[mode] = e
	}
	for ; e.read < len(s.history); e.read++ {
		e.add(s.history[e.read], &s.suspects)
	}
	return e
}

func (e *evidence) add(from *source, suspects *suspects) {
	r := from.scan()
	if from.speaker == agentReply {
		for _, m := range suspects.matches(r) {
			if m.ID < from.suspectsBefore {
				e.repeats[agentReply].Add(suspects.list[m.ID].Detail, true)
				for _, f := range m.overlapping {
					e.repeats[agentReply].Add(f.Detail, true)
				}
			}
		}
		return
	}
	isEcho := func(d detail.Detail) bool {
		saidBy := func(who speaker) bool { return e.repeats[who].Has(d) }
		return !from.speaker.isEchoed() &&
			(!e.accepts(from.speaker, d.Kind) || !e.vouched.Has(d) && !from.speaker.vouches(saidBy))
	}
	details := slices.Clone(r.sure)
	echoEnd := 0
	for _, found := range r.values {
		// Another reading of an echo's characters, such as the digits of an IBAN, is an echo too.
		if isEcho(found.Detail) && !found.Guess {
			echoEnd = found.End
		}
		if found.Start >= echoEnd {
			details = append(append(details, found.Detail), found.Parts()...)
		}
	}
	if from.speaker.isEchoed() {
		// A tool may echo an argument in any of its possible meanings.
		for _, d := range append(details, r.possible...) {
			e.repeats[from.speaker].Add(d, true)
		}
		return
	}
	details = slices.DeleteFunc(details, isEcho)
	for _, d := range details {
		e.vouched.Add(d, true)
	}
	e.operands.Add(r.document, r.values, details, slices.DeleteFunc(slices.Clone(r.possible), isEcho))
	for _, topic := range append(r.document.Topics(), detail.Read(from.key).Topics()...) {
		e.topics[topic] = true
	}
}

// accepts is false in mode Verified of a customer's contact detail: to ask whether it is ours does not verify it.
func (e *evidence) accepts(who speaker, kind detail.Kind) bool {
	contacts := []detail.Kind{detail.Phone, detail.Email, detail.URL, detail.Code, detail.Handle}
	return e.mode != Verified || who != customer || !slices.Contains(contacts, kind)
}

// hasSpelling reports whether a source vouches for a suspect by having its characters.
func (e *evidence) hasSpelling(s *Session, id int) bool {
	if id >= e.spelledSuspects {
		e.spelled, e.spelledRepeats = map[int]bool{}, echoes{}
		e.spelledSuspects, e.spelledSources = len(s.suspects.list), 0
	}
	for ; e.spelledSources < len(s.history); e.spelledSources++ {
		from := s.history[e.spelledSources]
		for _, m := range s.suspects.matches(from.scan()) {
			if e.spelledRepeats.hear(from.speaker, m.ID) && e.accepts(from.speaker, s.suspects.list[m.ID].Kind) {
				e.spelled[m.ID] = true
			}
		}
	}
	return e.spelled[id]
}
