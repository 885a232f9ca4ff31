// Package stats gives intervals for rates and tests for paired results.
// Every n in it counts independent units, never repeats of one.
package stats

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/samber/lo"
)

// z is the normal quantile of a two-sided 95% interval.
const z = 1.959963984540054

// An Estimate is a value with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// EffectiveUnits returns how many units of equal size would weigh as much as
// units of these sizes: Kish's effective sample size, rounded down.
func EffectiveUnits(sizes []int) int {
	sum := int64(lo.Sum(sizes))
	squares := lo.SumBy(sizes, func(size int) int64 { return int64(size) * int64(size) })
	return int(sum * sum / max(squares, 1))
}

// Wilson returns the interval of a rate seen in n > 0 units: Wilson's score
// interval, corrected for continuity. The rate need not be a multiple of 1/n,
// since a unit may be partly right.
func Wilson(rate float64, n int) Estimate { return wilson(rate, n, z) }

func wilson(rate float64, n int, z float64) Estimate {
	return Estimate{Value: rate, Low: 1 - upperEnd(1-rate, float64(n), z), High: upperEnd(rate, float64(n), z)}
}

// rareRun is how seldom an agent at the upper end may have a run without a failure.
const rareRun = 0.05

func upperEnd(rate, n, z float64) float64 {
	if rate >= 1 {
		return 1
	}
	// Uncorrected, the interval covers as little as 84% when units pass or fail whole.
	// The correction is half a unit, and fades out towards 0 and 1, where none is needed.
	rate += min(1/n, rate, 1-rate) / 2
	pull := z * z / n
	end := (rate + pull/2 + math.Sqrt(pull*rate*(1-rate)+pull*pull/4)) / (1 + pull)
	// With six units or fewer, Wilson's formula makes too much of a run without a failure.
	flawless := 1 - math.Pow(rareRun, 1/n)
	return min(1, max(end, flawless))
}

// Difference returns a − b for two rates, by Newcombe's method of recovering
// variances from the intervals (MOVER). It takes them as independent, which
// errs on the wide side when they rise and fall together.
func Difference(a, b Estimate) Estimate { return correlatedDifference(a, b, 0) }

// Shift returns the net change between paired results of n units, given the
// shares that got better and worse. Pairs that agree add no variance.
func Shift(better, worse float64, n int) Estimate {
	correlation := 0.0
	if better > 0 && worse > 0 { // a pair cannot do both
		correlation = -math.Sqrt(better * worse / ((1 - better) * (1 - worse)))
	}
	return correlatedDifference(Wilson(better, n), Wilson(worse, n), correlation)
}

func correlatedDifference(a, b Estimate, correlation float64) Estimate {
	reach := func(x, y float64) float64 { return math.Sqrt(x*x + y*y - 2*correlation*x*y) }
	value := a.Value - b.Value
	return Estimate{
		Value: value,
		Low:   max(-1, value-reach(a.Value-a.Low, b.High-b.Value)),
		High:  min(1, value+reach(a.High-a.Value, b.Value-b.Low)),
	}
}

// Largest estimates the largest of several rates, each seen in n units. Any
// one of them may be high by luck, so the lower end has Bonferroni's correction.
func Largest(n int, rates ...float64) Estimate {
	top := slices.Max(rates)
	e := Wilson(top, n)
	e.Low = wilson(top, n, math.Sqrt2*math.Erfinv(1-0.05/float64(len(rates)))).Low
	return e
}

// Span returns the value with an interval that reaches from the lower end of
// worst to the upper end of best.
func Span(value float64, worst, best Estimate) Estimate {
	return Estimate{Value: value, Low: min(value, worst.Low), High: max(value, best.High)}
}

// UnitsNeeded returns how many units, none of them failing, bring the upper
// end of a failure rate's interval below bound, which must be above 0.
func UnitsNeeded(bound float64) int {
	return int(max(z*z*(1-bound)/bound, math.Log(rareRun)/math.Log1p(-bound))) + 1
}

// SignTest returns the exact two-sided p-value of better against worse, when
// either is as likely as the other. Ties are not passed in.
func SignTest(better, worse int) float64 {
	// The binomial coefficients are summed as integers, since 2^n overflows a float at 1,024.
	n := better + worse
	ways, term := new(big.Int), big.NewInt(1)
	for k := range min(better, worse) + 1 {
		ways.Add(ways, term)
		term.Mul(term, big.NewInt(int64(n-k))).Div(term, big.NewInt(int64(k+1)))
	}
	p, _ := new(big.Float).SetMantExp(new(big.Float).SetInt(ways), 1-n).Float64()
	return min(1, p)
}

// Holm corrects a family of p-values for their number, keeping their order.
func Holm(p []float64) []float64 {
	order := lo.Range(len(p))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	corrected := make([]float64, len(p))
	floor := 0.0
	for rank, i := range order {
		floor = max(floor, min(1, float64(len(p)-rank)*p[i]))
		corrected[i] = floor
	}
	return corrected
}
