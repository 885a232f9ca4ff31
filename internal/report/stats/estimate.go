// Package stats gives intervals for rates and tests for paired results.
// Every n in it counts independent units, never repeats of one.
package stats

import (
	"math"
	"slices"
)

// z is the normal quantile of a two-sided 95% interval.
const z = 1.959963984540054

// An Estimate is a value with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Wilson returns Wilson's score interval for a rate seen in n > 0 units. The
// rate need not be a multiple of 1/n: a unit may be partly right.
func Wilson(rate float64, n int) Estimate { return wilson(rate, n, z) }

func wilson(rate float64, n int, z float64) Estimate {
	pull := z * z / float64(n)
	center := (rate + pull/2) / (1 + pull)
	half := math.Sqrt(pull*rate*(1-rate)+pull*pull/4) / (1 + pull)
	e := Estimate{rate, center - half, center + half}
	// Rounding must not move a bound off an end of the range.
	if rate == 0 {
		e.Low = 0
	}
	if rate == 1 {
		e.High = 1
	}
	return e
}

// Difference returns a − b for two rates, by Newcombe's method of recovering
// variances from the intervals (MOVER). It takes them as independent, which
// errs on the wide side when they rise and fall together.
func Difference(a, b Estimate) Estimate {
	return correlatedDifference(a, b, 0)
}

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

// UnitsNeeded returns how many units, none of them failing, bring the upper
// end of a failure rate's interval below bound, which must be above 0.
func UnitsNeeded(bound float64) int {
	return int(z*z*(1-bound)/bound) + 1
}
