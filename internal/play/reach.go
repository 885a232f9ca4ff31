package play

import (
	"maps"
	"slices"
)

// A Reach is how much evidence the schedule holds for one suite, over all shards.
type Reach struct {
	Suite string
	// GroupsPerFamily has an entry for each family that is played.
	GroupsPerFamily []int
}

// Reach returns an entry for each suite that is played, in the order of their names.
func (p *Plan) Reach() []Reach {
	groups := map[string]map[string]int{}
	for _, g := range p.chosen {
		if groups[g.Suite] == nil {
			groups[g.Suite] = map[string]int{}
		}
		groups[g.Suite][g.Family]++
	}
	var reaches []Reach
	for _, suite := range slices.Sorted(maps.Keys(groups)) {
		reaches = append(reaches, Reach{Suite: suite, GroupsPerFamily: slices.Sorted(maps.Values(groups[suite]))})
	}
	return reaches
}
