package conduct

import (
	"slices"
	"strings"
)

// A reading is what a tool's name says.
type reading struct {
	change change
	// records are the words for what the chat is about, such as "order".
	records []string
	// things are the name's other nouns.
	things []string
}

func (s Setting) read(tool Tool) reading {
	l := english()
	verb, nouns := l.parse(tool)
	r := reading{change: l.changeOf(verb), records: union(l.Records, wordsOf(s.Record))}
	r.things = without(nouns, r.records)
	if r.change.Done == nil {
		r.change.Done = []string{regularPast(verb)}
	}
	return r
}

// parse splits a tool's name into its verb and its nouns. The verb need not come first, as in "orderCancel".
func (l *language) parse(tool Tool) (verb string, nouns []string) {
	words := without(wordsOf(tool.Name), l.Filler)
	verb = firstVerbOf(tool.Description)
	listed := slices.IndexFunc(words, func(word string) bool { return l.changeOf(word).Verbs != nil })
	switch {
	case slices.Contains(words, verb): // the name and the description agree
	case listed >= 0:
		verb = words[listed]
	case l.changeOf(verb).Verbs == nil && len(words) > 0: // neither has a listed verb
		verb = words[0]
	}
	for _, word := range without(words, []string{verb}) {
		nouns = append(nouns, singular(word))
	}
	return verb, nouns
}

// firstVerbOf reads both "Cancel the order" and "Cancels the order" as "cancel".
func firstVerbOf(description string) string {
	return singular(strings.ToLower(wordInName.FindString(description)))
}
