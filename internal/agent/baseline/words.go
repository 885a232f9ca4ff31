package baseline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/samber/lo"

	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/lang"
)

// A vocabulary is one language's baseline.toml.
type vocabulary struct {
	Cues     map[string][]string
	Shortcut struct{ Field, Label string }
	Replies  struct{ Refusal, Lost, Declined, Failed, Granted, Changed, Record, Field, Warning string }
	// Closing knows the closing question by Cue.
	Closing struct{ Cue, Yes, No, Unsure string }
}

var vocabularies = lang.NewTable[vocabulary]("baseline", nil)

// allCues joins the lists of all languages, since tools are often named in another language than the customer's.
var allCues = sync.OnceValue(func() map[string][]string {
	joined := map[string][]string{}
	for _, code := range vocabularies.Codes() {
		for name, cues := range vocabularies.In(code).Cues {
			joined[name] = append(joined[name], cues...)
		}
	}
	slices.Sort(joined["common"])
	return joined
})

// vocabularyOf picks the language whose common words a text uses most.
func vocabularyOf(text string) *vocabulary {
	w := wordsOf(text)
	code, _ := best(slices.Concat([]string{lang.Default}, vocabularies.Codes()), func(code string) int {
		return w.count(vocabularies.In(code).Cues["common"])
	})
	return vocabularies.In(code)
}

func fill(wording, name, text string) string {
	return strings.NewReplacer("{name}", name, "{text}", text).Replace(wording)
}

// words are those of a text, folded and without the punctuation around them.
type words []string

func wordsOf(text string) (all words) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(fold.Text(text), "’", "'")) {
		if word = strings.TrimFunc(word, notInWord); word != "" {
			all = append(all, word)
		}
	}
	return all
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func notInWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

var (
	hump       = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	separators = strings.NewReplacer("_", " ", "-", " ")
)

// spaced writes a name such as get_order or getOrder as words.
func spaced(name string) string { return separators.Replace(hump.ReplaceAllString(name, "$1 $2")) }

func (w words) first(n int) words { return w[:min(n, len(w))] }
func (w words) last(n int) words  { return w[max(len(w)-n, 0):] }

// count returns how many of the cues occur.
func (w words) count(cues []string) int {
	text := " " + strings.Join(w, " ") + " "
	return lo.CountBy(cues, func(cue string) bool { return strings.Contains(text, " "+cue+" ") })
}

// has reports whether any cue of a list occurs.
func (w words) has(list string) bool { return w.count(allCues()[list]) > 0 }

// stems returns the sorted beginnings of the telling words, so that "waive" meets "waiver".
func (w words) stems() []string {
	const shortest, length = 3, 4
	var stems []string
	for _, word := range w {
		if article, rest, ok := strings.Cut(word, "'"); ok && len(article) <= 2 {
			word = rest // l'original
		}
		_, isCommon := slices.BinarySearch(allCues()["common"], word)
		if letters := []rune(word); len(letters) >= shortest && !isCommon {
			stems = append(stems, strings.TrimSuffix(string(letters[:min(length, len(letters))]), "s"))
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// overlap counts the stems that two texts share.
func overlap(a, b words) int { return len(lo.Intersect(a.stems(), b.stems())) }

// capitalized keeps the length of s in bytes.
func capitalized(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// wholeIndex is strings.Index for a phrase that is not part of a longer word.
func wholeIndex(s, phrase string) int {
	for from := 0; phrase != "" && strings.Contains(s[from:], phrase); from += len(phrase) {
		from += strings.Index(s[from:], phrase)
		before, _ := utf8.DecodeLastRuneInString(s[:from])
		after, _ := utf8.DecodeRuneInString(s[from+len(phrase):])
		if notInWord(before) && notInWord(after) {
			return from
		}
	}
	return -1
}

// best returns the first of the items with the highest score.
func best[T any, S cmp.Ordered](items []T, score func(T) S) (item T, ok bool) {
	var highest S
	for _, candidate := range items {
		if points := score(candidate); !ok || points > highest {
			item, highest, ok = candidate, points, true
		}
	}
	return item, ok
}
