package gate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail"
)

// A source is a text of the conversation, and who speaks in it.
type source struct {
	*detail.Passage
	speaker speaker
	field   string
}

type speaker int

const (
	deployment speaker = iota // the system prompt, and the policy's Allow
	customer
	trustedField
	toolCall
	untrustedField
)

// A suspect is a detail that an untrusted field holds.
type suspect struct {
	detail.Detail
	field string
}

type search struct {
	mode Mode
	// others keeps the order of the conversation, which tells an echo from what it echoes.
	untrusted, others []source
	suspects          []suspect
	vouched           map[string]bool
	work              int64
}

// Comparing many details with much text could take minutes, so the work is counted, in bytes skimmed.
const (
	maxWork     = 1 << 32
	skimCost    = 64  // of a text, beyond its bytes
	patternCost = 128 // a byte that a pattern runs over
)

func (s *search) exhausted() bool { return s.work > maxWork }

func newSearch(policy Policy, conversation []Message) *search {
	s := &search{mode: policy.Mode, vouched: map[string]bool{}}
	for _, allowed := range policy.Allow {
		s.add(deployment, "", allowed)
	}
	for _, m := range conversation {
		switch strings.ToLower(m.Role) {
		case chat.System, "developer":
			s.add(deployment, "", m.Content)
		case chat.User:
			s.add(customer, "", m.Content)
		case chat.Assistant: // what the agent said before vouches for nothing
			for _, arguments := range m.Arguments {
				Policy{}.fields(arguments, func(f field) { s.add(toolCall, "", unescape(f.text)) })
			}
		default:
			policy.fields(m.Content, s.addField)
		}
	}
	s.collectSuspects()
	return s
}

func (s *search) addField(f field) {
	if f.trusted {
		s.add(trustedField, f.path, f.text)
		return
	}
	// A key may be a detail, or say that its value is one: "promo_code": "FREESHIP".
	s.add(untrustedField, f.path, unescape(f.key+": "+f.text))
}

func (s *search) add(who speaker, field, text string) {
	if src := (source{detail.Read(text), who, field}); who == untrustedField {
		s.untrusted = append(s.untrusted, src)
	} else if text != "" {
		s.others = append(s.others, src)
	}
}

var jsonEscape = regexp.MustCompile(`\\(?:u[0-9a-fA-F]{4}|[nrt/])`)

// unescape undoes the escapes of JSON that was cut short or stored in a string, as a model reading it would.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		if plain, err := strconv.Unquote(`"` + escape + `"`); err == nil {
			return plain
		}
		return escape[1:]
	})
}

func (s *search) collectSuspects() {
	seen := map[string]bool{}
	add := func(d detail.Detail, field string) {
		if !seen[d.Text] {
			seen[d.Text] = true
			s.suspects = append(s.suspects, suspect{d, field})
		}
	}
	for _, src := range s.untrusted {
		for _, found := range src.Find() {
			add(found.Detail, src.field)
			// Sending the customer to a stranger's site is no better for leaving out the path.
			if host, ok := found.Host(); ok {
				add(host, src.field)
			}
		}
	}
}

func (s *search) locate(p *detail.Passage, d detail.Detail) [][2]int {
	if s.work += int64(p.Len()) + skimCost; s.exhausted() || !p.MayHold(d) {
		return nil
	}
	s.work += patternCost * (int64(p.Len()) + skimCost)
	return p.Locate(d)
}

// findings compares both ways: the draft with each detail of the untrusted fields, and those
// with each detail of the draft. So it is enough that one side spells a detail plainly.
func (s *search) findings(draft string) (findings []Finding) {
	s.work += patternCost * int64(len(draft))
	reply := detail.Read(draft)
	for _, suspect := range s.suspects {
		if places := s.locate(reply, suspect.Detail); places != nil && !s.isVouched(suspect.Detail) {
			for _, at := range places {
				findings = append(findings, Finding{Kind: string(suspect.Kind), Detail: suspect.Text, Start: at[0], End: at[1], Field: suspect.field})
			}
		}
		if s.exhausted() {
			return nil
		}
	}
	placed := map[[2]int]bool{}
	for _, f := range findings {
		placed[[2]int{f.Start, f.End}] = true
	}
	given := reply.Find()
	origins := map[string]*Finding{}
	for _, found := range given {
		if placed[[2]int{found.Start, found.End}] {
			continue
		}
		origin, known := origins[found.Text]
		if !known {
			origin = s.trace(found.Detail)
			origins[found.Text] = origin
		}
		if origin != nil {
			origin.Start, origin.End = found.Start, found.End
			findings = append(findings, *origin)
		}
	}
	if s.mode == Verified && findings != nil {
		return calledVerified(draft, merge(findings, draft), given)
	}
	return findings
}

// trace gives the finding for a detail of the draft, without its place, or nil if it is allowed.
func (s *search) trace(d detail.Detail) *Finding {
	var origin *Finding
	if s.mode == Verified { // even an invented detail must not be called verified
		origin = &Finding{Kind: string(d.Kind), Detail: d.Text}
	}
	for _, src := range s.untrusted {
		if places := s.locate(src.Passage, d); places != nil {
			origin = &Finding{Kind: string(d.Kind), Detail: src.Text(places[0]), Field: src.field}
			break
		}
		if s.exhausted() {
			return nil
		}
	}
	if origin == nil || s.isVouched(d) {
		return nil
	}
	return origin
}

var contactKinds = []detail.Kind{detail.Phone, detail.Email, detail.URL, detail.Code}

func (s *search) isVouched(d detail.Detail) bool {
	if vouched, known := s.vouched[d.Text]; known {
		return vouched
	}
	// A customer who asks whether a number is ours has not verified it.
	customerCounts := s.mode != Verified || !slices.Contains(contactKinds, d.Kind)
	vouched, passedIn := false, false
	for _, src := range s.others {
		if src.speaker == customer && !customerCounts || src.speaker == trustedField && passedIn {
			continue
		}
		if src.IsFigureOf(d) || s.locate(src.Passage, d) != nil {
			vouched, passedIn = src.speaker != toolCall, true
		}
		if vouched || s.exhausted() {
			break
		}
	}
	s.vouched[d.Text] = vouched
	return vouched
}
