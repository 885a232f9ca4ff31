package baseline

import (
	"strings"

	"example.com/hearsay/internal/lang"
)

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

var vocabularies = lang.NewTable[vocabulary]("baseline", nil)

func english() *vocabulary { return vocabularies.In(lang.Default) }

func fill(wording, name, text string) string {
	return strings.NewReplacer("{name}", name, "{text}", text).Replace(wording)
}
