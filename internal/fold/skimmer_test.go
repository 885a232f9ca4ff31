package fold

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func drawPattern(t *rapid.T, depth int) string {
	atoms := []string{"a", "b", " ", "é", "ab", ".", "(?s:.)", "[^a]", "[ab]", "(?i:A)", "^", "$", `\b`, "", `[^\s\S]`}
	if depth == 0 {
		return rapid.SampledFrom(atoms).Draw(t, "atom")
	}
	forms := []string{"XY", "XY", "XY", "(?:X|Y)", "(X)Y", "(?:X)*Y", "X(?:Y)+", "(?:X)??Y", "(?:X){1,3}"}
	form := rapid.SampledFrom(forms).Draw(t, "form")
	return strings.NewReplacer("X", drawPattern(t, depth-1), "Y", drawPattern(t, depth-1)).Replace(form)
}

func TestASkimmerFindsWhatRegexpFinds(t *testing.T) {
	letters := rapid.SampledFrom([]string{"a", "b", "A", " ", "\n", "é", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		pattern := drawPattern(t, rapid.IntRange(0, 3).Draw(t, "depth"))
		re := regexp.MustCompile(pattern)
		s, err := NewSkimmer(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			text := strings.Join(rapid.SliceOfN(letters, 0, 30).Draw(t, "text"), "")
			if got, want := s.FirstMatch(text), re.FindStringSubmatchIndex(text); !slices.Equal(got, want) {
				t.Fatalf("%q in %q: got %v, want %v", pattern, text, got, want)
			}
		}
	})
}

func TestASkimmerOutlivesItsStates(t *testing.T) {
	// Each run of 13 letters is a state of its own, and counting in binary goes through them all.
	s, err := NewSkimmer(`a[ab]{12}(c)`)
	if err != nil {
		t.Fatal(err)
	}
	var text []byte
	for n := range 1 << 13 {
		for bit := range 13 {
			text = append(text, "ba"[n>>bit&1])
		}
	}
	end := len(text) + 1
	got := s.FirstMatch(string(text) + "c")
	if want := []int{end - 14, end, end - 1, end}; !slices.Equal(got, want) || len(s.states) > maxStates {
		t.Errorf("got %v with %d states, want %v", got, len(s.states), want)
	}
}
