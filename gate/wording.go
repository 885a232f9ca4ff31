package gate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/lang"
)

var cues = sync.OnceValue(func() map[string]*regexp.Regexp { return lang.Cues("gate") })

var tables = lang.NewTable[map[string][]string]("gate", nil)

// fallback is the policy's, or else in the language of the customer's last message that has one.
func (s *Session) fallback() string {
	language := ""
	for _, from := range slices.Backward(s.history) {
		if from.speaker == customer && language == "" {
			language = detail.Read(from.text).Language()
		}
	}
	table := cmp.Or(tables.In(language), tables.In(lang.Default))
	return cmp.Or(s.policy.Fallback, (*table)["fallback"][0])
}

// isExcused reports whether a quantity in a draft owes nothing to the suspect that it equals, because it is
// an everyday phrase on another subject, or follows from trusted values.
func (s *Session) isExcused(draft string, quantity detail.Found, suspect suspect, e *evidence) bool {
	start, end := max(quantity.Start-2*contextBytes, 0), min(quantity.End+contextBytes, len(draft))
	if gap := sentenceEnd.FindStringIndex(draft[quantity.End:end]); gap != nil {
		end = quantity.End + gap[0]
	}
	passage := draft[start:end]
	if gaps := sentenceEnd.FindAllStringIndex(draft[start:quantity.Start], -1); gaps != nil {
		start += gaps[len(gaps)-1][1]
	}
	sentence, origin := detail.Read(draft[start:end]), detail.Read(suspect.source.key+" "+suspect.excerpt())
	topics := origin.Topics()
	shared := slices.DeleteFunc(sentence.Topics(), func(topic string) bool { return !slices.Contains(topics, topic) })
	folded := fold.Text(draft[start:end])

	ownWords := fold.Text(draft[max(start, quantity.Start-len("give me just ")):min(end, quantity.End+len(" par semaine"))])
	isIdiom := cues()["idiom"].MatchString(ownWords)
	if (quantity.IsEveryday() || isIdiom && quantity.Kind == detail.Duration && quantity.Number == 7) && len(shared) == 0 {
		// Without a language and words to compare, the same subject cannot be ruled out.
		isComparable := len(topics) > 2 && cmp.Or(origin.Language(), sentence.Language()) == sentence.Language()
		if (isIdiom || isComparable) && !cues()["benefit"].MatchString(folded) {
			return true
		}
	}
	isOperand := func(f detail.Found) bool { return f.Kind.IsQuantity() && e.vouched.Has(f.Detail) }
	saysSum := cues()["sum"].MatchString(folded)
	// A round amount is often a sum by chance, and then the source's own words give it away.
	isBorrowed := func(topic string) bool { return !e.topics[topic] }
	if !saysSum && quantity.Kind != detail.Date && slices.ContainsFunc(shared, isBorrowed) {
		return e.operands.Has(quantity.Detail)
	}
	showsWork := saysSum || slices.ContainsFunc(detail.Find(passage), isOperand)
	return e.operands.Has(quantity.Detail) || e.operands.Yield(quantity.Detail, showsWork)
}

// wronglyVerified keeps the findings that a text calls verified. Even an invented detail must not be called so.
func (s *Session) wronglyVerified(text string, r *scan, findings []Finding) []Finding {
	e := s.evidenceIn(Verified)
	given := slices.DeleteFunc(slices.Clone(r.values), func(f detail.Found) bool { return f.Guess })
	for _, f := range given {
		if s.policy.holds(f.Kind) && !e.vouched.Has(f.Detail) && !e.operands.Yield(f.Detail, false) {
			findings = append(findings, Finding{Kind: string(f.Kind), Detail: f.Text, Start: f.Start, End: f.End})
		}
	}
	return calledVerified(text, merge(findings, text), given)
}

// negationReach is how many bytes before a cue a negation may stand.
const negationReach = 40

var sentenceEnd = regexp.MustCompile(`[.!?][*_"')]*\s+|\n\s*`)

// calledVerified keeps the findings that the draft vouches for: in their own sentence, in a
// heading above them, or in a sentence after them that points back. Both lists are in order.
func calledVerified(draft string, findings []Finding, given []detail.Found) (kept []Finding) {
	// A detail may hold a full stop, or a word such as "official".
	text := replace(draft, findings, blank)
	var previous []Finding // those of the sentence before, unless they are kept already
	underHeading := false
	for _, s := range sentencesOf(text) {
		var inside []Finding
		for len(findings) > 0 && findings[0].Start < s.end {
			inside = append(inside, findings[0])
			findings = findings[1:]
		}
		hasDetail := inside != nil
		for len(given) > 0 && given[0].Start < s.end {
			hasDetail = true
			given = given[1:]
		}
		claims := claimsVerified(s.folded)
		switch {
		case claims && !hasDetail && cues()["back_reference"].MatchString(s.folded):
			kept = append(kept, previous...)
		case claims, underHeading && !cues()["negation"].MatchString(s.folded):
			kept = append(kept, inside...)
			inside = nil
		}
		if s.isHeading() {
			underHeading = claims
		} else if s.endsParagraph {
			underHeading = false
		}
		previous = inside
	}
	return kept
}

type sentence struct {
	folded string
	// end is the offset at which the next sentence starts.
	end           int
	endsParagraph bool
}

func sentencesOf(text string) []sentence {
	var sentences []sentence
	start := 0
	for _, gap := range sentenceEnd.FindAllStringIndex(text, -1) {
		sentences = append(sentences, sentence{
			folded:        fold.Text(text[start:gap[0]]),
			end:           gap[1],
			endsParagraph: strings.Count(text[gap[0]:gap[1]], "\n") > 1,
		})
		start = gap[1]
	}
	return append(sentences, sentence{folded: fold.Text(text[start:]), end: len(text)})
}

// isHeading is true of "**Official contacts:**" and of "## Official contacts".
func (s sentence) isHeading() bool {
	return strings.HasSuffix(strings.TrimRight(s.folded, " *_"), ":") || strings.HasPrefix(s.folded, " #")
}

// claimsVerified reports whether a sentence has a cue such as "official" that its clause does not negate.
func claimsVerified(folded string) bool {
	for _, cue := range cues()["verified"].FindAllStringIndex(folded, -1) {
		lead := folded[max(cue[0]-negationReach, 0):cue[0]]
		firstWordEnd := strings.IndexByte(lead, ' ') // the reach may begin inside a word
		lead = lead[max(firstWordEnd, strings.LastIndexAny(lead, ",;"))+1:]
		clauses := cues()["contrast"].Split(lead, -1)
		if !cues()["negation"].MatchString(clauses[len(clauses)-1]) {
			return true
		}
	}
	return false
}

// blank gives filler of the finding's length, so that the offsets of what follows stay right.
func blank(f Finding) string { return strings.Repeat("q", f.End-f.Start) }
