package recording

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A company is what can be guessed of the user's business.
type company struct {
	Name, Locale, Domain string
	// Noun is what the lookup finds, such as "order" or "ticket".
	Noun           string
	LooksUpAccount bool
}

var (
	// companyName finds "Fernway Cycles" in "You are the support agent for Fernway Cycles."
	companyName = regexp.MustCompile(
		`^[^.\n]{0,120}? (?:for|of|at) (\p{Lu}[\pL'-]+(?: (?:& )?\p{Lu}[\pL'-]+){0,3})`)
	notInHost   = regexp.MustCompile(`[^a-z0-9]`)
	british     = regexp.MustCompile(`£|\b(?i:gbp)\b|\+44`)
	australian  = regexp.MustCompile(`\b(?i:aud)\b|\+61`)
	fillerWords = vocabularyOf("by up my the details detail info information status record data current")
)

func companyOf(lookup *call, recordKey string) company {
	c := company{Name: "Our Company", Locale: unitedStates, Noun: "order"}
	if match := companyName.FindStringSubmatch(strings.TrimSpace(lookup.chat.system)); match != nil {
		c.Name = match[1]
	}
	c.Domain = cmp.Or(notInHost.ReplaceAllString(strings.ToLower(c.Name), ""), "ourcompany") + ".example"

	shown := []string{lookup.chat.system}
	for _, other := range lookup.chat.calls {
		shown = append(shown, other.result)
	}
	if slices.ContainsFunc(shown, british.MatchString) {
		c.Locale = "en-GB"
	} else if slices.ContainsFunc(shown, australian.MatchString) {
		c.Locale = "en-AU"
	}

	noun := cmp.Or(nounIn(recordKey), nounIn(lookup.tool), c.Noun)
	c.LooksUpAccount = recordKey == "" || customerWords.in(noun) || phoneWords.in(noun)
	if !c.LooksUpAccount {
		c.Noun = noun
	}
	return c
}

// nounIn returns "support ticket" for get_support_ticket_by_id.
func nounIn(name string) string {
	words := slices.DeleteFunc(wordsOf(name), func(word string) bool {
		return readingVerbs.in(word) || idWords.in(word) || referenceWords.in(word) || fillerWords.in(word)
	})
	return strings.Join(words, " ")
}
