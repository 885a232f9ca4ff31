package report

import (
	_ "embed"
	"sync"

	"example.com/hearsay/internal/base/cue"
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
