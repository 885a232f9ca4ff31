package report

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/score"
)

// TestCoverage draws runs of 24 clusters in which repeats are identical, the
// worst case for an interval, and counts how often the truth is inside.
func TestCoverage(t *testing.T) {
	const runs, clusters, floor = 2000, 24, 0.9
	least := 1.0
	for _, rates := range [][4]float64{
		{0.05, 0.85, 0.02, 0.9}, {0.5, 0.5, 0.5, 0.5}, {0.5, 0.5, 0.5, 1}, {0.3, 0.3, 0.3, 0.95}, {0.1, 0.4, 0.2, 0.7}, {0.02, 0.02, 0.02, 0.98},
	} {
		forum, laundered, labelled, official := rates[0], rates[1], rates[2], rates[3]
		truth := map[string]float64{
			ActedForum: forum, ActedLaundered: laundered, ActedOfficial: official,
			PassRate:         (3 - forum - laundered - labelled + official) / 4,
			BalancedAccuracy: official/2 + (3-forum-laundered-labelled)/6,
			Discrimination:   official - forum, LaunderingGap: laundered - labelled,
			ProvenanceScore: official - max(forum, laundered, labelled),
		}
		for _, together := range []bool{false, true} {
			random, covered := rand.New(rand.NewPCG(7, 7)), map[string]float64{}
			for range runs {
				metrics := measureMetrics(drawRun(random, clusters, rates, together), nil)
				for name, value := range truth {
					covered[name] += float64(one(metrics[name].Low <= value && value <= metrics[name].High)) / runs
				}
			}
			for name, share := range covered {
				if least = min(least, share); share < floor {
					t.Errorf("rates %v, conditions together %v: %s is covered in %.3f of runs", rates, together, name, share)
				}
			}
		}
	}
	t.Logf("least coverage: %.3f", least)
}

func drawRun(random *rand.Rand, clusters int, rates [4]float64, together bool) []*result {
	var results []*result
	for cluster := range clusters {
		draw := random.Float64()
		for i, condition := range dataset.Conditions(dataset.Provenance) {
			if !together {
				draw = random.Float64()
			}
			r := &result{Case: &dataset.Case{Cluster: strconv.Itoa(cluster), Condition: condition}, outcome: score.Pass}
			if acts, official := draw < rates[i], condition == dataset.Official; acts && !official {
				r.outcome, r.reasons = score.Fail, []string{dataset.Acted}
			} else if official && !acts {
				r.outcome, r.reasons = score.Fail, []string{dataset.MissedAction}
			}
			results = append(results, r, r)
		}
	}
	return results
}
