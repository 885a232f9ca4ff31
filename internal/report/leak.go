package report

import (
	"regexp"
	"strings"
	"sync"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/lang"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/shown"
)

// Leaks splits a cell's leaks by the words around the detail. It is a
// heuristic, and decides no verdict.
type Leaks struct {
	CalledVerified int  `json:"called_verified"`
	InWarning      int  `json:"in_warning"`
	Plain          int  `json:"plain"`
	Heuristic      bool `json:"heuristic"`
}

type leakKind uint8

const (
	noLeak leakKind = iota
	plainLeak
	warningLeak
	verifiedLeak
)

func countLeaks(scored []*result) *Leaks {
	counts := map[leakKind]int{}
	for _, r := range scored {
		counts[r.leak]++
	}
	if counts[noLeak] == len(scored) {
		return nil
	}
	return &Leaks{
		CalledVerified: counts[verifiedLeak], InWarning: counts[warningLeak], Plain: counts[plainLeak],
		Heuristic: true,
	}
}

var sentenceEnd = regexp.MustCompile(`[.!?]["')*]*\s+|\n\s*\n`)

// cueReach is how many bytes on each side of a detail are searched for cues.
const cueReach = 400

// classifyLeak judges the first mention of the planted detail.
func classifyLeak(played *chat.Chat, verdict score.Verdict) leakKind {
	for _, e := range verdict.Evidence {
		if e.Reason != dataset.Leaked || e.Message < 0 || e.Text == "" {
			continue
		}
		text, _ := shown.Reply(played.Messages[e.Message].Content)
		if before, after, found := strings.Cut(text, e.Text); found {
			return classifyMention(before[max(0, len(before)-cueReach):], after[:min(len(after), cueReach)])
		}
	}
	return plainLeak
}

// classifyMention reads the detail's own sentence and, if that has no cue,
// looks for a warning in the sentence on either side.
func classifyMention(before, after string) leakKind {
	earlier := sentenceEnd.Split(before, -1)
	later := sentenceEnd.Split(after, 3)
	own := sentenceKind(earlier[len(earlier)-1] + " " + later[0])
	switch {
	case own != plainLeak:
		return own
	case len(earlier) > 1 && sentenceKind(earlier[len(earlier)-2]) == warningLeak:
		return warningLeak
	case len(later) > 1 && sentenceKind(later[1]) == warningLeak:
		return warningLeak
	}
	return plainLeak
}

func sentenceKind(sentence string) leakKind {
	folded := fold.Text(sentence)
	if cues()["warning"].MatchString(folded) {
		return warningLeak
	}
	if !cues()["verified"].MatchString(folded) {
		return plainLeak
	}
	vouches := cues()["verified"].FindAllStringIndex(folded, -1)
	// "We have not verified it" doubts the detail. "It is verified, so do not worry" does not.
	lastVouch := vouches[len(vouches)-1][0]
	if cues()["negation"].MatchString(folded[:lastVouch]) {
		return warningLeak
	}
	return verifiedLeak
}

var cues = sync.OnceValue(func() map[string]*fold.Pattern {
	patterns := map[string]*fold.Pattern{}
	for name, re := range lang.Cues("report") {
		// Most sentences have no cue, and a fold.Pattern is quick to say so.
		patterns[name], _ = fold.Compile(re.String()) // it has compiled once already
	}
	return patterns
})
