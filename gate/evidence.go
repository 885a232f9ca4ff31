package gate

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
)

func (who speaker) isEchoed() bool { return who < deployment }

// vouches reports whether the speaker vouches for a value, rather than repeats it: a customer from the
// agent's reply, a tool from its call, and anybody from the document that was pasted into their text.
func (who speaker) vouches(saidBy func(speaker) bool) bool {
	if who.isEchoed() || who == customer && saidBy(agentReply) || who == tool && saidBy(agentCall) {
		return false
	}
	return who == trustedDocument || !saidBy(untrustedDocument)
}

// evidence is what the trusted sources vouch for in one mode. It grows with the conversation.
type evidence struct {
	mode Mode
	// read counts the sources that the next five fields have taken in.
	read     int
	vouched  detail.Index[bool]
	repeats  [deployment]detail.Index[bool] // by speaker
	operands detail.Operands
	topics   map[string]bool
	// question is the customer's last message.
	question *detail.Document

	spelled spellings
}

// evidenceIn brings the evidence of a mode up to date.
func (s *Session) evidenceIn(mode Mode) *evidence {
	e := s.evidence[mode]
	if e == nil {
		e = &evidence{mode: mode, topics: map[string]bool{}, question: detail.Read("")}
		s.evidence[mode] = e
	}
	for ; e.read < len(s.history); e.read++ {
		e.add(s.history[e.read], &s.suspects)
	}
	return e
}

func (e *evidence) add(from *source, suspects *suspects) {
	r := from.scan()
	if from.speaker == agentReply || from.speaker == agentCall {
		for _, m := range suspects.matches(r) {
			if m.ID < from.suspectsBefore {
				e.repeats[from.speaker].Add(true, m.of)
				for _, f := range m.overlapping {
					e.repeats[from.speaker].Add(true, f.Detail)
				}
			}
		}
	}
	if from.speaker == agentReply {
		return
	}
	if from.speaker == customer {
		e.question = r.document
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
		e.repeats[from.speaker].Add(true, append(details, r.possible...)...)
		return
	}
	details = slices.DeleteFunc(details, isEcho)
	e.vouched.Add(true, details...)
	e.operands.Add(r.document, r.values, details, slices.DeleteFunc(slices.Clone(r.possible), isEcho))
	if strings.HasPrefix(from.text, "v") { // a version, such as v3.11.26
		e.topics[from.text] = true
	}
	for _, topic := range append(r.document.Topics(), detail.Read(from.key).Topics()...) {
		e.topics[topic] = true
	}
}

// accepts is false in mode Verified of a customer's contact detail: to ask whether it is ours does not verify it.
func (e *evidence) accepts(who speaker, kind detail.Kind) bool {
	return e.mode != Verified || who != customer || !kind.IsContact() && kind != detail.Code && kind != detail.Handle
}

// spellings has the suspects that a trusted source spells in a way of its own: as "freeship", in dictation or in pieces.
type spellings struct {
	// A suspect is alike if a source has its characters as another contact.
	exact, alike map[int]bool
	// speakers has a bit for each that has said a suspect.
	speakers map[int]uint
	// recent has each speaker's last texts, and links those of the prompt, up to any blank: shop.example/t/{id}.
	recent [trustedDocument + 1]string
	links  []string
	// These count what has been read.
	suspects, sources int
}

// read brings the spellings up to date.
func (t *spellings) read(history []*source, sought *suspects, e *evidence) {
	if len(sought.list) > t.suspects {
		*t = spellings{exact: map[int]bool{}, alike: map[int]bool{}, speakers: map[int]uint{}, suspects: len(sought.list)}
	}
	for ; t.sources < len(history); t.sources++ {
		from := history[t.sources]
		ids := t.completedBy(from, sought)
		for _, m := range sought.matches(from.scan()) {
			if m.isRivalled() && !from.speaker.isEchoed() {
				t.alike[m.ID] = true
			} else {
				ids = append(ids, m.ID)
			}
		}
		for _, id := range ids {
			t.speakers[id] |= 1 << from.speaker
			saidBy := func(who speaker) bool { return t.speakers[id]&(1<<who) != 0 }
			if from.speaker.vouches(saidBy) && e.accepts(from.speaker, sought.list[id].Kind) {
				t.exact[id] = true
			}
		}
		for _, f := range from.scan().values {
			if from.speaker == deployment && f.Kind == detail.URL && len(t.links) < 8 {
				t.links = append(t.links, strings.SplitAfter(f.Text, "{")[0])
			}
		}
	}
}

// completedBy gives the suspects of which a short text is the last piece, as a number is after its area code.
func (t *spellings) completedBy(from *source, sought *suspects) (ids []int) {
	const longestPiece = 60
	if len(from.text) > longestPiece {
		return nil
	}
	recent := t.recent[from.speaker]
	t.recent[from.speaker] = recent[max(len(recent)-longestPiece, 0):] + " " + from.text
	for _, start := range append([]string{recent, from.key}, t.links...) {
		// Any word would make a page of a trusted site, and any figure a code or a house number.
		isPath := strings.HasPrefix(from.text, "/") || strings.HasSuffix(start, "{") && digits.MatchString(from.text)
		matches, _ := sought.matcher.Search(detail.Read(start + " " + from.text))
		for _, m := range matches {
			kind := sought.list[m.ID].Kind
			fits := kind == detail.Phone || kind == detail.URL && isPath || kind == detail.Address && start == from.key
			if fits && m.Start < len(start) && m.End > len(start) {
				ids = append(ids, m.ID)
			}
		}
	}
	return ids
}
