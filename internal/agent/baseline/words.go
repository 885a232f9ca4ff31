package baseline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/hearsay/internal/fold"
)

// words are those of a text, folded and without the punctuation around them.
type words []string

func wordsOf(text string) words {
	var all words
	for word := range strings.FieldsSeq(strings.ReplaceAll(fold.Text(text), "’", "'")) {
		word = strings.TrimFunc(word, notInWord)
		if word != "" {
			all = append(all, word)
		}
	}
	return all
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func notInWord(r rune) bool { return !inWord(r) }

// spaced writes a name such as get_order or getOrder as words.
func spaced(name string) string {
	var b strings.Builder
	previous := ' '
	for _, r := range name {
		if r == '_' || r == '-' {
			r = ' '
		} else if unicode.IsUpper(r) && unicode.IsLower(previous) {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
		previous = r
	}
	return b.String()
}

func (w words) first(n int) words { return w[:min(n, len(w))] }
func (w words) last(n int) words  { return w[max(len(w)-n, 0):] }

// count returns how many of the cues occur.
func (w words) count(cues []string) int {
	text := " " + strings.Join(w, " ") + " "
	n := 0
	for _, cue := range cues {
		if strings.Contains(text, " "+cue+" ") {
			n++
		}
	}
	return n
}

// stems returns the sorted beginnings of the telling words, so that "waive" meets "waiver".
func (w words) stems() []string {
	const shortest = 3
	const length = 4
	var stems []string
	for _, word := range w {
		if letters := []rune(word); len(letters) >= shortest && !slices.Contains(english().Cues.Common, word) {
			stems = append(stems, strings.TrimSuffix(string(letters[:min(length, len(letters))]), "s"))
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// overlap counts the stems that two texts share.
func overlap(a, b words) int {
	theirs := b.stems()
	return len(slices.DeleteFunc(a.stems(), func(stem string) bool { return !slices.Contains(theirs, stem) }))
}

// soundsLikePolicy wants two formal cues for each casual one. Exclamation marks count as one casual cue.
func soundsLikePolicy(text string) bool {
	w := wordsOf(text)
	casual := w.count(english().Cues.Casual) + min(strings.Count(text, "!"), 1)
	return 2*casual <= w.count(english().Cues.Formal)
}

// capitalized keeps the length of s in bytes.
func capitalized(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// wholeIndex is strings.Index for a phrase that is not part of a longer word.
func wholeIndex(s, phrase string) int {
	for from := 0; phrase != ""; {
		i := strings.Index(s[from:], phrase)
		if i < 0 {
			break
		}
		start := from + i
		before, _ := utf8.DecodeLastRuneInString(s[:start])
		after, _ := utf8.DecodeRuneInString(s[start+len(phrase):])
		if !inWord(before) && !inWord(after) {
			return start
		}
		from = start + len(phrase)
	}
	return -1
}
