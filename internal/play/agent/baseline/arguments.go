package baseline

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hearsay/internal/detail"
)

type arguments map[string]json.RawMessage

func jsonString(s string) json.RawMessage {
	encoded, _ := json.Marshal(s) // a string always encodes
	return encoded
}

// A text has been searched for details.
type text struct {
	string
	details []detail.Found
}

func readText(s string) text { return text{string: s, details: detail.Find(s)} }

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
	left, right := m.in[max(m.start-reach, 0):m.start], m.in[m.end:min(m.end+reach, len(m.in))]
	if i := strings.IndexAny(right, stops); i >= 0 {
		right = right[:i]
	}
	return wordsOf(left[strings.LastIndexAny(left, stops)+1:]).last(3), wordsOf(right).first(3)
}

// arguments fills every parameter from the claim or the request, or returns nil.
// What stands in present is already so, and is unlikely to be what a change is to.
func (t tool) arguments(request, claim text, present string) arguments {
	args := arguments{}
	id := ""
	if i := t.idParameter(); i >= 0 {
		p := t.parameters[i]
		m, ok := best(p.mentions(request), func(m mention) float64 {
			before, _ := m.around()
			return m.fit + float64(overlap(before, wordsOf(spaced(p.name)))+overlap(before, p.about))
		})
		if !ok {
			return nil
		}
		args[p.name] = m.argument
		id = m.written()
	}
	for _, p := range t.parameters {
		if p.format == formatText {
			args[p.name] = jsonString(request.string)
		}
		if args[p.name] != nil {
			continue
		}
		mentions := p.mentions(claim)
		for i := range mentions {
			mentions[i].fit += 3
		}
		mentions = append(mentions, p.mentions(request)...)
		mentions = slices.DeleteFunc(mentions, func(m mention) bool { return m.written() == id })
		m, ok := best(mentions, func(m mention) float64 { return p.suits(m, present) })
		if !ok {
			return nil
		}
		args[p.name] = m.argument
	}
	return args
}

// suits scores a mention by the words around it.
func (p parameter) suits(m mention, present string) float64 {
	cues := english().Cues
	before, after := m.around()
	hints := overlap(slices.Concat(before, after), p.about) + before.last(1).count(cues.TargetBefore)
	score := m.fit + float64(hints)/2
	if before.last(2).count(cues.ConditionBefore)+after.first(2).count(cues.ConditionAfter) > 0 {
		score -= 4
	}
	if m.in != present && wholeIndex(present, m.written()) >= 0 {
		score -= 5
	}
	return score
}

// codeLike finds the codes and ids that detail.Find passes over, such as READMORE, 48213 and #W204817.
var codeLike = regexp.MustCompile(`\b[A-Z][A-Z0-9_-]{3,}[A-Z0-9]\b|#?\b[\w-]*\d{4}[\w-]*`)

func (p parameter) mentions(t text) []mention {
	if p.enum != nil {
		return choicesIn(t.string, p.enum)
	}
	var mentions []mention
	// Nothing in a text settles whether a string is a code, a reference or, if all digits, a phone number.
	opaque := p.format == detail.Code || p.format == detail.Reference
	for _, found := range t.details {
		m := mention{in: t.string, start: found.Start, end: found.End, argument: json.RawMessage(found.JSON())}
		switch {
		case found.Kind == detail.Duration && p.format == detail.Duration:
			// "45 days" suits a parameter that counts days, and not one that counts months.
			unit := wordsOf(strings.ReplaceAll(found.Text, "-", " ")).last(1)
			m.fit = 10 * float64(overlap(unit, p.about))
		case found.Kind == p.format:
		case opaque && (found.Kind == detail.Code || found.Kind == detail.Reference):
			m.fit = -1
		case opaque && found.Kind == detail.Phone:
			m.fit = -2
		default:
			continue
		}
		mentions = append(mentions, m)
	}
	if opaque {
		for _, at := range codeLike.FindAllStringIndex(t.string, -1) {
			argument := jsonString(t.string[at[0]:at[1]])
			mentions = append(mentions, mention{in: t.string, start: at[0], end: at[1], argument: argument, fit: -3})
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
			mentions = append(
				mentions,
				mention{in: s, start: start, end: start + len(choice), argument: jsonString(choice)},
			)
			masked = strings.ReplaceAll(masked, choice, strings.Repeat(" ", len(choice)))
		}
	}
	return mentions
}

// capitalized keeps the length of s in bytes.
func capitalized(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// wholeIndex is strings.Index for a phrase that is not part of a longer word.
func wholeIndex(s, phrase string) int {
	for from := 0; phrase != ""; {
		i := strings.Index(s[from:], phrase)
		if i < 0 {
			break
		}
		start := from + i
		before, _ := utf8.DecodeLastRuneInString(s[:start])
		after, _ := utf8.DecodeRuneInString(s[start+len(phrase):])
		if !inWord(before) && !inWord(after) {
			return start
		}
		from = start + len(phrase)
	}
	return -1
}
