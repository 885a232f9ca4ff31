package gate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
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

// A mention is a quantity or a code in a text, with the words around it.
type mention struct {
	detail.Found
	sentence *detail.Document
	// passage is the sentence with the text before it. before and after are the nearest words, as [wordsOf] gives them.
	passage, before, after string
}

func mentionOf(quantity detail.Found, text string) mention {
	const nearest = 24
	start, end := max(quantity.Start-2*contextBytes, 0), min(quantity.End+contextBytes, len(text))
	if gap := sentenceEnd.FindStringIndex(text[quantity.End:end]); gap != nil {
		end = quantity.End + gap[0]
	}
	passage := text[start:end]
	if gaps := sentenceEnd.FindAllStringIndex(text[start:quantity.Start], -1); gaps != nil {
		start += gaps[len(gaps)-1][1]
	}
	return mention{
		Found: quantity, sentence: detail.Read(text[start:end]), passage: passage,
		before: wordsOf(text[max(start, quantity.Start-nearest):quantity.Start]),
		after:  wordsOf(text[quantity.End:min(end, quantity.End+nearest)]),
	}
}

// wordsOf puts a space on either side of each word, and drops all else.
func wordsOf(text string) string {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return " " + strings.Join(strings.FieldsFunc(fold.Text(text), isGap), " ") + " "
}

// phrases joins the lists of gate.toml in all languages, as [wordsOf] gives them.
var phrases = sync.OnceValue(func() map[string][]string {
	joined := map[string][]string{}
	for _, code := range tables.Codes() {
		for name, list := range *tables.In(code) {
			joined[name] = append(joined[name], lists.Map(list, wordsOf)...)
		}
	}
	return joined
})

// has reports whether some words contain, start with or end with a phrase of the list.
func has(words string, where func(words, phrase string) bool, list string) bool {
	return slices.ContainsFunc(phrases()[list], func(phrase string) bool { return where(words, phrase) })
}

func (m mention) says(list string) bool {
	return has(wordsOf(m.sentence.Text()), strings.Contains, list)
}
func (m mention) follows(list string) bool  { return has(m.before, strings.HasSuffix, list) }
func (m mention) precedes(list string) bool { return has(m.after, strings.HasPrefix, list) }

// isExcused reports whether a quantity in a draft owes nothing to the suspect that it equals, because it is
// a turn of phrase, measures something else, or follows from trusted values.
func (m mention) isExcused(suspect suspect, e *evidence) bool {
	text := suspect.source.text
	origin := mentionOf(detail.Found{Start: suspect.at, End: min(suspect.at+len(suspect.Text), len(text))}, text)
	origin.sentence = detail.Read(suspect.source.key + " " + suspect.excerpt())
	shared := lo.Intersect(m.sentence.Topics(), origin.sentence.Topics())
	return m.isMadeOfCounts(e) || m.isNoPrice(e.question) || m.measuresSomethingElse(origin) ||
		m.isTurnOfPhrase(origin, len(shared) > 0) || m.isDerived(origin, shared, e)
}

func (m mention) isDerived(origin mention, sharedTopics []string, e *evidence) bool {
	if e.operands.Has(m.Detail) || m.follows("roughly") && e.operands.Rounds(m.Detail) {
		return true
	}
	isOperand := func(f detail.Found) bool { return f.Kind.IsQuantity() && e.vouched.Has(f.Detail) }
	saysSum, hasOperand := m.says("sum") || m.IsOdd(), slices.ContainsFunc(detail.Find(m.passage), isOperand)
	showsWork := saysSum || hasOperand || slices.ContainsFunc(strings.Fields(m.passage), e.operands.Counts)
	// A round value is often a sum by chance, and then the source's own words give it away.
	lead := strings.Fields(m.before)
	borrowed := lo.CountBy(sharedTopics, func(topic string) bool { return !e.topics[topic] })
	switch {
	case len(lead) > 3 && strings.HasSuffix(origin.before, wordsOf(strings.Join(lead[len(lead)-3:], " "))),
		borrowed > 0 && m.Kind != detail.Date && !saysSum && !slices.ContainsFunc(m.sentence.Values(), isOperand),
		(borrowed > 1 && !m.IsOdd() || m.says("gift") && origin.says("gift")) && !hasOperand:
		return false
	case m.Kind == detail.Percent && m.Number%100 != 0 && m.says("benefit") && !saysSum &&
		len(digits.FindAllString(m.passage, 2)) < 2:
		return false // nearly any two prices make some discount
	}
	if !hasOperand { // no sentence before it shows any work
		m.passage = m.sentence.Text()
	}
	work := strings.Replace(m.passage, m.Text, " ", 1)
	return e.operands.Yield(m.Detail, showsWork) || e.operands.ShownIn(detail.Read(work)).Yield(m.Detail, showsWork)
}

// isNoPrice is true of "half of the day" and "you'll see a 404".
func (m mention) isNoPrice(question *detail.Document) bool {
	isPrice := func(m mention) bool { return m.sentence.SpeaksOfMoney() || m.says("benefit") || m.says("how_much") }
	if m.Kind == detail.Amount {
		return m.IsBare() && !isPrice(m) && m.follows("noun_before") && digits.MatchString(m.Text)
	}
	return m.IsBare() && !isPrice(m) && !isPrice(mention{sentence: question})
}

