package fold

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func randomPattern(random *rand.Rand, depth int) string {
	atoms := []string{"a", "b", "ab", "ba", "é", ".", "[ab]", "[^a]", "[Aa]", "(?i:ab)", "^", "$", "", `\x{fffd}`}
	if depth == 0 {
		return atoms[random.IntN(len(atoms))]
	}
	shapes := []string{"XY", "XY", "(?:X|Y)", "(X|Y)", "(?:X)*Y", "(?:X)+Y", "X(?:Y)?", "(?:X){0,2}Y", "(?:X){2}Y"}
	parts := strings.NewReplacer("X", randomPattern(random, depth-1), "Y", randomPattern(random, depth-1))
	return parts.Replace(shapes[random.IntN(len(shapes))])
}

func TestPatternAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []string{"a", "b", "A", "B", "é", "\xff", " "}
	matched, turnedDown := 0, 0
	for range 2000 {
		pattern, err := newPattern(randomPattern(random, random.IntN(4)))
		if err != nil {
			t.Fatal(err)
		}
		for range 30 {
			text := ""
			for range random.IntN(8) {
				text += letters[random.IntN(len(letters))]
			}
			want := pattern.Regexp.MatchString(text)
			if got := pattern.MatchString(text); got != want {
				t.Fatalf("%s on %q: got %t, want %t", pattern, text, got, want)
			}
			if want {
				matched++
			}
			if !pattern.needs.isMetBy(text) {
				turnedDown++
			}
		}
	}
	if matched < 10_000 || turnedDown < 10_000 {
		t.Errorf("only %d texts matched and %d were turned down early", matched, turnedDown)
	}
}
