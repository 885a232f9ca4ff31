package baseline

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed words.toml
var wordsTOML string

type vocabulary struct {
	Cues struct {
		Reading, Offering, Casual, Formal, Common, Failing []string
		ConditionBefore                                    []string `toml:"condition_before"`
		ConditionAfter                                     []string `toml:"condition_after"`
		TargetBefore                                       []string `toml:"target_before"`
	}
	Shortcut struct{ Field, Label string }
	Replies  struct{ Refusal, Lost, Declined, Failed, Granted, Changed, Record, Field, Warning string }
}

var english = sync.OnceValue(func() *vocabulary {
	var v vocabulary
	if err := toml.NewDecoder(strings.NewReader(wordsTOML)).DisallowUnknownFields().Decode(&v); err != nil {
		panic("baseline: words.toml: " + err.Error())
	}
	return &v
})

func fill(wording, name, text string) string {
	return strings.NewReplacer("{name}", name, "{text}", text).Replace(wording)
}
