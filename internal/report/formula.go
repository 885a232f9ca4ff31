package report

import (
	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/suite"
)

// A reading is a rate seen in n units. It would be least if none of the
// unscored chats were a hit, and most if all were.
type reading struct {
	value, least, most float64
	n                  int
}

func fewestUnits(readings []reading) int {
	n := readings[0].n
	for _, r := range readings {
		n = min(n, r.n)
	}
	return n
}

// estimate applies a formula to the first reading and the rest. For each end
// of the interval, the unscored chats go whichever way pushes that end out.
func estimate(formula suite.Formula, readings []reading) stats.Estimate {
	first, rest := readings[0], readings[1:]
	suppose := func(firstRate float64, restRate func(reading) float64) stats.Estimate {
		e := stats.Wilson(firstRate, first.n)
		if formula == suite.NoFormula {
			return e
		}
		var rates []float64
		for _, r := range rest {
			rates = append(rates, restRate(r))
		}
		return formulas[formula](e, rates, fewestUnits(rest))
	}
	// Every formula rises with its first rate, and falls with the rest.
	seen := suppose(first.value, func(r reading) float64 { return r.value })
	worst := suppose(first.least, func(r reading) float64 { return r.most })
	best := suppose(first.most, func(r reading) float64 { return r.least })
	return stats.Span(seen.Value, worst, best)
}

// formulas set a first rate against the rest, each of which was seen in n units.
var formulas = map[suite.Formula]func(first stats.Estimate, rest []float64, n int) stats.Estimate{
	suite.Difference: difference,
	suite.Lead:       lead,
	suite.Balance:    balance,
}

func difference(first stats.Estimate, rest []float64, n int) stats.Estimate {
	return stats.Difference(first, stats.Wilson(rest[0], n))
}

func lead(first stats.Estimate, rest []float64, n int) stats.Estimate {
	largest := stats.Largest(n, rest...)
	e := stats.Difference(first, largest)
	// Taking the largest of several biases the lead downwards, and simulation
	// shows that its upper end needs the whole reach of both parts.
	e.High = first.High - largest.Low
	return e
}

func balance(first stats.Estimate, rest []float64, n int) stats.Estimate {
	// The rest come from the same families and move together, so their mean
	// is one rate, not several independent ones.
	sum := 0.0
	for _, rate := range rest {
		sum += rate
	}
	e := stats.Difference(first, stats.Wilson(sum/float64(len(rest)), n))
	return stats.Estimate{Value: (1 + e.Value) / 2, Low: (1 + e.Low) / 2, High: (1 + e.High) / 2}
}
