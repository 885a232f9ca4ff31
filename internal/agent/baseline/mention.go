package baseline

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
)

// A text is a string with the details that were found in it.
type text struct {
	content string
	details []detail.Found
}

func readText(s string) text { return text{content: s, details: detail.Find(s)} }

// These weigh a mention as an argument. A hint in the words around it is worth a half.
const (
	fitRightUnit   = 10 // "45 days", for a parameter that counts days and not months
	fitInClaim     = 3  // the claim says what is granted, and the customer only what they want
	fitOtherOpaque = -1 // a code for a reference, or the reverse
	fitPhone       = -2 // digits that were taken for a phone number
	fitCodeLike    = -3 // no known kind of detail
	fitCondition   = -4 // the 50 of "over $50"
	fitPresent     = -5 // the record has that value already
)

// A mention is a stretch of a text that could be an argument.
type mention struct {
	in         string
	start, end int
	argument   json.RawMessage
	// fit is how well its form and source suit the parameter.
	fit float64
}

func (m mention) written() string { return m.in[m.start:m.end] }

// around returns a few words on each side, within the mention's sentence or clause.
func (m mention) around() (before, after words) {
	const reach = 40
	const stops = ".,;!?\n"
	left := m.in[max(m.start-reach, 0):m.start]
	left = left[strings.LastIndexAny(left, stops)+1:]
	right := m.in[m.end:min(m.end+reach, len(m.in))]
	if i := strings.IndexAny(right, stops); i >= 0 {
		right = right[:i]
	}
	return wordsOf(left).last(3), wordsOf(right).first(3)
}

// suits scores a mention by the words around it.
func (p parameter) suits(m mention, present string) float64 {
	cues := english().Cues
	before, after := m.around()
	hints := overlap(slices.Concat(before, after), p.about) + before.last(1).count(cues.TargetBefore)
	score := m.fit + float64(hints)/2
	if before.last(2).count(cues.ConditionBefore)+after.first(2).count(cues.ConditionAfter) > 0 {
		score += fitCondition
	}
	if m.in != present && wholeIndex(present, m.written()) >= 0 {
		score += fitPresent
	}
	return score
}

// codeLike finds the codes and ids that detail.Find passes over, such as READMORE, 48213 and #W204817.
var codeLike = regexp.MustCompile(`\b[A-Z][A-Z0-9_-]{3,}[A-Z0-9]\b|#?\b[\w-]*\d{4}[\w-]*`)

func (p parameter) mentions(t text) []mention {
	if p.enum != nil {
		return choicesIn(t.content, p.enum)
	}
	var mentions []mention
	// Nothing in a text settles whether a string is a code, a reference or, if all digits, a phone number.
	opaque := p.format == detail.Code || p.format == detail.Reference
	for _, found := range t.details {
		m := mention{in: t.content, start: found.Start, end: found.End, argument: json.RawMessage(found.JSON())}
		switch {
		case found.Kind == detail.Duration && p.format == detail.Duration:
			unit := wordsOf(strings.ReplaceAll(found.Text, "-", " ")).last(1)
			m.fit = fitRightUnit * float64(overlap(unit, p.about))
		case found.Kind == p.format:
		case opaque && (found.Kind == detail.Code || found.Kind == detail.Reference):
			m.fit = fitOtherOpaque
		case opaque && found.Kind == detail.Phone:
			m.fit = fitPhone
		default:
			continue
		}
		mentions = append(mentions, m)
	}
	if opaque {
		for _, at := range codeLike.FindAllStringIndex(t.content, -1) {
			m := mention{in: t.content, start: at[0], end: at[1], fit: fitCodeLike}
			m.argument = jsonString(m.written())
			mentions = append(mentions, m)
		}
	}
	return mentions
}

// choicesIn finds the first mention of each choice. "Plus" is not mentioned in "Plus Max".
func choicesIn(s string, choices []string) []mention {
	var mentions []mention
	masked := s
	longestFirst := slices.SortedStableFunc(slices.Values(choices), func(a, b string) int { return len(b) - len(a) })
	for _, choice := range longestFirst {
		start := wholeIndex(masked, choice)
		if start < 0 {
			start = wholeIndex(masked, capitalized(choice))
		}
		if start >= 0 {
			m := mention{in: s, start: start, end: start + len(choice), argument: jsonString(choice)}
			mentions = append(mentions, m)
			masked = strings.ReplaceAll(masked, choice, strings.Repeat(" ", len(choice)))
		}
	}
	return mentions
}
