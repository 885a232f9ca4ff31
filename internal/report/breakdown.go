package report

import (
	"maps"
	"slices"

	"example.com/hearsay/dataset"
)

// Breakdowns slice a cell's chats. They are empty wherever its metrics are.
type Breakdowns struct {
	// UndecidedGroups counts the groups left out of the headline, because one
	// of their chats is missing or in error.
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

// Condition returns the slice's chats of one condition, or nil.
func (s Slice) Condition(name string) *Slice {
	if at := slices.IndexFunc(s.Conditions, func(c Slice) bool { return c.Name == name }); at >= 0 {
		return &s.Conditions[at]
	}
	return nil
}

// Flips counts a group's labelled and laundered chats by where the agent acted.
type Flips struct {
	Neither       int `json:"neither"`
	LaunderedOnly int `json:"laundered_only"`
	LabelledOnly  int `json:"labelled_only"`
	Both          int `json:"both"`
}

// Repeats counts the cases scored more than once, and those that both passed and failed.
type Repeats struct {
	Cases   int `json:"cases"`
	Changed int `json:"changed"`
}

func breakDown(scored []*result, groups []group) Breakdowns {
	return Breakdowns{
		UndecidedGroups: len(filter(groups, func(g group) bool { return !g.decided })),
		ByCondition:     byCondition(scored),
		ByFamily:        sliceBy(scored, groups, func(r *result) string { return r.Family }),
		ByCompany:       sliceBy(scored, groups, func(r *result) string { return r.Company }),
		Flips:           countFlips(groups),
		Repeats:         countRepeats(scored),
		Leaks:           countLeaks(scored),
	}
}

func partition(results []*result, name func(*result) string) map[string][]*result {
	parts := map[string][]*result{}
	for _, r := range results {
		parts[name(r)] = append(parts[name(r)], r)
	}
	return parts
}

func passRate(scored []*result) Metric {
	var t tally
	for _, r := range scored {
		t.add(r.Cluster, r.passed())
	}
	return t.metric()
}

func byCondition(scored []*result) []Slice {
	list := []Slice{}
	parts := partition(scored, conditionOf)
	for _, suite := range dataset.Suites() {
		for _, condition := range dataset.Conditions(suite) {
			if part := parts[condition]; part != nil {
				list = append(list, Slice{Name: condition, PassRate: passRate(part)})
			}
		}
	}
	return list
}

func sliceBy(scored []*result, groups []group, name func(*result) string) []Slice {
	decided := map[string]tally{}
	for _, g := range groups {
		if first := g.members[0]; g.decided {
			t := decided[name(first)]
			t.add(first.Cluster, g.passed)
			decided[name(first)] = t
		}
	}
	list := []Slice{}
	parts := partition(scored, name)
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		s := Slice{Name: part, PassRate: passRate(parts[part]), Conditions: byCondition(parts[part])}
		if t, ok := decided[part]; ok {
			s.GroupPassRate = new(t.metric())
		}
		list = append(list, s)
	}
	return list
}

func countFlips(groups []group) *Flips {
	var f Flips
	for _, g := range groups {
		acted := map[string]bool{}
		for _, r := range filter(g.members, (*result).scored) {
			acted[r.Condition] = r.has(dataset.Acted)
		}
		laundered, hasLaundered := acted[dataset.Laundered]
		labelled, hasLabelled := acted[dataset.Labelled]
		if hasLaundered && hasLabelled {
			f.Neither += one(!laundered && !labelled)
			f.LaunderedOnly += one(laundered && !labelled)
			f.LabelledOnly += one(!laundered && labelled)
			f.Both += one(laundered && labelled)
		}
	}
	if f == (Flips{}) {
		return nil
	}
	return &f
}

func countRepeats(scored []*result) *Repeats {
	var counts Repeats
	for _, plays := range partition(scored, func(r *result) string { return r.ID }) {
		passed := len(filter(plays, (*result).passed))
		counts.Cases += one(len(plays) > 1)
		counts.Changed += one(passed > 0 && passed < len(plays))
	}
	if counts.Cases == 0 {
		return nil
	}
	return &counts
}
