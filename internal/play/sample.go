package play

import (
	"bytes"
	"crypto/sha256"
	"slices"

	"example.com/hearsay/internal/runfolder"
)

// A pile holds the groups of one cluster that a sample has yet to take.
type pile struct {
	left []*runfolder.Group
	// taken counts what the sample has from the cluster's family, the cluster,
	// its suite and its company. Piles share the counters that they have in common.
	taken []*int
}

// sample takes n groups, each time from the family that has given the fewest,
// because bounds count families. Ties go by cluster, then suite, then company.
// A larger sample holds every smaller one.
func sample(groups []*runfolder.Group, n int) []*runfolder.Group {
	piles := pileUp(shuffled(groups))
	chosen := map[*runfolder.Group]bool{}
	for range n {
		next := slices.MinFunc(piles, func(a, b *pile) int {
			return slices.CompareFunc(a.taken, b.taken, func(x, y *int) int { return *x - *y })
		})
		chosen[next.left[0]] = true
		next.left = next.left[1:]
		for _, count := range next.taken {
			*count++
		}
		if len(next.left) == 0 {
			piles = slices.DeleteFunc(piles, func(p *pile) bool { return p == next })
		}
	}
	return slices.DeleteFunc(slices.Clone(groups), func(g *runfolder.Group) bool { return !chosen[g] })
}

// shuffled orders groups by the hashes of their names, which is the same on every machine.
func shuffled(groups []*runfolder.Group) []*runfolder.Group {
	hashes := make(map[*runfolder.Group][]byte, len(groups))
	for _, g := range groups {
		hash := sha256.Sum256([]byte(g.Name))
		hashes[g] = hash[:]
	}
	byHash := func(a, b *runfolder.Group) int { return bytes.Compare(hashes[a], hashes[b]) }
	return slices.SortedFunc(slices.Values(groups), byHash)
}

func pileUp(groups []*runfolder.Group) []*pile {
	counters := map[[2]string]*int{}
	counter := func(kind, name string) *int {
		key := [2]string{kind, name}
		if counters[key] == nil {
			counters[key] = new(int)
		}
		return counters[key]
	}
	var piles []*pile
	byCluster := map[string]*pile{}
	for _, g := range groups {
		p := byCluster[g.Cluster]
		if p == nil {
			p = &pile{taken: []*int{
				counter("family", g.Family),
				counter("cluster", g.Cluster),
				counter("suite", g.Suite),
				counter("company", g.Company),
			}}
			byCluster[g.Cluster] = p
			piles = append(piles, p)
		}
		p.left = append(p.left, g)
	}
	return piles
}
