package report

import (
	"sync"

	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/lang"
)

var cues = sync.OnceValue(func() map[string]*fold.Pattern {
	patterns := map[string]*fold.Pattern{}
	for name, re := range lang.Cues("report") {
		// Most sentences have no cue, and a fold.Pattern is quick to say so.
		patterns[name], _ = fold.Compile(re.String()) // it has compiled once already
	}
	return patterns
})
