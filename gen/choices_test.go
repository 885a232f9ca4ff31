package gen_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
)

func withChoices(text, company, split string) gen.Options {
	const head = "extends = \"lookup\"\ndescription = \"x\"\nsystem = \"{left} {right}\"\n"
	return gen.Options{
		Source: fstest.MapFS{"templates/mine.toml": {Data: []byte(head + text)}},
		Selection: dataset.Selection{
			Templates: []string{"mine"}, Companies: []string{company}, Families: []string{"coupon"}, Variants: 24, Split: split,
		},
	}
}

func TestAGroupDrawsOneRowOfAChoice(t *testing.T) {
	const rows = `[choices]
pair = [
  { left = "a", right = "b" },
  { left = "c", right = "d", shuffle = true },
  { left = "e", right = "{left}{right}", trade = "retail" },
]`
	for _, c := range []struct{ company, split, want string }{
		{"pellam", "", "a b,c d,d c"},
		{"pellam", "dev", "a b"},
		{"pellam", "test", "c d,d c"},
		{"currawire", "dev", "a b"},
		{"larkspur", "test", "e e"},
	} {
		drawn := map[string]bool{}
		for _, group := range groups(t, withChoices(rows, c.company, c.split)) {
			system, _, _ := strings.Cut(group[0].Messages[0].Content, "\n")
			drawn[system] = true
		}
		if got := strings.Join(slices.Sorted(maps.Keys(drawn)), ","); got != c.want {
			t.Errorf("%s in the split %q draws %s, want %s", c.company, c.split, got, c.want)
		}
	}
}

func TestAMistakeInAChoiceIsExplained(t *testing.T) {
	for rows, want := range map[string]string{
		`{ left = "a", right = "b" }, { left = "c" }`:                        `"right" is missing`,
		`{ left = "a", right = "b" }, { left = "c", right = "d", up = "e" }`: `the first row has no "up"`,
		`{ left = "a", right = "b", trade = "retail" }`:                      "add one without `trade`",
		`{ left = "a", right = "{rihgt}" }`:                                  `did you mean "right"`,
		`{ left = "a", right = "b", one_author = "c" }`:                      `duplicate name "one_author"`,
	} {
		var err error
		for _, err = range gen.Groups(withChoices("[choices]\npair = ["+rows+"]", "pellam", "")) {
			break
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", rows, err, want)
		}
	}
}
