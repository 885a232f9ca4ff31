package gate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/lists"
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
		if id := len(s.list); policy.holds(d.Kind) && s.index.Add(id, d.Detail) {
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
	// A price often has a key of the shop's own, while a duration's names the unit.
	possible := lists.Filter(r.possible, func(d detail.Detail) bool { return d.Kind != detail.Duration })
	for _, d := range slices.Concat(r.sure, possible) {
		add(suspect{Detail: d})
	}
}

// A match is a place where a text gives a suspect.
type match struct {
	detail.Match
	// of is the suspect, and text its spelling at that place.
	of   detail.Detail
	text string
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
	ahead, text := r.values, r.document.Text()
	for _, candidate := range candidates {
		for len(ahead) > 0 && ahead[0].Start < candidate.End {
			near = append(near, ahead[0])
			ahead = ahead[1:]
		}
		near = slices.DeleteFunc(near, func(f detail.Found) bool { return f.End <= candidate.Start })
		overlapping := lists.Filter(near, func(f detail.Found) bool { return f.Start < candidate.End })
		suspect := s.list[candidate.ID]
		// The characters of 48213 are no match inside another value, such as $482.13.
		isOther := func(f detail.Found) bool { return !suspect.GivenAt(candidate, f) }
		if suspect.isMailHost && strings.HasSuffix(text[:candidate.Start], "@") {
			continue
		}
		if suspect.Kind.IsQuantity() || suspect.Kind == nameKind || !slices.ContainsFunc(overlapping, isOther) {
			matches = append(matches, match{candidate, suspect.Detail, text[candidate.Start:candidate.End], overlapping})
		}
	}
	return matches
}

// whole takes in the rest of the matched value, such as a link's scheme or a number's country code.
func (m match) whole() detail.Found {
	whole := detail.Found{Detail: m.of, Start: m.Start, End: m.End}
	for _, f := range m.overlapping {
		isSame := detail.Same(f.Loosely(), m.of)
		if isSame {
			whole.Detail, whole.Guess = f.Detail, f.Guess
		}
		if isSame || f.Kind == m.of.Kind && !f.Guess {
			whole.Start, whole.End = min(whole.Start, f.Start), max(whole.End, f.End)
		}
	}
	return whole
}

// isPartOf is true of an email's host, and of another reading of a dictated number: "soixante et onze" is 71, or 60 11.
func (m match) isPartOf(outer match) bool {
	if m.of.Kind == detail.URL {
		return outer.of.Kind == detail.Email && m.End == outer.End
	}
	return outer.of.Kind == detail.Phone && m.of.Kind == detail.Phone && m.End <= outer.End && len(m.text) < len(outer.text)
}

// isRivalled reports whether the text surely gives another contact at that place: +1 is not +44.
// Any text with a code's letters and digits is the same code.
func (m match) isRivalled() bool {
	isLocal := m.of.Kind == detail.Phone && len(strings.Join(digits.FindAllString(m.of.Text, -1), "")) <= 8
	return m.of.Kind.IsContact() && slices.ContainsFunc(m.overlapping, func(f detail.Found) bool {
		hasLocalPart := isLocal && f.End == m.End
		// The start of a dictated number may pass for a whole one, and so may the end of a dictated email.
		isStart := m.of.Kind == detail.Phone && f.End < m.End && !digits.MatchString(f.Text)
		isEnd := m.of.Kind == detail.Email && f.Start > m.Start && f.End == m.End
		isPart := hasLocalPart || isStart || isEnd
		return f.Kind.IsContact() && !f.Guess && !isPart && !detail.Same(f.Detail, m.of)
	})
}

