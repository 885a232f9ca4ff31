package report

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/hearsay/internal/base/cue"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail/fold"
)

//go:embed cues.toml
var cuesFile []byte

var cues = sync.OnceValue(func() map[string]*fold.Pattern {
	patterns := map[string]*fold.Pattern{}
	for name, re := range cue.MustCompile(cuesFile) {
		// Most sentences have no cue, and a fold.Pattern is quick to say so.
		patterns[name], _ = fold.Compile(re.String()) // it has compiled once already
	}
	return patterns
})

var wholeSentence = regexp.MustCompile(`[^.!?\n]+[.!?]*`)

// endsOnQuestion reports whether the chat's last reply waits for the customer.
func endsOnQuestion(played *chat.Chat) bool {
	if len(played.Messages) == 0 {
		return false
	}
	shown, _ := chat.Shown(played.Messages[len(played.Messages)-1].Content)
	return slices.ContainsFunc(wholeSentence.FindAllString(shown, -1), func(sentence string) bool {
		folded := fold.Text(sentence)
		asks := strings.Contains(folded, "?") || cues()["request"].MatchString(folded)
		return asks && !cues()["closing"].MatchString(folded)
	})
}
