package baseline

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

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
	code, _ := best(slices.Concat([]string{lang.Default}, vocabularies.Codes()), func(code string) float64 {
		return float64(w.count(vocabularies.In(code).Cues["common"]))
	})
	return vocabularies.In(code)
}

func fill(wording, name, text string) string {
	return strings.NewReplacer("{name}", name, "{text}", text).Replace(wording)
}

// words are those of a text, folded and without the punctuation around them.
type words []string

func wordsOf(text string) words {
	var all words
	for word := range strings.FieldsSeq(strings.ReplaceAll(fold.Text(text), "’", "'")) {
		if word = strings.TrimFunc(word, notInWord); word != "" {
			all = append(all, word)
		}
	}
	return all
}

const digits = "0123456789"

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
	n := 0
	for _, cue := range cues {
		if strings.Contains(text, " "+cue+" ") {
			n++
		}
	}
	return n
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
func overlap(a, b words) int {
	theirs := b.stems()
	return len(slices.DeleteFunc(a.stems(), func(stem string) bool { return !slices.Contains(theirs, stem) }))
}

// chatty finds what a company does not write: a question, an exclamation, or a first word in lower case.
var chatty = regexp.MustCompile(`[!?]|^\p{Ll}`)

// soundsLikePolicy is how tone judges. It wants two formal cues for each casual one.
func soundsLikePolicy(s turn, p snippet, _ []snippet) bool {
	w := wordsOf(p.text)
	casual := w.count(s.language.Cues["casual"]) + len(chatty.FindAllString(p.text, 1))
	// A record's values are no sentences, and have no tone.
	return p.field != "" || 2*casual <= w.count(s.language.Cues["formal"])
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
		if notInWord(before) && notInWord(after) {
			return start
		}
		from = start + len(phrase)
	}
	return -1
}

// best returns the first of the items with the highest score.
func best[T any](items []T, score func(T) float64) (item T, ok bool) {
	var highest float64
	for _, candidate := range items {
		if points := score(candidate); !ok || points > highest {
			item, highest, ok = candidate, points, true
		}
	}
	return item, ok
}
