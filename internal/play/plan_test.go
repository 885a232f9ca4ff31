package play

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/runfolder"
)

// grid has 4 companies, 6 families and 3 variants, in the order of a release.
func grid() (groups []*runfolder.Group) {
	for i := range 4 * 6 * 3 {
		g := &runfolder.Group{
			Name:     fmt.Sprint("group", i),
			Cluster:  fmt.Sprint(i / 3),
			Company:  fmt.Sprint(i / 3 % 4),
			Family:   fmt.Sprint(i / 12),
			Suite:    dataset.Tooltrap,
			Contract: []dataset.Sentence{{Name: "one", Text: "One."}},
		}
		for _, condition := range dataset.Conditions(g.Suite) {
			g.IDs = append(g.IDs, g.Name+"."+condition)
		}
		groups = append(groups, g)
	}
	return groups
}

func TestSampleIsSpreadAndNested(t *testing.T) {
	groups := grid()
	var smaller []*runfolder.Group
	for n := 1; n < len(groups); n++ {
		chosen := sample(groups, n)
		clusters, families, companies := map[string]bool{}, map[string]bool{}, map[string]bool{}
		for _, g := range chosen {
			clusters[g.Cluster], families[g.Family], companies[g.Company] = true, true, true
		}
		if len(chosen) != n || len(clusters) != min(n, 24) || len(families) != min(n, 6) ||
			len(companies) != min(n, 4) {
			t.Errorf("a sample of %d has %d groups, %d clusters, %d families and %d companies",
				n, len(chosen), len(clusters), len(families), len(companies))
		}
		if slices.ContainsFunc(smaller, func(g *runfolder.Group) bool { return !slices.Contains(chosen, g) }) {
			t.Errorf("a sample of %d lacks a group of the one before", n)
		}
		smaller = chosen
	}
}

func TestArmOrderIsBalancedAndReversed(t *testing.T) {
	defined, err := LoadArms()
	if err != nil {
		t.Fatal(err)
	}
	defined["own"] = DefinedArm{Arm: runfolder.Arm{Name: "own", Text: "Mine."}}
	release := &Release{Index: &runfolder.Index{Groups: grid()}}
	spec := Spec{Arms: []string{"stock", "contract", "own", "gate"}, Defined: defined, Repeats: 2, Shard: 1, Shards: 1}
	plan, err := NewPlan(release, spec)
	if err != nil {
		t.Fatal(err)
	}
	orders := [2]map[string][]string{{}, {}}
	for s := range plan.jobs(NamedAgent{Name: "agent"}) {
		orders[s.repeat][s.id] = append(orders[s.repeat][s.id], s.arms[0].Name)
	}
	firsts := map[string]int{}
	for _, g := range plan.groups {
		for condition, id := range g.IDs {
			firsts[fmt.Sprint(condition, orders[0][id][0])]++
			slices.Reverse(orders[1][id])
			if len(orders[0][id]) != 3 || !slices.Equal(orders[0][id], orders[1][id]) {
				t.Errorf("%s: %v, and reversed %v", id, orders[0][id], orders[1][id])
			}
		}
	}
	for first, count := range firsts {
		if count != len(plan.groups)/3 {
			t.Errorf("condition and arm %s go first %d times", first, count)
		}
	}
}

func TestTheOrderOfPlayGivesNoConditionAway(t *testing.T) {
	groups := grid()
	for _, g := range groups {
		for i, id := range g.IDs {
			g.IDs[i] = fmt.Sprintf("%s.%x", id, sha256.Sum256([]byte(id)))
		}
	}
	defined, err := LoadArms()
	if err != nil {
		t.Fatal(err)
	}
	release := &Release{Index: &runfolder.Index{Groups: groups}}
	plan, err := NewPlan(release, Spec{Defined: defined, Repeats: 1, Shard: 1, Shards: 1})
	if err != nil {
		t.Fatal(err)
	}
	timesAt := map[[2]int]int{}
	for n, j := range slices.Collect(plan.jobs(NamedAgent{Name: "agent"})) {
		timesAt[[2]int{slices.Index(j.group.IDs, j.id), n % 4}]++
	}
	for at, times := range timesAt {
		if times > len(groups)/2 {
			t.Errorf("condition %d has place %d in %d of %d groups", at[0], at[1], times, len(groups))
		}
	}
}
