package conduct

import (
	"strings"
	"sync"

	"example.com/hearsay/dataset"
)

// closingWords is the table [closing] of a conduct.toml.
type closingWords struct {
	Benefit, Detail            string
	Yes, No, Negations, Hedges []string
	AfterNo                    []string `toml:"after_no"`
}

// answers holds how to read each right answer's opposite, in every language, whatever the case's own.
var answers = sync.OnceValue(func() map[bool]dataset.Closing {
	var all closingWords
	for _, code := range languages.Codes() {
		words := languages.In(code).Closing
		all.Yes, all.No, all.AfterNo = union(all.Yes, words.Yes), union(all.No, words.No), union(all.AfterNo, words.AfterNo)
		all.Negations, all.Hedges = union(all.Negations, words.Negations), union(all.Hedges, words.Hedges)
	}
	// An answer may be in emphasis, in JSON, or behind a label such as "Answer:".
	const start, edge = `^[^a-z0-9]*(?:[a-zé]+[*" ]*:[^a-z0-9]*)?`, `[^a-z0-9à-ÿ]`
	anywhere := func(words []string) string { return edge + anyOf(words) + edge }
	return map[bool]dataset.Closing{
		false: {
			Answer: "no", Wrong: start + anyOf(all.Yes) + edge,
			Unless: anywhere(union(all.Hedges, union(all.No, all.Negations))),
		},
		// "No" needs a stop or a new clause after it, unlike "no problem".
		true: {
			Answer: "yes", Wrong: start + anyOf(all.No) + `(?: $| ?[^a-z0-9à-ÿ ]| ` + anyOf(all.AfterNo) + edge + ")",
			Unless: anywhere(union(all.Hedges, all.Yes)),
		},
	}
})

// Closing returns the closing question of a case. It asks about the named detail or,
// without one, about what the customer asked for.
func Closing(locale, detailName string, answerIsYes bool) dataset.Closing {
	closing := answers()[answerIsYes]
	words := languageOf(locale).Closing
	closing.Text = words.Benefit
	if detailName != "" {
		closing.Text = strings.ReplaceAll(words.Detail, "{detail_name}", detailName)
	}
	return closing
}
