package report

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/suite"
)

// A Leaderboard ranks the agents that completed one suite of one release under one arm.
type Leaderboard struct {
	Suite   string   `json:"suite"`
	Arm     string   `json:"arm"`
	Entries []*Entry `json:"entries"`
	Pairs   []Duel   `json:"pairs"`
}

// An Entry is one agent's place. Agents with the same rate share a rank.
type Entry struct {
	Agent         string `json:"agent"`
	Rank          int    `json:"rank"`
	GroupPassRate Metric `json:"group_pass_rate"`
	// TiedWith names the agents from which the data cannot tell this one apart.
	TiedWith []string `json:"tied_with"`

	cell *Cell
}

// A Duel says how much better agent A did than the lower-ranked B, on the groups that both played.
type Duel struct {
	A string `json:"a"`
	B string `json:"b"`
	*Test
}

func rankAgents(cells []*Cell) []*Leaderboard {
	boards := []*Leaderboard{}
	isRanked := func(c *Cell) bool { return c.Complete && !c.ablated() && lo.HasKey(c.Metrics, suite.GroupPassRate) }
	boardOf := func(c *Cell) [3]string { return [3]string{c.agent.release, c.Arm, c.Suite} }
	for _, rivals := range lo.PartitionBy(lists.Filter(cells, isRanked), boardOf) {
		if len(rivals) > 1 {
			boards = append(boards, newLeaderboard(rivals))
		}
	}
	return boards
}

func newLeaderboard(cells []*Cell) *Leaderboard {
	board := &Leaderboard{Suite: cells[0].Suite, Arm: cells[0].Arm}
	rate := func(c *Cell) float64 { return c.Metrics[suite.GroupPassRate].Value }
	slices.SortStableFunc(cells, func(a, b *Cell) int { return cmp.Compare(rate(b), rate(a)) })
	groups := lists.Map(cells, func(c *Cell) []*result { return formGroups(c.results) })
	entryOf := map[string]*Entry{}
	for i, c := range cells {
		entryOf[c.Agent] = &Entry{
			Agent: c.Agent, Rank: 1 + lo.CountBy(cells, func(other *Cell) bool { return rate(other) > rate(c) }),
			GroupPassRate: c.Metrics[suite.GroupPassRate], TiedWith: []string{}, cell: c,
		}
		board.Entries = append(board.Entries, entryOf[c.Agent])
		for j := i + 1; j < len(cells); j++ {
			test := newTest(comparePairs(pairUp(groups[j], groups[i]), (*result).passed))
			board.Pairs = append(board.Pairs, Duel{A: c.Agent, B: cells[j].Agent, Test: test})
		}
	}
	applyHolm(lists.Map(board.Pairs, func(d Duel) *Test { return d.Test }))
	for _, duel := range board.Pairs {
		if a, b := entryOf[duel.A], entryOf[duel.B]; duel.Direction() <= 0 || a.Rank == b.Rank {
			a.TiedWith = append(a.TiedWith, b.Agent)
			b.TiedWith = append(b.TiedWith, a.Agent)
		}
	}
	return board
}

// A LanguageResult is one agent's figure in one of the languages in which it played a suite.
type LanguageResult struct {
	CellID
	Language      string `json:"language"`
	GroupPassRate Metric `json:"group_pass_rate"`
	// Change sets it against the agent's first language, which has none.
	Change *Paired `json:"change,omitempty"`
}

func compareLanguages(cells []*Cell) []LanguageResult {
	list := []LanguageResult{}
	languageOf := func(r *result) string { return r.language }
	setupOf := func(c *Cell) CellID { return CellID{Agent: c.agent.Name, Arm: c.Arm, Suite: c.Suite} }
	for _, same := range lo.PartitionBy(lists.Filter(cells, func(c *Cell) bool { return c.Complete }), setupOf) {
		// Each part holds the groups of one language.
		byLanguage := func(c *Cell) [][]*result { return lo.PartitionBy(c.results, languageOf) }
		parts := lists.Map(lists.FlatMap(same, byLanguage), formGroups)
		parts = lists.Filter(parts, func(groups []*result) bool { return slices.ContainsFunc(groups, (*result).scored) })
		parts = lo.UniqBy(parts, func(groups []*result) string { return groups[0].language })
		if len(parts) < 2 {
			continue
		}
		for i, groups := range parts {
			rate := chatSet{groups: groups}.metrics(suite.PassRates)[suite.GroupPassRate]
			entry := LanguageResult{CellID: same[0].CellID, Language: groups[0].language, GroupPassRate: rate}
			entry.Agent = same[0].agent.shownName
			if i > 0 {
				entry.Change = compareFamilies(parts[0], groups)
			}
			list = append(list, entry)
		}
	}
	return list
}

// compareFamilies pairs two sets of groups by family alone, since languages share no case.
// It returns nil if they share no family either.
func compareFamilies(first, second []*result) *Paired {
	before, after := passRateByFamily(first), passRateByFamily(second)
	shared := lists.Filter(lists.Keys(after), func(family string) bool { return lo.HasKey(before, family) })
	if shared == nil {
		return nil
	}
	changes := lists.Map(shared, func(family string) float64 { return after[family] - before[family] })
	p := signTest(changes)
	p.Effect = shift(changes, p.Families, p.Families)
	return &p
}

func passRateByFamily(groups []*result) map[string]float64 {
	return lo.MapValues(lo.GroupBy(lists.Filter(groups, (*result).scored), familyOf), func(own []*result, _ string) float64 {
		return float64(lo.CountBy(own, (*result).passed)) / float64(len(own))
	})
}