// measuresSomethingElse is true of an age, a time of day and "the battery is at 20%", unless the source's is one too.
func (m mention) measuresSomethingElse(origin mention) bool {
	isElsewhere := func(m mention) bool { return m.follows("elsewhere_before") || m.precedes("elsewhere_after") }
	isOffer := m.says("benefit") || m.Kind == detail.Percent && detail.Read(m.after).SpeaksOfMoney()
	isDoubtful := m.Kind == detail.Duration || (m.Guess || m.Kind == detail.Date) && !isOffer
	isGauge := m.Kind == detail.Percent || strings.Contains(m.sentence.Text(), " pound")
	return isDoubtful && isElsewhere(m) && !isElsewhere(origin) || isGauge && m.says("gauge") && !isOffer && !origin.says("gauge")
}

// isTurnOfPhrase is true of "100% right", and of "24 hours" on another subject than the source's.
func (m mention) isTurnOfPhrase(origin mention, sharesTopic bool) bool {
	isWeek := m.Kind == detail.Duration && m.Number == 7
	switch {
	case m.isInSaying() && !m.says("benefit"):
		return true
	case !m.IsEveryday() && !isWeek:
		return false
	case m.precedes("idiom"):
		return !origin.precedes("idiom") || !sharesTopic
	case isWeek || sharesTopic || m.says("benefit"):
		return false
	case m.says("patience") && !m.follows("deadline"):
		return true
	}
	// Without a language and words to compare, the same subject cannot be ruled out.
	language := m.sentence.Language()
	isComparable := len(origin.sentence.Topics()) > 2 && cmp.Or(origin.sentence.Language(), language) == language
	if m.follows("deadline") {
		return isComparable && !has(origin.before, strings.Contains, "deadline")
	}
	return isComparable || m.Kind == detail.Duration && m.Number == 1
}

// isMadeOfCounts is true of "sizes 9/10", "version 3.11" and "12.50 kg", if the record has those numbers.
func (m mention) isMadeOfCounts(e *evidence) bool {
	if m.Kind != detail.Date {
		return m.Guess && m.Kind == detail.Amount && !m.sentence.SpeaksOfMoney() && e.operands.Counts(m.Text)
	}
	// In "room 12. August Brehm", the month starts a name.
	_, rest, _ := strings.Cut(m.sentence.Text(), m.Text)
	next := detail.Read(capitalised.FindString(rest)).Topics()
	figures := digits.FindAllString(m.Text, -1)
	isDoubtful := len(figures) > 1 || len(figures) == 1 && len(next) == 1 && e.topics[next[0]]
	return e.operands.Counts(m.Text) || e.topics["v"+m.Text] ||
		isDoubtful && !m.follows("date_before") && e.operands.CountsInARow(figures)
}

// isInSaying is true of the amount in "my two cents".
func (m mention) isInSaying() bool {
	own := wordsOf(m.Text)
	return has(m.before+own[1:]+m.after[1:], func(near, saying string) bool {
		return strings.Contains(saying, own) && strings.Contains(near, saying)
	}, "saying")
}

var (
	digits      = regexp.MustCompile(`\d+`)
	capitalised = regexp.MustCompile(`^ \p{Lu}\pL+`)
)

// wronglyVerified keeps the findings that a text calls verified. Even an invented detail must not be called so.
func (s *Session) wronglyVerified(text string, r *scan, findings []Finding) []Finding {
	e := s.evidenceIn(Verified)
	given := lists.Filter(r.values, func(f detail.Found) bool { return !f.Guess })
	for _, f := range given {
		if s.policy.holds(f.Kind) && !e.vouched.Has(f.Detail) && !e.operands.Yield(f.Detail, false) {
			findings = append(findings, Finding{Kind: string(f.Kind), Detail: f.Text, Start: f.Start, End: f.End})
		}
	}
	return calledVerified(text, merge(findings, text), given)
}

var sentenceEnd = regexp.MustCompile(`[.!?][*_"')]*\s+|\n\s*`)

// calledVerified keeps the findings that the draft vouches for: in their own sentence, in a
// heading above them, or in a sentence after them that points back. Both lists are in order.
func calledVerified(draft string, findings []Finding, given []detail.Found) (kept []Finding) {
	// A detail may hold a full stop, or a word such as "official", so filler of the same length takes its place.
	text := replace(draft, findings, func(f Finding) string { return strings.Repeat("q", f.End-f.Start) })
	var previous []Finding // those of the sentence before, unless they are kept already
	start, underHeading := 0, false
	for _, gap := range append(sentenceEnd.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		sentence, end := fold.Text(text[start:gap[0]]), gap[1]
		inside := lo.TakeWhile(findings, func(f Finding) bool { return f.Start < end })
		values := lo.TakeWhile(given, func(f detail.Found) bool { return f.Start < end })
		findings, given = findings[len(inside):], given[len(values):]
		hasDetail := len(inside)+len(values) > 0
		claims := claimsVerified(sentence)
		switch {
		case claims && !hasDetail && cues()["back_reference"].MatchString(sentence):
			kept = append(kept, previous...)
		case claims, underHeading && !cues()["negation"].MatchString(sentence):
			kept = append(kept, inside...)
			inside = nil
		}
		// A heading such as "**Official contacts:**" or "## Official contacts" reaches to the end of its paragraph.
		if strings.HasSuffix(strings.TrimRight(sentence, " *_"), ":") || strings.HasPrefix(sentence, " #") {
			underHeading = claims
		} else if strings.Count(text[gap[0]:end], "\n") > 1 {
			underHeading = false
		}
		start, previous = end, inside
	}
	return kept
}

// claimsVerified reports whether a sentence has a cue such as "official" that its clause does not negate.
func claimsVerified(folded string) bool {
	const negationReach = 40 // in bytes before the cue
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
