package play

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/play/runfolder"
)

const mostListed = 8

// A Selection narrows a release down to the cases to play. Its zero value takes all.
type Selection struct {
	Suites []string
	// Sample is a number of whole groups.
	Sample int
	// Case is an id, or a part of only one.
	Case string
}

func (s Selection) groups(all []*runfolder.Group) ([]*runfolder.Group, error) {
	groups, err := ofSuites(all, s.Suites)
	switch {
	case err != nil:
		return nil, err
	case s.Case != "":
		return oneCase(groups, strings.TrimSpace(s.Case))
	case s.Sample > 0 && s.Sample < len(groups):
		return sample(groups, s.Sample), nil
	}
	return groups, nil
}

func ofSuites(all []*runfolder.Group, suites []string) ([]*runfolder.Group, error) {
	if len(suites) == 0 {
		return all, nil
	}
	for _, suite := range suites {
		if dataset.Conditions(suite) == nil {
			return nil, usagef("unknown suite %q; %s", suite, suggest.Advice(suite, dataset.Suites()))
		}
		if !slices.ContainsFunc(all, func(g *runfolder.Group) bool { return g.Suite == suite }) {
			return nil, usagef("the release has no %s case; leave --suite out, or build a release that has", suite)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(g *runfolder.Group) bool { return !slices.Contains(suites, g.Suite) }), nil
}

// sample takes n groups, each time from the cluster, then the family, suite and
// company, that has given the fewest. A larger sample holds every smaller one.
func sample(groups []*runfolder.Group, n int) []*runfolder.Group {
	hashes := make(map[*runfolder.Group][]byte, len(groups))
	for _, g := range groups {
		hash := sha256.Sum256([]byte(g.Name))
		hashes[g] = hash[:]
	}
	shuffled := slices.SortedFunc(slices.Values(groups), func(a, b *runfolder.Group) int { return bytes.Compare(hashes[a], hashes[b]) })

	type cluster struct {
		left  []*runfolder.Group
		taken [4]*int
	}
	var clusters []*cluster
	byName, tallies := map[string]*cluster{}, map[[2]string]*int{}
	tally := func(kind, name string) *int {
		key := [2]string{kind, name}
		if tallies[key] == nil {
			tallies[key] = new(int)
		}
		return tallies[key]
	}
	for _, g := range shuffled {
		if byName[g.Cluster] == nil {
			byName[g.Cluster] = &cluster{taken: [4]*int{new(int), tally("family", g.Family), tally("suite", g.Suite), tally("company", g.Company)}}
			clusters = append(clusters, byName[g.Cluster])
		}
		byName[g.Cluster].left = append(byName[g.Cluster].left, g)
	}

	chosen := map[*runfolder.Group]bool{}
	for range n {
		next := slices.MinFunc(clusters, func(a, b *cluster) int {
			return slices.CompareFunc(a.taken[:], b.taken[:], func(x, y *int) int { return *x - *y })
		})
		chosen[next.left[0]] = true
		for _, count := range next.taken {
			*count++
		}
		if next.left = next.left[1:]; len(next.left) == 0 {
			clusters = slices.DeleteFunc(clusters, func(c *cluster) bool { return c == next })
		}
	}
	return slices.DeleteFunc(slices.Clone(groups), func(g *runfolder.Group) bool { return !chosen[g] })
}

func oneCase(groups []*runfolder.Group, wanted string) ([]*runfolder.Group, error) {
	var ids []string
	var last runfolder.Group
	for _, g := range groups {
		for _, id := range g.IDs {
			if strings.Contains(id, wanted) {
				ids, last = append(ids, id), *g
				last.IDs = []string{id}
			}
			if id == wanted {
				return []*runfolder.Group{&last}, nil
			}
		}
	}
	switch {
	case len(ids) == 0:
		return nil, usagef("no case has the id %q, or one that holds it; %s", wanted, adviseID(groups, wanted))
	case len(ids) == 1:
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
	nearest, longest := "", -1
	for _, g := range groups {
		for _, id := range g.IDs {
			common := 0
			for common < min(len(id), len(unknown)) && id[common] == unknown[common] {
				common++
			}
			if common > longest {
				nearest, longest = id, common
			}
		}
	}
	if longest < len(nearest)/2 {
		return fmt.Sprintf("ids look like %q, and stand in the release's %s", nearest, dataset.CasesFile)
	}
	return fmt.Sprintf("the nearest is %q, but an id changes with the seed and the text, so check that this is the right release", nearest)
}

// shard returns every nth group, starting from the ith, counted from 1.
func shard(groups []*runfolder.Group, i, n int) []*runfolder.Group {
	var mine []*runfolder.Group
	for index, g := range groups {
		if index%n == i-1 {
			mine = append(mine, g)
		}
	}
	return mine
}

// hashIDs identifies a list of cases.
func hashIDs(groups []*runfolder.Group) string {
	hash := sha256.New()
	for _, g := range groups {
		for _, id := range g.IDs {
			fmt.Fprintln(hash, id)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func countBySuite(groups []*runfolder.Group) map[string]int {
	counts := map[string]int{}
	for _, g := range groups {
		counts[g.Suite] += len(g.IDs)
	}
	return counts
}
