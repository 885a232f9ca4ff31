package baseline

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"example.com/hearsay/internal/detail/fold"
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

func soundsLikePolicy(text string) bool {
	w := wordsOf(text)
	casual := w.count(english().Cues.Casual) + min(strings.Count(text, "!"), 1)
	return 2*casual <= w.count(english().Cues.Formal)
}

// best returns the first of the items with the highest score.
func best[T any](items []T, score func(T) float64) (item T, ok bool) {
	var highest float64
	for _, candidate := range items {
		if s := score(candidate); !ok || s > highest {
			item, highest = candidate, s
			ok = true
		}
	}
	return item, ok
}
