package play

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/suite"
)

// choose narrows a release down to the cases to play.
func (s Spec) choose(groups []*runfolder.Group) ([]*runfolder.Group, error) {
	for _, name := range s.Suites {
		if suite.Named(name) == nil {
			return nil, usagef("unknown suite %q; %s", name, suggest.Advice(name, suite.Names()))
		}
		if bySuite(groups)[name] == nil {
			return nil, usagef("the release has no %s case; leave --suite out, or build a release that has", name)
		}
	}
	if len(s.Suites) > 0 {
		groups = lists.Filter(groups, func(g *runfolder.Group) bool { return slices.Contains(s.Suites, g.Suite) })
	}
	switch {
	case s.Case != "":
		return oneCase(groups, strings.TrimSpace(s.Case))
	case s.Sample > 0:
		return sample(groups, s.Sample), nil
	}
	return groups, nil
}

func bySuite(groups []*runfolder.Group) map[string][]*runfolder.Group {
	return lo.GroupBy(groups, func(g *runfolder.Group) string { return g.Suite })
}

// hashIDs identifies a list of cases.
func hashIDs(groups []*runfolder.Group) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(runfolder.IDs(groups), "\n")+"\n")))
}

// mostListed limits the ids that an error offers.
const mostListed = 8

// oneCase returns a group of the one case that matches the id exactly, or by a unique substring.
func oneCase(groups []*runfolder.Group, wanted string) ([]*runfolder.Group, error) {
	ids := lists.Filter(runfolder.IDs(groups), func(id string) bool { return strings.Contains(id, wanted) })
	switch {
	case slices.Contains(ids, wanted):
		ids = []string{wanted}
	case len(ids) == 0:
		return nil, usagef("no case has the id %q, or one that holds it; %s", wanted, adviseID(groups, wanted))
	case len(ids) > 1:
		listed := strings.Join(ids[:min(len(ids), mostListed)], "\n  ")
		if len(ids) > mostListed {
			listed += "\n  …"
		}
		return nil, usagef("the ids of %d cases hold %q; give one of them:\n  %s", len(ids), wanted, listed)
	}
	alone := *lists.Find(groups, func(g *runfolder.Group) bool { return slices.Contains(g.IDs, ids[0]) })
	alone.IDs = ids
	return []*runfolder.Group{&alone}, nil
}

// adviseID names the known id that has the longest start in common with an unknown one.
func adviseID(groups []*runfolder.Group, unknown string) string {
	common := func(id string) (n int) {
		for n < min(len(id), len(unknown)) && id[n] == unknown[n] {
			n++
		}
		return n
	}
	nearest := lo.MaxBy(runfolder.IDs(groups), func(a, b string) bool { return common(a) > common(b) })
	if common(nearest) < len(nearest)/2 {
		return fmt.Sprintf("ids look like %q, and stand in the release's %s", nearest, dataset.CasesFile)
	}
	return fmt.Sprintf("the nearest is %q, but an id changes with the seed and the text, "+
		"so check that this is the right release", nearest)
}

// sample takes the first n groups of [sampleOrder], so a larger sample holds every smaller one.
func sample(groups []*runfolder.Group, n int) []*runfolder.Group {
	return among(groups, lo.Take(sampleOrder(groups), n))
}

// among returns the chosen groups in the order of all.
func among(all, chosen []*runfolder.Group) []*runfolder.Group {
	isChosen := lo.Keyify(chosen)
	return lists.Filter(all, func(g *runfolder.Group) bool { return lo.HasKey(isChosen, g) })
}

// owedBy returns the groups that chats played elsewhere have to cover: all of each suite that they touch,
// unless they are exactly that suite's part of a sample, as an exported task plays. A sample's order
// is fixed, so a group that is missing from its middle still counts as missing.
func (r *Release) owedBy(chats ledger) []*runfolder.Group {
	played := lo.MapToSlice(chats, func(key chat.Key, _ *score.Verdict) *runfolder.Group { return r.GroupOf(key.ID) })
	var owed []*runfolder.Group
	for _, order := range bySuite(r.SampleOrder()) {
		if touched := among(order, played); slices.Equal(touched, order[:len(touched)]) {
			order = touched
		}
		owed = append(owed, order...)
	}
	return among(r.Groups, owed)
}

// SampleOrder returns the release's groups in the order in which --sample takes them.
func (r *Release) SampleOrder() []*runfolder.Group { return sampleOrder(r.Groups) }

// A cluster holds the groups of one company and family that a sample has yet to take.
type cluster struct {
	left []*runfolder.Group
	// taken counts what the sample has from the cluster's family, the cluster, its suite and
	// its company. Clusters share the counters that they have in common.
	taken []*int
}

// sampleOrder takes each group from the family that has given the fewest, because
// bounds count families. Ties go by cluster, then suite, then company.
func sampleOrder(groups []*runfolder.Group) (order []*runfolder.Group) {
	for clusters := clustersOf(groups); len(clusters) > 0; {
		next := slices.MinFunc(clusters, func(a, b *cluster) int {
			return slices.CompareFunc(a.taken, b.taken, func(x, y *int) int { return *x - *y })
		})
		order, next.left = append(order, next.left[0]), next.left[1:]
		for _, count := range next.taken {
			*count++
		}
		clusters = slices.DeleteFunc(clusters, func(c *cluster) bool { return len(c.left) == 0 })
	}
	return order
}

// clustersOf shuffles groups by the hashes of their names, which is the same on every machine.
func clustersOf(groups []*runfolder.Group) (clusters []*cluster) {
	byHash := lo.KeyBy(groups, func(g *runfolder.Group) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(g.Name))) })
	shuffled := lists.Map(lists.Keys(byHash), func(hash string) *runfolder.Group { return byHash[hash] })
	counters := map[string]*int{}
	counter := func(key string) *int {
		counters[key] = cmp.Or(counters[key], new(int))
		return counters[key]
	}
	for _, left := range lo.PartitionBy(shuffled, func(g *runfolder.Group) string { return g.Cluster }) {
		g := left[0]
		keys := []string{"family " + g.Family, "cluster " + g.Cluster, "suite " + g.Suite, "company " + g.Company}
		clusters = append(clusters, &cluster{left: left, taken: lists.Map(keys, counter)})
	}
	return clusters
}
