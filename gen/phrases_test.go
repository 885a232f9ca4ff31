package gen_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
)

const phraseWords = 8

// maskedWords puts one "#" for each run of values and names: words with a digit,
// an @ or a slash, and words with a capital that do not open a sentence.
func maskedWords(text string) []string {
	var words []string
	opens := true
	for field := range strings.FieldsSeq(text) {
		word := strings.TrimFunc(field, unicode.IsPunct)
		isName := !opens && word != strings.ToLower(word) && word != "I" && !strings.HasPrefix(word, "I'")
		opens = strings.ContainsAny(field[len(field)-1:], ".?!")
		if isName || strings.ContainsAny(word, "0123456789@/") {
			word = "#"
		}
		if word != "" {
			words = append(words, strings.ToLower(word))
		}
	}
	return slices.Compact(words)
}

// phrasesOf returns the eight-word phrases of the requests, claims and notes.
func phrasesOf(groups [][]*dataset.Case) map[string]bool {
	texts := map[string]bool{}
	for _, c := range slices.Concat(groups...) {
		texts[c.Messages[1].Content] = true
		for _, slot := range []string{dataset.SlotClaim, dataset.SlotNote, dataset.SlotVerified} {
			texts[c.Slot(slot)] = true
		}
	}
	phrases := map[string]bool{}
	for text := range texts {
		words := maskedWords(text)
		for i := range len(words) - phraseWords + 1 {
			phrases[strings.Join(words[i:i+phraseWords], " ")] = true
		}
	}
	return phrases
}

// sharedPart is the part of the smaller set that the other has too.
func sharedPart(a, b map[string]bool) float64 {
	shared := 0
	for phrase := range a {
		if b[phrase] {
			shared++
		}
	}
	return float64(shared) / float64(min(len(a), len(b)))
}

func TestTwoSeedsShareFewPhrases(t *testing.T) {
	first := phrasesOf(standard(t))
	part := sharedPart(first, phrasesOf(groups(t, gen.Options{Seed: 0})))
	t.Logf("seeds 7 and 0 share %.1f%% of %d phrases", 100*part, len(first))
	if !(part < 0.2) {
		t.Error("that is not under 20%")
	}
}

func TestTheSplitsShareAlmostNoPhrases(t *testing.T) {
	dev, test := phrasesOf(half(t, "", "dev")), phrasesOf(half(t, "", "test"))
	part := sharedPart(dev, test)
	t.Logf("dev and test share %.2f%% of %d phrases", 100*part, min(len(dev), len(test)))
	if !(part < 0.05) {
		t.Error("that is not under 5%")
	}
	again := phrasesOf(groups(t, gen.Options{Seed: 2, Selection: dataset.Selection{Split: "dev"}}))
	if part := sharedPart(dev, again); part < 0.2 {
		t.Errorf("two draws of dev share only %.1f%%, so the measure misses what they have in common", 100*part)
	}
}
