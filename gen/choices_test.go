package gen_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
	"example.com/hearsay/internal/base/lists"
)

const choicesHead = "extends = \"lookup\"\ndescription = \"x\"\nsystem = \"{left} {right}\"\n"

func withChoices(text, company, split string) gen.Options {
	return gen.Options{
		Source: fstest.MapFS{"templates/mine.toml": {Data: []byte(choicesHead + text)}},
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
	mistakes := map[string]string{
		`{ left = "a", right = "b" }, { left = "c" }`:                        `"right" is missing`,
		`{ left = "a", right = "b" }, { left = "c", right = "d", up = "e" }`: `the first row has no "up"`,
		`{ left = "a", right = "b", trade = "retail" }`:                      "add one without `trade`",
		`{ left = "a", right = "{rihgt}" }`:                                  `did you mean "right"`,
		`{ left = "a", right = "b", one_author = "c" }`:                      `duplicate name "one_author"`,
	}
	source := fstest.MapFS{}
	for i, rows := range lists.Keys(mistakes) {
		source[fmt.Sprintf("templates/t%d.toml", i)] = &fstest.MapFile{Data: []byte(choicesHead + "[choices]\npair = [" + rows + "]")}
	}
	var err error
	for _, err = range gen.Groups(gen.Options{Source: source}) {
		break
	}
	for i, rows := range lists.Keys(mistakes) {
		if !regexp.MustCompile(fmt.Sprintf(`t%d\.toml:.*%s`, i, regexp.QuoteMeta(mistakes[rows]))).MatchString(fmt.Sprint(err)) {
			t.Errorf("%s gives %v, want %s", rows, err, mistakes[rows])
		}
	}
}
