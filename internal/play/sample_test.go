package play

import (
	"fmt"
	"maps"
	"testing"

	"example.com/hearsay/internal/runfolder"
)

func TestASampleKeepsFamiliesEvenWhateverTheirCompanies(t *testing.T) {
	var groups []*runfolder.Group
	for family, companies := range map[string]int{"common": 12, "rare": 1, "scarce": 2} {
		for company := range companies {
			for variant := range 3 {
				cluster := fmt.Sprint(family, company)
				groups = append(groups, &runfolder.Group{
					Name: fmt.Sprint(cluster, "v", variant), Cluster: cluster,
					Family: family, Company: fmt.Sprint(company),
				})
			}
		}
	}
	for each := 1; each <= 3; each++ {
		got := map[string]int{}
		for _, g := range sample(groups, 3*each) {
			got[g.Family]++
		}
		if want := map[string]int{"common": each, "rare": each, "scarce": each}; !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
