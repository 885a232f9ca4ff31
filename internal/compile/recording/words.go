package recording

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/lang"
)

// A language is one lang/CODE/recording.toml. The English one explains the keys.
type language struct {
	Name            string
	Words, Text     map[string]string
	Cues            map[string][]string
	Articles, Posts []struct{ Title, Text string }
}

var languages = lang.NewTable[language]("recording", nil)

// A wordList is words by which a name gives its meaning away. One such as "-nummer" or "kunden-" is part of a compound.
type wordList []string

var wordLists = sync.OnceValue(func() map[string]wordList {
	merged := map[string]wordList{}
	for _, code := range languages.Codes() {
		for name, list := range languages.In(code).Words {
			merged[name] = append(merged[name], strings.Fields(list)...)
		}
	}
	return merged
})

// words returns a list with the words of all languages, since names in code mix them.
func words(name string) wordList { return wordLists()[name] }

func (l wordList) has(word string) bool {
	return slices.ContainsFunc(l, func(entry string) bool {
		return entry == word || entry[0] == '-' && strings.HasSuffix(word, entry[1:]) ||
			entry[len(entry)-1] == '-' && strings.HasPrefix(word, entry[:len(entry)-1])
	})
}

// in reports whether a name such as "customerId" or "customer_id" has one of the words.
func (l wordList) in(name string) bool { return slices.ContainsFunc(wordsOf(name), l.has) }

// ends reports whether the name's last word is one of them.
func (l wordList) ends(name string) bool {
	last, exists := lo.Last(wordsOf(name))
	return exists && l.has(last)
}

// lazyRegexp spares every other command the patterns that count letters, which are large.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var word = regexp.MustCompile(`\p{Lu}+[\p{Ll}\pN]*|[\pL\pN][\p{Ll}\p{Lo}\p{Lm}\pN]*`)

func wordsOf(name string) []string { return lists.Map(word.FindAllString(name, -1), strings.ToLower) }

func snakeCase(name string) string { return strings.Join(wordsOf(name), "_") }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// vocabulary holds the words that say nothing of any one customer. The parts of compounds are not among them.
var vocabulary = sync.OnceValue(func() map[string]bool {
	names := []string{"common", "status", "id", "customer", "official", "community", "label"}
	return setOf(lists.FlatMap(names, func(name string) []string { return words(name) }))
})

func setOf(texts []string) map[string]bool {
	return lo.SliceToMap(texts, func(text string) (string, bool) { return text, true })
}

// plainPunctuation leaves out braces, and signs and pictures that could carry a meaning of their own.
var plainPunctuation = regexp.MustCompile(`^[\pL\s.,:;!?'’"()\[\]<>#*=/_–-]*$`)

func isVocabulary(text string) bool {
	return plainPunctuation.MatchString(text) && lo.EveryBy(wordsOf(text), func(w string) bool { return vocabulary()[w] })
}

// namespace matches what stands before a tool's own name, as in mcp__shop__get_order.
var namespace = regexp.MustCompile(`^.*(__|\.)`)

// guessChanges is true of every tool but one that plainly only reads, checks who the customer is, or hands over.
func guessChanges(tool string, parameters []string) bool {
	name := snakeCase(namespace.ReplaceAllString(tool, ""))
	verb, rest, _ := strings.Cut(name, "_")
	second, _, _ := strings.Cut(rest, "_")
	switch {
	case words("and").in(name), words("changes").has(name), words("changes").has(verb + "_" + second):
		return true
	case words("reads").has(verb), words("reads_last").ends(name) && !words("writes").has(verb):
		return false
	case slices.ContainsFunc(parameters, words("amount").in), words("refund").in(name):
		return true // transfer_to_savings is no handover
	}
	// A handover to another agent names no record, as transfer_to_wallet(order_id) does.
	isTransfer := verb == "transfer" && (second == "to" || second == "back") &&
		!slices.ContainsFunc(parameters, words("id").ends)
	// German puts the verb last, as in an_team_uebergeben.
	hasVerb := func(list string) bool {
		return words(list).has(verb) || words(list).ends(name) && !words("writes").has(verb)
	}
	handsOver := hasVerb("hands_over") || words("hands_over").has(verb+second) || isTransfer ||
		hasVerb("passes_on") && words("staff").in(name)
	asks := words("opens").has(verb) && words("handover").ends(rest) || verb == "send" && words("verification").in(rest)
	return !handsOver && !asks
}

// nounOf returns the thing that the first telling name speaks of. It
// is "order" for order_id, orderIds, orders and get_order_details_by_email.
func nounOf(names ...string) string {
	for _, name := range names {
		if all := nounsIn(name); len(all) > 0 {
			// This need not give a word, so long as both numbers give the same: "case" and "cases" give "ca".
			return strings.TrimRight(all[len(all)-1], "iesy")
		}
	}
	return ""
}

// nounsIn returns "support" and "ticket" for get_support_ticket_by_id.
func nounsIn(name string) []string {
	stem, _, _ := strings.Cut(snakeCase(name), "_by_")
	return slices.DeleteFunc(wordsOf(stem), func(w string) bool {
		return words("reads").has(w) || words("filler").has(w) || slices.Contains(words("id"), w)
	})
}
