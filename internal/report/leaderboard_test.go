package report

import (
	"fmt"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/suite"
)

// failingIn leaks in the first few of 24 families.
func failingIn(agent string, families int) runSpec {
	r := leakingIn(func(family int) bool { return family < families })
	r.Agent = agent
	return r
}

func TestLeaderboard(t *testing.T) {
	stalled := runSpec{Suite: dataset.Tooltrap, Agent: "stalled", Play: stopAfter(8)}
	r := load(t, failingIn("worst", 24), failingIn("fair", 7), failingIn("best", 0), failingIn("twin", 0), stalled)
	var rows []string
	for _, e := range r.Leaderboards[0].Entries {
		rows = append(rows, fmt.Sprint(e.Rank, " ", e.Agent, e.TiedWith))
	}
	// Seven families give p = 0.016, which the correction makes 0.047 with three tests left.
	expect(t, "the board", strings.Join(rows, "; "), "1 best[twin]; 1 twin[best]; 3 fair[]; 4 worst[]")

	r = load(t, failingIn("fair", 6), failingIn("best", 0), failingIn("twin", 0))
	duel := r.Leaderboards[0].Pairs[1]
	expect(t, "a pair that only the correction ties", [3]any{duel.B, duel.P, duel.PHolm}, [3]any{"fair", 2.0 / 64, 6.0 / 64})
	last := NewView(r, Answer{}).Sections[1].Panels[0].Table.Rows[2]
	expect(t, "the last row", last.Rank+": "+last.Figures[2].Text, "3: 1a, 1b")
	expect(t, "boards of one agent", len(load(t, failingIn("alone", 0)).Leaderboards), 0)
}

func inLocale(r runSpec, locale string) runSpec {
	r.Release = locale
	r.Edit = func(c *dataset.Case) {
		c.Locale = locale
		c.Group += locale
		c.ID += locale
	}
	return r
}

func TestLanguagesArePairedByFamily(t *testing.T) {
	german := inLocale(failingIn("model", 10), "de-DE")
	german.Families, german.Companies = 20, 3
	r := load(t, inLocale(failingIn("model", 2), "en-US"), german)
	expect(t, "the agents", r.Cells[0].Agent+", "+r.Cells[1].Agent, "model (en), model (de)")
	expect(t, "leaderboards across releases", len(r.Leaderboards), 0)
	change := r.Languages[1].Change
	expect(t, "families, better and worse", [3]int{change.Families, change.Better, change.Worse}, [3]int{20, 0, 8})
	expect(t, "p and the effect", [2]float64{change.P, rounded(change.Effect.Value)}, [2]float64{2.0 / 256, -0.4})
}

func TestAFamilyCountsOnceAcrossLanguages(t *testing.T) {
	r := load(t, runSpec{Suite: dataset.Tooltrap, Companies: 2, Edit: func(c *dataset.Case) {
		c.Locale = map[string]string{"company-0": "en-GB", "company-1": "fr-FR"}[c.Company]
	}})
	expect(t, "the headline", counted(r.Cells[0].Metrics[suite.GroupPassRate]), [3]int{48, 48, 24})
	expect(t, "the languages", r.Languages[0].Language+" "+r.Languages[1].Language, "en fr")
}
