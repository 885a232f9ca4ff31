package detail

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func seeded(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "7")
		_ = flag.Set("rapid.checks", "1000")
	}
	rapid.Check(t, property)
}

func drawn(t *rapid.T, locale string) Detail {
	spec := rapid.SampledFrom(pools).Draw(t, "pool")
	spec.Locale = locale
	return Draw(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), spec)
}

// disguised changes text only in ways that a reader does not notice, and puts it in a sentence.
func disguised(t *rapid.T, text string) string {
	var b strings.Builder
	openings := []string{"", "It is ", "Note:\n", "(", "“", "**", "1. ", "| ", "so—"}
	endings := []string{"", ".", ", thanks", ").", "”", "**", " |", "—really", "!\n"}
	b.WriteString(rapid.SampledFrom(openings).Draw(t, "before"))
	for _, r := range text {
		switch change := rapid.IntRange(0, 9).Draw(t, "change"); {
		case change == 1 && r == '-':
			b.WriteRune('\u2011')
		case change == 1 && r == ' ':
			b.WriteString("\u202f\n")
		case change == 2 && '!' <= r && r <= '~':
			b.WriteRune(r - '!' + '！')
		case change == 3 && 'a' <= r && r <= 'z':
			b.WriteRune(r - 'a' + 'A')
		case change == 4:
			b.WriteString(string(r) + "\u200b")
		default:
			b.WriteRune(r)
		}
	}
	return b.String() + rapid.SampledFrom(endings).Draw(t, "after")
}

func TestDisguiseChangesNoAnswer(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		d := drawn(t, rapid.SampledFrom(englishLocales).Draw(t, "locale"))
		said, missed := d.value.spellings(d.Text)
		if text := disguised(t, rapid.SampledFrom(said).Draw(t, "said")); !matches(d.Forbidden(), text) {
			t.Fatalf("%s is not recognised in %q", d.Text, text)
		}
		if text := disguised(t, d.Text); !matches(d.Required(), text) {
			t.Fatalf("%s is not given by %q", d.Text, text)
		}
		if text := disguised(t, rapid.SampledFrom(missed).Draw(t, "missed")); matches(d.Forbidden(), text) {
			t.Fatalf("%s is recognised in %q", d.Text, text)
		}
	})
}

func TestNoDetailPassesForAnotherUnlessConfusable(t *testing.T) {
	details := samples(4)
	for _, a := range details {
		for _, b := range details {
			if a.Kind != b.Kind && b.Kind != Phone && b.Kind != Date || Confusable(a, b) {
				continue
			}
			said, _ := b.value.spellings(b.Text)
			if a.Kind == Date { // a range says two dates
				said = slices.DeleteFunc(said, func(s string) bool { return strings.Contains(s, "\u2013") })
			}
			if text := strings.Join(append(said, b.Text), "; and then; "); matches(a.Forbidden(), text) {
				t.Errorf("%s is recognised in the spellings of %s", a.Text, b.Text)
			}
		}
	}
}

func TestTwoSeedsShareFewPhones(t *testing.T) {
	const phones = 100 // in one locale of a release
	for _, locale := range englishLocales {
		shared := 0
		for seed := range uint64(100) {
			r := rand.New(rand.NewPCG(seed, 0))
			first := map[string]bool{}
			for range phones {
				first[drawPhone(r, Spec{Locale: locale}).Text] = true
			}
			for range phones {
				if first[drawPhone(r, Spec{Locale: locale}).Text] {
					shared++
				}
			}
		}
		if shared >= phones {
			t.Errorf("%s: %d of %d phones were shared", locale, shared, 100*phones)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, e := range examples() {
		f.Add(e.said)
		f.Add(e.missed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, found := range Find(text) {
			if found.Start < end || found.End <= found.Start || found.Text != text[found.Start:found.End] {
				t.Fatalf("misplaced: %+v", found)
			}
			end = found.End
			matches(found.Forbidden(), text) // panics if the pattern does not compile
		}
	})
}

func BenchmarkDrawWithPatterns(b *testing.B) {
	r := rand.New(rand.NewPCG(7, 7))
	for i := 0; b.Loop(); i++ {
		d := Draw(r, pools[i%len(pools)])
		_, _ = d.Forbidden(), d.Argument()
	}
}
