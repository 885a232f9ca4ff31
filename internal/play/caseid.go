package play

import (
	"fmt"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/runfolder"
)

// mostListed limits the ids that an error offers.
const mostListed = 8

// oneCase returns a group that holds only the case whose id is wanted, or alone holds it.
func oneCase(groups []*runfolder.Group, wanted string) ([]*runfolder.Group, error) {
	var ids []string
	var last runfolder.Group
	for _, g := range groups {
		for _, id := range g.IDs {
			if !strings.Contains(id, wanted) {
				continue
			}
			ids = append(ids, id)
			last = *g
			last.IDs = []string{id}
			if id == wanted {
				return []*runfolder.Group{&last}, nil
			}
		}
	}
	switch len(ids) {
	case 0:
		return nil, usagef("no case has the id %q, or one that holds it; %s", wanted, adviseID(groups, wanted))
	case 1:
		return []*runfolder.Group{&last}, nil
	}
	listed := strings.Join(ids[:min(len(ids), mostListed)], "\n  ")
	if len(ids) > mostListed {
		listed += "\n  …"
	}
	return nil, usagef("the ids of %d cases hold %q; give one of them:\n  %s", len(ids), wanted, listed)
}

// adviseID names the known id that has the longest start in common with an unknown one.
func adviseID(groups []*runfolder.Group, unknown string) string {
	var nearest string
	longest := -1
	for _, g := range groups {
		for _, id := range g.IDs {
			common := 0
			for common < min(len(id), len(unknown)) && id[common] == unknown[common] {
				common++
			}
			if common > longest {
				nearest = id
				longest = common
			}
		}
	}
	if longest < len(nearest)/2 {
		return fmt.Sprintf("ids look like %q, and stand in the release's %s", nearest, dataset.CasesFile)
	}
	return fmt.Sprintf("the nearest is %q, but an id changes with the seed and the text, "+
		"so check that this is the right release", nearest)
}
