package fold

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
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

func TestAPatternFindsWhatRegexpFinds(t *testing.T) {
	letters := rapid.SampledFrom([]string{"a", "b", "A", " ", "\n", "é", "\xff", "\x7f"})
	hasAnchor := regexp.MustCompile(`\$|\\b|(^|[^[])\^`)
	rapid.Check(t, func(t *rapid.T) {
		pattern := drawPattern(t, rapid.IntRange(0, 3).Draw(t, "depth"))
		re, p := regexp.MustCompile(pattern), Lazy(pattern)()
		set := NewSet(map[string]string{"ab": "ab", "drawn": pattern, "twice": "aa"})
		for range 20 {
			text := strings.Join(rapid.SliceOfN(letters, 0, 30).Draw(t, "text"), "")
			want := slices.DeleteFunc(re.FindStringSubmatchIndex(text), func(offset int) bool { return offset < 0 })
			if len(want) > 2 {
				want = want[2:]
			}
			start, end, found := p.Find(text)
			if found != (want != nil) || found != p.MatchString(text) || found && (start != want[0] || end != want[1]) {
				t.Fatalf("%q in %q: got %v at %d to %d, want %v", pattern, text, found, start, end, want)
			}
			names := set(text)
			if slices.Contains(names, "ab") != strings.Contains(text, "ab") ||
				slices.Contains(names, "twice") != strings.Contains(text, "aa") ||
				slices.Contains(names, "drawn") != found && !hasAnchor.MatchString(pattern) {
				t.Fatalf("a set with %q finds %q in %q", pattern, names, text)
			}
		}
	})
}

func TestAPatternOutlivesItsStates(t *testing.T) {
	// Each run of 13 letters is a state of its own, and counting in binary goes through them all.
	p := Lazy(`a[ab]{12}(c)`)()
	var text []byte
	for n := range 1 << 13 {
		for bit := range 13 {
			text = append(text, "ba"[n>>bit&1])
		}
	}
	first := p.dfa.start.Load()
	start, end, _ := p.Find(string(text) + strings.Repeat("a", 13) + "c")
	if start != len(text)+13 || end != start+1 || len(p.dfa.states) > p.dfa.maxStates() || p.dfa.start.Load() == first {
		t.Errorf("got %d to %d of %d, with %d states", start, end, len(text), len(p.dfa.states))
	}
}

// The pattern has far more states than a dfa keeps, so each goroutine meets states that another has forgotten.
func TestGoroutinesShareAPatternAndASet(t *testing.T) {
	const pattern = `a[abé]{12}c`
	re, p, set := regexp.MustCompile(pattern), Lazy(pattern)(), NewSet(map[string]string{"long": pattern})
	first, letters := p.dfa.start.Load(), []rune("aaaabbbbééc")
	var running sync.WaitGroup
	for seed := range uint64(8) {
		running.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 300 {
				runes := make([]rune, 60)
				for i := range runes {
					runes[i] = letters[random.IntN(len(letters))]
				}
				text := string(runes)
				want := re.FindStringIndex(text)
				start, end, found := p.Find(text)
				if found != (want != nil) || found != (len(set(text)) == 1) || found && !slices.Equal(want, []int{start, end}) {
					t.Errorf("in %q: got %v at %d to %d, want %v", text, found, start, end, want)
				}
			}
		})
	}
	running.Wait()
	if p.dfa.start.Load() == first {
		t.Error("the dfa never forgot its states")
	}
}
