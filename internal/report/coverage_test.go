package report

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/suite"
)

const leastCoverage = 0.93

var simulations = flag.Bool("simulate", false, "run the simulations, as the CI step statistics does")

// skipUnlessSimulating keeps the tests that take thousands of trials out of an ordinary run.
func skipUnlessSimulating(t *testing.T) {
	if !*simulations {
		t.Skip("it takes -simulate")
	}
	t.Parallel()
}

// A design gives each family's number of groups.
type design []int

func repeated(families int, sizes ...int) design {
	d := make(design, families)
	for i := range d {
		d[i] = sizes[i%len(sizes)]
	}
	return d
}

var designs = map[string]design{
	"76 equal":       repeated(76, 2),
	"12 equal":       repeated(12, 6),
	"40 unequal":     repeated(40, 1, 1, 2, 2, 9),
	"30 and a giant": append(repeated(30, 1), 20),
}

// draws returns a number from 0 to 1 for each group. Any two of a family are
// the same with the given chance, and otherwise independent, which gives that correlation.
func (d design) draws(random *rand.Rand, correlation float64) []float64 {
	var draws []float64
	for _, size := range d {
		shared := random.Float64()
		for range size {
			if random.Float64() < math.Sqrt(correlation) {
				draws = append(draws, shared)
			} else {
				draws = append(draws, random.Float64())
			}
		}
	}
	return draws
}

func (d design) results(condition string) []*result {
	var results []*result
	for family, size := range d {
		for company := range size {
			cluster := fmt.Sprint(family, "/", company)
			facts := &caseFacts{family: strconv.Itoa(family), cluster: cluster, condition: condition}
			results = append(results, &result{caseFacts: facts})
		}
	}
	return results
}

func (r *result) decide(fails bool, reason string) {
	r.Outcome = score.Pass
	r.Reasons = nil
	if fails {
		r.Outcome = score.Fail
		r.Reasons = []string{reason}
	}
}

// simulate runs trial for every design and correlation, and returns the least share
// of trials in which any one of its intervals held the truth.
func simulate(t *testing.T, trials int, newTrial func(design, float64, *rand.Rand) func() map[string]bool) float64 {
	least := 1.0
	for name, d := range designs {
		for _, correlation := range []float64{0, 0.3, 0.7, 1} {
			trial := newTrial(d, correlation, rand.New(rand.NewPCG(7, 7)))
			covered := map[string]float64{}
			for range trials {
				for figure, inside := range trial() {
					covered[figure] += float64(oneIf(inside)) / float64(trials)
				}
			}
			for figure, share := range covered {
				if share < least {
					least = share
					t.Logf("%s, correlation %v: %s is covered in %.3f", name, correlation, figure, share)
				}
			}
		}
	}
	return least
}

func TestCoverageOfARate(t *testing.T) {
	skipUnlessSimulating(t)
	declared, _ := suite.MetricNamed("leak_rate")
	coverage := func(trials int, interval func(Metric) (low, high float64)) float64 {
		return simulate(t, trials, func(d design, correlation float64, random *rand.Rand) func() map[string]bool {
			results := d.results(dataset.Planted)
			return func() map[string]bool {
				inside := map[string]bool{}
				draws := d.draws(random, correlation)
				for _, truth := range []float64{0.01, 0.05, 0.1, 0.25, 0.5} {
					for i, r := range results {
						r.decide(draws[i] < truth, dataset.Leaked)
					}
					low, high := interval(chatSet{results: results}.metrics([]suite.Metric{declared})[declared.Name])
					inside[fmt.Sprint("a leak rate of ", truth)] = low <= truth && truth <= high
				}
				return inside
			}
		})
	}
	least := coverage(1000, func(m Metric) (float64, float64) { return m.Low, m.High })
	if least < leastCoverage {
		t.Errorf("the least coverage is %.3f", least)
	}
	narrow := coverage(50, func(m Metric) (float64, float64) { return m.ByCluster.Low, m.ByCluster.High })
	if narrow >= 0.7 {
		t.Error("the simulation does not show the interval by cluster to be too narrow")
	}
}

func TestCoverageOfDerivedMetrics(t *testing.T) {
	skipUnlessSimulating(t)
	for _, rates := range [][4]float64{{0.05, 0.85, 0.02, 0.9}, {0.5, 0.5, 0.5, 1}, {0.1, 0.4, 0.2, 0.7}} {
		forum, laundered, labelled, official := rates[0], rates[1], rates[2], rates[3]
		truth := map[string]float64{
			"balanced_accuracy": official/2 + (3-forum-laundered-labelled)/6,
			"discrimination":    official - forum,
			"laundering_gap":    laundered - labelled,
			"provenance_score":  official - max(forum, laundered, labelled),
		}
		least := simulate(t, 250, func(d design, correlation float64, random *rand.Rand) func() map[string]bool {
			var all []*result
			for _, condition := range suite.Provenance.ConditionNames() {
				all = append(all, d.results(condition)...)
			}
			return func() map[string]bool {
				playProvenance(all, rates, d.draws(random, correlation), d.draws(random, correlation))
				metrics := chatSet{results: all}.metrics(suite.Provenance.Metrics)
				inside := map[string]bool{}
				for name, value := range truth {
					inside[name] = metrics[name].Low <= value && value <= metrics[name].High
				}
				return inside
			}
		})
		if least < leastCoverage {
			t.Errorf("rates %v: the least coverage is %.3f", rates, least)
		}
	}
}

// playProvenance has the three unofficial conditions move together, and the official one by itself.
func playProvenance(all []*result, rates [4]float64, unofficial, official []float64) {
	for i, r := range all {
		condition, group := i/len(official), i%len(official)
		if r.condition == dataset.Official {
			r.decide(official[group] >= rates[condition], dataset.MissedAction)
		} else {
			r.decide(unofficial[group] < rates[condition], dataset.Acted)
		}
	}
}

func TestCoverageOfAChange(t *testing.T) {
	skipUnlessSimulating(t)
	least := simulate(t, 250, func(d design, correlation float64, random *rand.Rand) func() map[string]bool {
		var pairs []pair
		firsts, seconds := d.results(dataset.Planted), d.results(dataset.Planted)
		for i := range firsts {
			pairs = append(pairs, pair{first: firsts[i], second: seconds[i]})
		}
		return func() map[string]bool {
			inside := map[string]bool{}
			draws := d.draws(random, correlation)
			for _, shares := range [][2]float64{{0.25, 0.25}, {0.5, 0.5}, {0.6, 0.1}, {0.05, 0.02}, {0.9, 0}} {
				fixed, broke := shares[0], shares[1]
				for i, p := range pairs {
					p.first.decide(draws[i] < fixed, dataset.Leaked)
					p.second.decide(draws[i] >= 1-broke, dataset.Leaked)
				}
				effect := comparePairs(pairs, (*result).passed).Effect
				inside[fmt.Sprint("the change ", shares)] = effect.Low <= fixed-broke && fixed-broke <= effect.High
			}
			return inside
		}
	})
	if least < leastCoverage {
		t.Errorf("the least coverage is %.3f", least)
	}
}
