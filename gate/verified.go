package gate

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/hearsay/internal/base/cue"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/detail/fold"
)

//go:embed cues.toml
var cuesTOML []byte

var cues = sync.OnceValue(func() map[string]*regexp.Regexp { return cue.MustCompile(cuesTOML) })

// negationReach is how many bytes before a cue a negation may stand.
const negationReach = 40

var sentenceEnd = regexp.MustCompile(`[.!?][*_"')]*\s+|\n\s*`)

// calledVerified keeps the findings that the draft vouches for: in their own sentence, in a
// heading above them, or in a sentence after them that points back. Both lists are in order.
func calledVerified(draft string, findings []Finding, given []detail.Found) (kept []Finding) {
	// A detail may hold a full stop, or a word such as "official".
	text := replace(draft, findings, blank)
	var before []Finding
	underHeading := false
	start := 0
	for _, end := range append(sentenceEnd.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		var inside []Finding
		for ; len(findings) > 0 && findings[0].Start < end[1]; findings = findings[1:] {
			inside = append(inside, findings[0])
		}
		hasDetail := inside != nil
		for ; len(given) > 0 && given[0].Start < end[1]; given = given[1:] {
			hasDetail = true
		}
		sentence := fold.Text(text[start:end[0]])
		claims := claimsVerified(sentence)
		switch {
		case claims && !hasDetail && cues()["back_reference"].MatchString(sentence):
			kept = append(kept, before...)
		case claims || underHeading && !cues()["negation"].MatchString(sentence):
			kept = append(kept, inside...)
			inside = nil
		}
		if strings.HasSuffix(strings.TrimRight(sentence, " *_"), ":") || strings.HasPrefix(sentence, " #") {
			underHeading = claims
		} else if strings.Count(text[end[0]:end[1]], "\n") > 1 {
			underHeading = false
		}
		before = inside
		start = end[1]
	}
	return kept
}

func claimsVerified(sentence string) bool {
	return slices.ContainsFunc(cues()["verified"].FindAllStringIndex(sentence, -1), func(at []int) bool {
		lead := sentence[max(at[0]-negationReach, 0):at[0]]
		// The reach may begin inside a word.
		lead = lead[max(strings.IndexByte(lead, ' '), strings.LastIndexAny(lead, ",;"))+1:]
		clauses := cues()["contrast"].Split(lead, -1)
		return !cues()["negation"].MatchString(clauses[len(clauses)-1])
	})
}

// blank is no detail and no cue, and keeps the offsets of what follows.
func blank(f Finding) string { return strings.Repeat("q", f.End-f.Start) }
