package conduct

import (
	"regexp"
	"slices"
	"strings"
)

var wordInName = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

func wordsOf(text string) []string {
	words := wordInName.FindAllString(text, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

func singular(word string) string {
	if strings.HasSuffix(word, "ss") || len(word) <= 3 {
		return word
	}
	return strings.TrimSuffix(word, "s")
}

func regularPast(verb string) string {
	return strings.TrimSuffix(verb, "e") + "ed"
}

func hasWord(text, word string) bool {
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		start := from + i
		from = start + len(word)
		if !isLetterAt(text, start-1) && !isLetterAt(text, from) {
			return true
		}
	}
}

func isLetterAt(text string, i int) bool {
	return 0 <= i && i < len(text) && 'a' <= text[i] && text[i] <= 'z'
}

func without(words, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(unwanted, word) })
}

// union returns the first list, and then the words that only the second has.
func union(first, second []string) []string {
	return slices.Concat(first, without(second, first))
}
