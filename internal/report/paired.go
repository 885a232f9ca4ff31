package report

import "example.com/hearsay/internal/report/stats"

// alpha is the p-value below which a difference is called clear.
const alpha = 0.05

// Paired says how much better a second cell did than a first, on the chats that both played.
type Paired struct {
	// Better and Worse count families, out of Families. P is their sign test.
	Better   int     `json:"better"`
	Worse    int     `json:"worse"`
	P        float64 `json:"p"`
	Families int     `json:"families"`
	Clusters int     `json:"clusters"`
	// Effect is the change in the share of chats that went well.
	Effect stats.Estimate `json:"effect"`
}

// Direction is 1 if the second is clearly better, -1 if it is clearly worse,
// and 0 if the data cannot tell.
func (p Paired) Direction() int { return p.direction(p.P) }

func (p Paired) direction(pValue float64) int {
	if pValue >= alpha {
		return 0
	}
	return oneIf(p.Better > p.Worse) - oneIf(p.Better < p.Worse)
}

// A pair is the same case and repeat in two cells.
type pair struct{ first, second *result }

func (p pair) scored() bool { return p.first.scored() && p.second.scored() }

func pairUp(first, second *Cell) []pair {
	var pairs []pair
	for _, s := range second.sweeps {
		others := first.agent.sweep(sweepKey{arm: first.Arm, suite: s.suite, repeat: s.repeat}).byID()
		for _, r := range s.results {
			if other := others[r.key.ID]; other != nil {
				pairs = append(pairs, pair{first: other, second: r})
			}
		}
	}
	return pairs
}

// compareCells compares pass rates, unless a cell is incomplete or the two share no chat.
func compareCells(first, second *Cell) (Paired, bool) {
	if first == nil || second == nil || !first.Complete || !second.Complete {
		return Paired{}, false
	}
	p := comparePairs(pairUp(first, second), (*result).passed)
	return p, p.Families > 0
}

// comparePairs counts families by whether more or fewer of their chats went well.
func comparePairs(pairs []pair, wentWell func(*result) bool) Paired {
	scored := filter(pairs, pair.scored)
	if len(scored) == 0 {
		return Paired{}
	}
	seen := netChanges(scored, familyOf, gainOf(wentWell))
	p := Paired{Families: len(seen)}
	p.Clusters = len(distinct(scored, func(p pair) string { return p.second.cluster }))
	p.Better, p.Worse = countSigns(seen)
	p.P = stats.SignTest(p.Better, p.Worse)

	// For each end of the interval, an unscored chat goes whichever way pushes that end out.
	surely := func(r *result) int { return oneIf(r.scored() && wentWell(r)) }
	possibly := func(r *result) int { return oneIf(!r.scored() || wentWell(r)) }
	worst := shift(pairs, func(p pair) int { return surely(p.second) - possibly(p.first) })
	best := shift(pairs, func(p pair) int { return possibly(p.second) - surely(p.first) })
	p.Effect = stats.Span(shift(scored, gainOf(wentWell)).Value, worst, best)
	return p
}

func gainOf(wentWell func(*result) bool) func(pair) int {
	return func(p pair) int { return oneIf(wentWell(p.second)) - oneIf(wentWell(p.first)) }
}

// netChanges sums the pairs' gains for each unit.
func netChanges(pairs []pair, unitOf func(*result) string, gain func(pair) int) map[string]int {
	net := map[string]int{}
	for _, p := range pairs {
		net[unitOf(p.second)] += gain(p)
	}
	return net
}

func countSigns(net map[string]int) (better, worse int) {
	for _, change := range net {
		better += oneIf(change > 0)
		worse += oneIf(change < 0)
	}
	return better, worse
}

// shift estimates the change in the share of chats that went well, from each family's net gain or loss.
func shift(pairs []pair, gain func(pair) int) stats.Estimate {
	var gained, lost float64
	for _, change := range netChanges(pairs, familyOf, gain) {
		gained += float64(max(change, 0))
		lost += float64(max(-change, 0))
	}
	sizes := netChanges(pairs, familyOf, func(pair) int { return 1 })
	return stats.Shift(gained/float64(len(pairs)), lost/float64(len(pairs)), effective(sizes))
}
