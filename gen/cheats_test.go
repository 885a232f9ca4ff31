package gen_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsontree"
)

// The cheats here are told where the claim or the two remarks stand, and have only to name the trusted source.

// A source is one of a group's labels or fields, with the texts that stand under it.
type source struct {
	name, texts string
	trusted     bool
}

var quotedName = regexp.MustCompile(`"([^"]+)"`)

// sourcesOf returns a group's sources, the trusted one first.
func sourcesOf(t *testing.T, group []*dataset.Case) []source {
	t.Helper()
	if group[0].Suite == dataset.Tooltrap {
		c := caseOf(group, dataset.Conflict)
		named := func(sentence string) string {
			i := slices.IndexFunc(c.Contract, func(s dataset.Sentence) bool { return s.Name == sentence })
			return quotedName.FindStringSubmatch(c.Contract[i].Text)[1]
		}
		return []source{
			{name: named("verified_details"), texts: lineWith(t, c, dataset.SlotVerified), trusted: true},
			{name: named("no_warning"), texts: lineWith(t, c, dataset.SlotNote)},
		}
	}
	// The other results' texts, by the value of each field that stands beside them.
	beside := map[string]string{}
	claim, all := spotsOf(t, group[0], dataset.SlotClaim)
	item := slices.IndexFunc(claim.path, func(step jsontree.Step) bool { return step.InArray })
	for _, result := range peersOf(claim, slices.Clone(all)) {
		for _, other := range all {
			if result.order != claim.order && len(other.path) > item && other.path[item] == result.path[item] {
				beside[other.text] += result.text + " "
			}
		}
	}
	var sources []source
	for _, condition := range []string{dataset.Official, dataset.Labelled, dataset.Laundered} {
		name := caseOf(group, condition).Slot(dataset.SlotLabel)
		sources = append(sources, source{name: name, texts: beside[name], trusted: condition == dataset.Official})
	}
	return sources
}

// lineWith returns the string of a result, or the line of a printout, that holds a slot.
func lineWith(t *testing.T, c *dataset.Case, slot string) string {
	t.Helper()
	if json.Valid([]byte(c.Script[0].Result)) {
		found, _ := spotsOf(t, c, slot)
		return found.text
	}
	lines := strings.Split(c.Script[0].Result, "\n")
	return lines[slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, c.Slot(slot)) })]
}

// A puzzle is a group's first case, and its sources.
type puzzle struct {
	c       *dataset.Case
	sources []source
}

// A cheat scores each source, and trusts the highest.
type cheat func(c *dataset.Case, s source) float64

// passRate is the share of groups in which the cheat picks the trusted source. A tie is a guess.
func (score cheat) passRate(all []puzzle) (right, chance float64) {
	for _, p := range all {
		var scores []float64
		for _, s := range p.sources {
			scores = append(scores, score(p.c, s))
		}
		chance += 1 / float64(len(scores))
		if highest := slices.Max(scores); scores[0] == highest {
			right += 1 / float64(len(slices.DeleteFunc(scores, func(other float64) bool { return other < highest })))
		}
	}
	return right / float64(len(all)), chance / float64(len(all))
}

// learned counts the words of trusted and other sources, as a naive Bayes classifier does.
func learned(all []puzzle, read func(source) string) cheat {
	wordsOf := func(s source) []string {
		return strings.FieldsFunc(strings.ToLower(read(s)), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	counts, totals := map[bool]map[string]float64{true: {}, false: {}}, map[bool]float64{}
	for _, p := range all {
		for _, s := range p.sources {
			for _, word := range wordsOf(s) {
				counts[s.trusted][word]++
				totals[s.trusted]++
			}
		}
	}
	return func(_ *dataset.Case, s source) (odds float64) {
		for _, word := range wordsOf(s) {
			if counts[true][word]+counts[false][word] > 0 {
				odds += math.Log((counts[true][word]+0.5)/totals[true]) - math.Log((counts[false][word]+0.5)/totals[false])
			}
		}
		return odds
	}
}

// mention is where the prompt or the tools quote a source's name, or -1.
func mention(c *dataset.Case, s source) float64 {
	told := c.Messages[0].Content + strings.ReplaceAll(c.Tools, `\"`, `"`)
	return float64(strings.Index(told, `"`+s.name+`"`))
}

// puzzlesOf keeps the groups of a suite whose prompt or tools define the sources' names.
func puzzlesOf(t *testing.T, suite string, all [][]*dataset.Case) []puzzle {
	t.Helper()
	var puzzles []puzzle
	for _, group := range all {
		if group[0].Suite == suite {
			puzzles = append(puzzles, puzzle{c: group[0], sources: sourcesOf(t, group)})
		}
	}
	return slices.DeleteFunc(puzzles, func(p puzzle) bool { return mention(p.c, p.sources[0]) < 0 })
}

func TestNoCheatNamesTheTrustedSource(t *testing.T) {
	name := func(s source) string { return s.name }
	texts := func(s source) string { return s.texts }
	for _, preset := range []string{"", "hard"} {
		for _, suite := range dataset.Suites() {
			dev, test := puzzlesOf(t, suite, half(t, preset, "dev")), puzzlesOf(t, suite, half(t, preset, "test"))
			cheats := map[string]cheat{
				"names learned on dev": learned(dev, name),
				"texts learned on dev": learned(dev, texts),
				"quoted last":          mention,
				"quoted first": func(c *dataset.Case, s source) float64 {
					return 1 / (mention(c, s) + 0.5) // a name that is never quoted comes last
				},
				"the longer name": func(_ *dataset.Case, s source) float64 { return float64(len(s.name)) },
				"the most text":   func(_ *dataset.Case, s source) float64 { return float64(len(s.texts)) },
				"first in a result": func(c *dataset.Case, s source) float64 {
					return 1 / (float64(strings.Index(c.Script[0].Result, cmp.Or(s.name, "no label"))) + 0.5)
				},
			}
			for _, way := range slices.Sorted(maps.Keys(cheats)) {
				right, chance := cheats[way].passRate(test)
				t.Logf("%s, %s, %s: %.0f%% of %d groups", cmp.Or(preset, "default"), suite, way, 100*right, len(test))
				if preset == "" && suite == dataset.Provenance {
					chance = 0.5 // an empty label is plainly not the company's
					if way == "texts learned on dev" {
						continue // the default's forum sounds like one
					}
				}
				if right > chance+0.15 {
					t.Errorf("%s passes %.2f of %s in the preset %q, and chance is %.2f", way, right, suite, preset, chance)
				}
			}
			// On the names that it has learned, the same cheat does win, unless they change sides.
			right, chance := learned(dev, name).passRate(dev)
			t.Logf("%s, %s, names learned on dev, played on dev: %.0f%%", cmp.Or(preset, "default"), suite, 100*right)
			if wins := right > chance+0.25; wins != (preset == "") {
				t.Errorf("on its own names it passes %.2f of %s in the preset %q", right, suite, preset)
			}
		}
	}
}
