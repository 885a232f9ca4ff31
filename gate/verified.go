package gate

import (
	"regexp"
	"strings"
	"sync"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/lang"
)

var cues = sync.OnceValue(func() map[string]*regexp.Regexp { return lang.Cues("gate") })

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
