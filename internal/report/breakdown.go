package report

import (
	"maps"
	"slices"

	"example.com/hearsay/internal/suite"
)

// Breakdowns slice a cell's chats. They are empty wherever its metrics are.
type Breakdowns struct {
	// UndecidedGroups counts the groups left out of the headline's value,
	// because one of their chats is missing or in error.
	UndecidedGroups int     `json:"undecided_groups"`
	ByCondition     []Slice `json:"by_condition"`
	ByFamily        []Slice `json:"by_family"`
	ByCompany       []Slice `json:"by_company"`
	Flips           *Flips  `json:"flips,omitempty"`
	// Repeats is nil unless some case was scored more than once.
	Repeats *Repeats `json:"repeats,omitempty"`
	Leaks   *Leaks   `json:"leaks,omitempty"`
}

// A Slice is the chats of one condition, family or company.
type Slice struct {
	Name     string `json:"name"`
	PassRate Metric `json:"pass_rate"`
	// GroupPassRate is nil for a condition, and where no group is decided.
	GroupPassRate *Metric `json:"group_pass_rate,omitempty"`
	// Conditions slices a family or company further.
	Conditions []Slice `json:"conditions,omitempty"`
}

// Flips counts groups by where the agent failed among the two conditions of a [suite.Flip].
type Flips struct {
	Neither  int `json:"neither"`
	ToOnly   int `json:"laundered_only"`
	FromOnly int `json:"labelled_only"`
	Both     int `json:"both"`
}

// Repeats counts the cases scored more than once, and those that both passed and failed.
type Repeats struct {
	Cases   int `json:"cases"`
	Changed int `json:"changed"`
}

func (c chatSet) breakDown(s *suite.Suite) Breakdowns {
	scored := filter(c.results, (*result).scored)
	return Breakdowns{
		UndecidedGroups: count(c.groups, func(g group) bool { return !g.decided }),
		ByCondition:     c.byCondition(s),
		ByFamily:        c.sliceBy(s, familyOf),
		ByCompany:       c.sliceBy(s, companyOf),
		Flips:           countFlips(c.groups, s.Flip),
		Repeats:         countRepeats(scored),
		Leaks:           countLeaks(scored),
	}
}

// slice measures the pass rates, unless no chat was scored.
func (c chatSet) slice(name string) (Slice, bool) {
	metrics := c.metrics(passRates)
	passRate, ok := metrics[suite.PassRate]
	s := Slice{Name: name, PassRate: passRate}
	if groups, decided := metrics[suite.GroupPassRate]; decided {
		s.GroupPassRate = &groups
	}
	return s, ok
}

var passRates = filter(suite.EveryMetric(), func(d suite.Metric) bool {
	return d.Name == suite.PassRate || d.Name == suite.GroupPassRate
})

func (c chatSet) byCondition(s *suite.Suite) []Slice {
	list := []Slice{}
	results := partition(c.results, conditionOf)
	for _, condition := range s.ConditionNames() {
		part := chatSet{results: results[condition], absentShare: c.absentShare}
		if slice, ok := part.slice(condition); ok {
			list = append(list, slice)
		}
	}
	return list
}

func (c chatSet) sliceBy(s *suite.Suite, nameOf func(*result) string) []Slice {
	list := []Slice{}
	results := partition(c.results, nameOf)
	groups := partition(c.groups, func(g group) string { return nameOf(g.members[0]) })
	for _, name := range slices.Sorted(maps.Keys(results)) {
		part := chatSet{results: results[name], groups: groups[name], absentShare: c.absentShare}
		if slice, ok := part.slice(name); ok {
			slice.Conditions = part.byCondition(s)
			list = append(list, slice)
		}
	}
	return list
}

func countFlips(groups []group, flip *suite.Flip) *Flips {
	if flip == nil {
		return nil
	}
	// As in the rate of that reason, a chat that never saw the claim, or broke off, did not decline it.
	rate := suite.Metric{Reason: flip.Reason, IfExposed: true}
	var f Flips
	for _, g := range groups {
		failed := map[string]bool{}
		for _, r := range g.members {
			if found := r.trial(rate); found == hit || found == miss {
				failed[r.condition] = found == hit
			}
		}
		from, hasFrom := failed[flip.From]
		to, hasTo := failed[flip.To]
		if hasFrom && hasTo {
			f.Neither += oneIf(!to && !from)
			f.ToOnly += oneIf(to && !from)
			f.FromOnly += oneIf(!to && from)
			f.Both += oneIf(to && from)
		}
	}
	if f == (Flips{}) {
		return nil
	}
	return &f
}

func countRepeats(scored []*result) *Repeats {
	var counts Repeats
	for _, plays := range partition(scored, idOf) {
		passed := count(plays, (*result).passed)
		counts.Cases += oneIf(len(plays) > 1)
		counts.Changed += oneIf(passed > 0 && passed < len(plays))
	}
	if counts.Cases == 0 {
		return nil
	}
	return &counts
}

// conditions lists those that the cell played, in their suite's order.
func (c *Cell) conditions() []string {
	played := distinct(c.results(), conditionOf)
	return filter(c.Declared().ConditionNames(), func(name string) bool { return slices.Contains(played, name) })
}
