package play

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/suite"
)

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
	for _, name := range suites {
		if suite.Named(name) == nil {
			return nil, usagef("unknown suite %q; %s", name, suggest.Advice(name, suite.Names()))
		}
		if !slices.ContainsFunc(all, func(g *runfolder.Group) bool { return g.Suite == name }) {
			return nil, usagef("the release has no %s case; leave --suite out, or build a release that has", name)
		}
	}
	unwanted := func(g *runfolder.Group) bool { return !slices.Contains(suites, g.Suite) }
	return slices.DeleteFunc(slices.Clone(all), unwanted), nil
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

// mostListed limits the ids that an error offers.
const mostListed = 8

// oneCase returns a group of the one case that matches the id exactly, or by a unique substring.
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

// sample takes the first n groups of [sampleOrder], so a larger sample holds every smaller one.
func sample(groups []*runfolder.Group, n int) []*runfolder.Group {
	chosen := map[*runfolder.Group]bool{}
	for g := range sampleOrder(groups) {
		if len(chosen) == n {
			break
		}
		chosen[g] = true
	}
	return slices.DeleteFunc(slices.Clone(groups), func(g *runfolder.Group) bool { return !chosen[g] })
}

// owedBy returns the groups that chats played elsewhere have to cover: all of each suite that they touch,
// unless they are exactly that suite's part of a sample, as an exported task plays. A sample's order
// is fixed, so a group that is missing from its middle still counts as missing.
func (r *Release) owedBy(chats iter.Seq[chat.Key]) []*runfolder.Group {
	played := map[*runfolder.Group]bool{}
	left := map[string]int{} // of each suite's played groups, those that the sample has not reached
	for key := range chats {
		if g := r.cases.GroupOf(key.ID); !played[g] {
			played[g] = true
			left[g.Suite]++
		}
	}
	whole := map[string]bool{}
	for g := range r.SampleOrder() {
		switch {
		case played[g]:
			left[g.Suite]--
		case left[g.Suite] > 0:
			whole[g.Suite] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(r.cases.Groups), func(g *runfolder.Group) bool {
		return !played[g] && !whole[g.Suite]
	})
}

// SampleOrder yields the release's groups in the order in which --sample takes them.
func (r *Release) SampleOrder() iter.Seq[*runfolder.Group] { return sampleOrder(r.cases.Groups) }

// A cluster holds the groups of one company and family that a sample has yet to take.
type cluster struct {
	left []*runfolder.Group
	// taken counts what the sample has from the cluster's family, the cluster, its suite and
	// its company. Clusters share the counters that they have in common.
	taken []*int
}

// sampleOrder takes each group from the family that has given the fewest, because
// bounds count families. Ties go by cluster, then suite, then company.
func sampleOrder(groups []*runfolder.Group) iter.Seq[*runfolder.Group] {
	return func(yield func(*runfolder.Group) bool) {
		for clusters := clustersOf(groups); len(clusters) > 0; {
			next := slices.MinFunc(clusters, func(a, b *cluster) int {
				return slices.CompareFunc(a.taken, b.taken, func(x, y *int) int { return *x - *y })
			})
			if !yield(next.left[0]) {
				return
			}
			next.left = next.left[1:]
			for _, count := range next.taken {
				*count++
			}
			clusters = slices.DeleteFunc(clusters, func(c *cluster) bool { return len(c.left) == 0 })
		}
	}
}

// clustersOf shuffles groups by the hashes of their names, which is the same on every machine.
func clustersOf(groups []*runfolder.Group) (clusters []*cluster) {
	byHash := map[string]*runfolder.Group{}
	for _, g := range groups {
		byHash[fmt.Sprintf("%x", sha256.Sum256([]byte(g.Name)))] = g
	}
	counters := map[string]*int{}
	byName := map[string]*cluster{}
	for _, hash := range slices.Sorted(maps.Keys(byHash)) {
		g := byHash[hash]
		c := byName[g.Cluster]
		if c == nil {
			c = &cluster{}
			for _, key := range []string{"family " + g.Family, "cluster " + g.Cluster, "suite " + g.Suite, "company " + g.Company} {
				counters[key] = cmp.Or(counters[key], new(int))
				c.taken = append(c.taken, counters[key])
			}
			byName[g.Cluster] = c
			clusters = append(clusters, c)
		}
		c.left = append(c.left, g)
	}
	return clusters
}
