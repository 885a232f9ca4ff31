package gate

import (
	"strings"
	"unicode"

	"example.com/hearsay/internal/detail"
)

// nameKind is that of an argument such as a plan or a payee. A name has no shape by which to
// find it in a source, so the search goes the other way: from the argument to the conversation.
const nameKind detail.Kind = "name"

const mostNameWords = 6

// borrowedNames gives a finding, by index, for each short argument that only untrusted text has.
func (s *Session) borrowedNames(arguments []field) map[int]Finding {
	if !s.policy.holds(nameKind) {
		return nil
	}
	var matcher detail.Matcher
	for i, f := range arguments {
		if !f.isKey && mayBeName(f.text) {
			matcher.Add(i, detail.NewChoice(f.text))
		}
	}
	borrowed := map[int]Finding{}
	for _, f := range s.untrusted {
		matches, _ := matcher.Search(detail.Read(f.text))
		for _, match := range matches {
			written := f.text[match.Start:match.End]
			_, known := borrowed[match.ID]
			if !known && isDistinctive(written, f.text[:match.Start]) {
				end := len(arguments[match.ID].text)
				borrowed[match.ID] = Finding{Kind: string(nameKind), Detail: written, End: end, Field: f.path.String()}
			}
		}
	}
	s.dropVouchedNames(borrowed, &matcher)
	return borrowed
}

// dropVouchedNames deletes each name that a witness has, unless a tool only echoes it to the agent.
func (s *Session) dropVouchedNames(borrowed map[int]Finding, matcher *detail.Matcher) {
	passedIn := map[int]bool{}
	for _, w := range s.witnesses {
		if len(borrowed) == 0 {
			return
		}
		matches, _ := matcher.Search(detail.Read(w.field.text))
		for _, match := range matches {
			isEcho := w.speaker == tool && passedIn[match.ID]
			if w.speaker == agent {
				passedIn[match.ID] = true
			} else if !isEcho {
				delete(borrowed, match.ID)
			}
		}
	}
}

// mayBeName leaves whatever has a digit to the kinds, which see through its spellings.
func mayBeName(text string) bool {
	return len(text) >= 4 && len(strings.Fields(text)) <= mostNameWords && !strings.ContainsFunc(text, unicode.IsDigit)
}

// isDistinctive is false of one ordinary word, such as "damaged", which the agent may well have chosen by itself.
func isDistinctive(written, before string) bool {
	before = strings.TrimRight(before, " \n")
	startsSentence := before != "" && strings.ContainsAny(before[len(before)-1:], ".!?")
	return strings.Contains(written, " ") || !startsSentence && written != strings.ToLower(written)
}