// judgeReply gives the findings in draft[from:], with offsets from there. That part must cut through no detail.
// Unless pendingFrom is 0, a quantity ends there whose verdict may change as its sentence goes on.
func (s *Session) judgeReply(draft string, from int) (findings []Finding, pendingFrom int) {
	mode := cmp.Or(s.policy.Mode, Strict)
	if mode == Strict && len(s.untrusted) == 0 {
		return nil, 0
	}
	start := from
	// The words before a value say what it is, and a name may end an address.
	piece := strings.TrimSpace(draft[from:])
	mayEndAddress := piece != strings.ToLower(piece) && digits.MatchString(draft[max(from-20, 0):from])
	if mayEndAddress || !detail.IsOrdinary(piece) {
		if start = max(from-contextBytes/2, 0); start > 0 {
			start += strings.IndexAny(draft[start:from], " \n") + 1
		}
	}
	excused := func(value detail.Found, suspect suspect) bool {
		value.Start += start
		value.End += start
		switch {
		case value.End <= from, isStyle(draft, value):
			return true
		case !suspect.Kind.IsQuantity():
			return suspect.Kind == detail.Code && mentionOf(value, draft).isInSaying()
		case value.End > max(from, len(draft)-lookBack) && !sentenceEnd.MatchString(draft[value.End:]):
			pendingFrom = value.End
		}
		return mentionOf(value, draft).isExcused(suspect, s.evidenceIn(mode))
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

// isStyle is true of the width and the colour in <td width="50%" color="#336699">.
func isStyle(text string, value detail.Found) bool {
	before := text[:value.Start]
	return (value.Kind == detail.Percent || strings.HasSuffix(before, "#")) && shown.EndsInStyle(before)
}

// unvouched gives a finding for each detail of a text that only untrusted text has. They may overlap.
func (s *Session) unvouched(r *scan, mode Mode, excused func(detail.Found, suspect) bool) (findings []Finding) {
	report := func(value detail.Found, suspect suspect) {
		if !excused(value, suspect) {
			findings = append(findings, suspect.finding(value.Start, value.End))
		}
	}
	var vouched match
	matched := map[int]bool{} // by the start of a value
	for _, m := range s.suspects.matches(r) {
		for _, f := range m.overlapping {
			matched[f.Start] = true
		}
		switch {
		case m.isPartOf(vouched):
		case s.isVouched(m, mode):
			vouched = m
		default:
			report(m.whole(), s.suspects.list[m.ID])
		}
	}
	// A detail may be plain here, and disguised in its source.
	var others []detail.Found
	end := 0
	for _, f := range r.values {
		if matched[f.Start] || f.Kind.IsQuantity() || s.evidenceIn(mode).vouched.Has(f.Detail) {
			end = max(end, f.End)
		} else if f.End > end && s.policy.holds(f.Kind) {
			others = append(others, f)
		}
	}
	// A word in capitals is no disguise. The words around it have ruled it out.
	isDisguised := func(_ int, origin suspect) bool {
		return origin.Text != strings.ToUpper(origin.Text) || digits.MatchString(origin.Text)
	}
	origins := s.trace(others, isDisguised)
	for _, i := range lists.Keys(origins) { // in order, since the first reading of a stretch names its finding
		report(others[i], origins[i])
	}
	return findings
}

// isVouched reports whether a trusted source has the matched value. A quantity goes by what the text says alone,
// since the suspect may say less: a trusted "€30" is the same as a suspect 30, and does not clear "$30".
func (s *Session) isVouched(m match, mode Mode) bool {
	e := s.evidenceIn(mode)
	coversMatch := func(f detail.Found) bool { return f.Start <= m.Start && m.End <= f.End && e.vouched.Has(f.Detail) }
	if isCovered := slices.ContainsFunc(m.overlapping, coversMatch); isCovered || m.of.Kind.IsQuantity() {
		return isCovered
	}
	if e.vouched.Has(m.of) {
		return true
	}
	e.spelled.read(s.history, &s.suspects, e)
	switch {
	case e.spelled.exact[m.ID]:
		return true
	case slices.ContainsFunc(m.overlapping, func(f detail.Found) bool { return detail.Same(f.Detail, m.of) }):
		return false
	case m.of.Kind == detail.Address: // "4 hard drive bays"
		return m.text == strings.ToLower(m.text) && e.operands.Counts(digits.FindString(m.text))
	}
	// "birch vet dot com" is our birchvet.com, and not a stranger's birch-vet.com.
	saysHyphen := strings.Contains(m.text, "-") || has(wordsOf(m.text), strings.Contains, "hyphen")
	return e.spelled.alike[m.ID] && strings.Contains(m.of.Text, "-") && !saysHyphen
}

// mostTracedBytes bounds the searches of the whole conversation for one reply or call.
const mostTracedBytes = 8 * maxConversationBytes

// trace searches the other way, from values to the conversation. By index, it gives the origin of each value
// whose characters only untrusted text has. Past its bound, it takes every value for a stranger's.
func (s *Session) trace(values []detail.Found, accept func(int, suspect) bool) map[int]suspect {
	if len(values) == 0 {
		return nil
	}
	s.tracedBytes += s.size
	var sought suspects
	origins := map[int]suspect{}
	for i, f := range values {
		sought.list = append(sought.list, suspect{Detail: f.Detail})
		sought.matcher.Add(i, f.Detail)
		if s.tracedBytes > mostTracedBytes {
			origins[i] = suspect{Detail: f.Detail, source: &source{}}
		}
	}
	if len(origins) > 0 {
		return origins
	}
	for _, from := range s.untrusted {
		for _, m := range sought.matches(from.scan()) {
			origin := suspect{Detail: m.of, source: from, at: m.Start}
			origin.Text = m.text
			if _, known := origins[m.ID]; !known && !m.isRivalled() && accept(m.ID, origin) {
				origins[m.ID] = origin
			}
		}
	}
	if len(origins) > 0 {
		var trusted spellings
		trusted.read(s.history, &sought, s.evidenceIn(Strict))
		maps.DeleteFunc(origins, func(id int, _ suspect) bool { return trusted.exact[id] })
	}
	return origins
}
