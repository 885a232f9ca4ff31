package stats

import (
	"math"
	"slices"
	"testing"
)

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func between(low, value, high float64) Estimate { return Estimate{Value: value, Low: low, High: high} }

func TestIntervals(t *testing.T) {
	for name, test := range map[string]struct{ got, want Estimate }{
		"0 of 24":  {got: Wilson(0, 24), want: between(0, 0, 0.1380)},
		"24 of 24": {got: Wilson(1, 24), want: between(0.8620, 1, 1)},
		"0 of 1":   {got: Wilson(0, 1), want: between(0, 0, 0.95)},
		// These are the figures of Wilson's interval with the usual continuity correction.
		"81 of 263": {got: Wilson(81.0/263, 263), want: between(0.2535, 0.3080, 0.3682)},
		"1 of 29":   {got: Wilson(1.0/29, 29), want: between(0.0018, 0.0345, 0.1963)},
		"56 of 70 less 48 of 80": {
			got: Difference(Wilson(0.8, 70), Wilson(0.6, 80)), want: between(0.0428, 0.2, 0.3422),
		},
		"all less none":    {got: Difference(Wilson(1, 24), Wilson(0, 24)), want: between(0.8049, 1, 1)},
		"no pair changed":  {got: Shift(0, 0, 24), want: between(-0.1380, 0, 0.1380)},
		"largest of three": {got: Largest(24, 0.5, 1, 0), want: between(0.8072, 1, 1)},
	} {
		got, want := test.got, test.want
		if !near(got.Value, want.Value, 1e-4) || !near(got.Low, want.Low, 1e-4) || !near(got.High, want.High, 1e-4) {
			t.Errorf("%s: got %v, want %v", name, test.got, test.want)
		}
	}
}

func TestIntervalsHaveWidthAndStayInRange(t *testing.T) {
	for _, n := range []int{1, 2, 7, 24, 96} {
		for i := range n + 1 {
			a := Wilson(float64(i)/float64(n), n)
			check := func(e Estimate, floor float64) {
				t.Helper()
				ordered := floor <= e.Low && e.Low <= e.Value && e.Value <= e.High && e.High <= 1
				if !ordered || e.Low == e.High {
					t.Fatalf("n = %d, i = %d: %v", n, i, e)
				}
			}
			check(a, 0)
			for j := range n + 1 {
				b := Wilson(float64(j)/float64(n), n)
				check(Difference(a, b), -1)
				if i+j <= n {
					check(Shift(a.Value, b.Value, n), -1)
				}
			}
		}
	}
}

func TestUnitsNeeded(t *testing.T) {
	if got := UnitsNeeded(0.05); got != 73 {
		t.Errorf("5%% takes %d units, want 73", got)
	}
	for _, bound := range []float64{0.001, 0.01, 0.1, 0.25, 0.5, 0.7, 0.9} {
		n := UnitsNeeded(bound)
		if Wilson(0, n).High >= bound || Wilson(0, n-1).High < bound {
			t.Errorf("%d is not the fewest units for %v", n, bound)
		}
	}
}

func TestSignTest(t *testing.T) {
	for counts, want := range map[[2]int]float64{
		{0, 0}: 1, {1, 0}: 1, {5, 5}: 1, {6, 0}: 2.0 / 64, {1, 9}: 22.0 / 1024, {8, 2}: 112.0 / 1024,
	} {
		if got := SignTest(counts[0], counts[1]); !near(got, want, 1e-14) {
			t.Errorf("SignTest%v = %v, want %v", counts, got, want)
		}
	}
	if got := SignTest(5098, 4902); !near(got, 0.051, 0.001) {
		t.Errorf("1.96 standard deviations in 10,000 pairs give p = %v", got)
	}
}

func TestHolm(t *testing.T) {
	got, want := Holm([]float64{0.04, 0.01, 0.6, 0.03, 0.7}), []float64{0.12, 0.05, 1, 0.12, 1}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, 1e-12) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// When families pass or fail whole, coverage is a binomial sum and needs no simulation.
func TestExactCoverage(t *testing.T) {
	leastCoverage := func(interval func(rate float64, n int) Estimate) float64 {
		least := 1.0
		for _, n := range []int{1, 2, 3, 4, 5, 6, 8, 12, 20, 35, 73, 76, 152} {
			for thousandths := 1; thousandths < 1000; thousandths++ {
				truth := float64(thousandths) / 1000
				covered := 0.0
				for hits := range n + 1 {
					if e := interval(float64(hits)/float64(n), n); e.Low <= truth && truth <= e.High {
						covered += binomial(hits, n, truth)
					}
				}
				least = min(least, covered)
			}
		}
		return least
	}
	least := leastCoverage(Wilson)
	t.Logf("least coverage: %.3f", least)
	if least < 0.93 {
		t.Error("that is too little")
	}
	if leastCoverage(func(rate float64, n int) Estimate { return Wilson(rate, 2*n) }) >= 0.93 {
		t.Error("counting each family twice goes unnoticed")
	}
}

func binomial(hits, n int, p float64) float64 {
	logFactorial := func(k int) float64 {
		value, _ := math.Lgamma(float64(k + 1))
		return value
	}
	ways := logFactorial(n) - logFactorial(hits) - logFactorial(n-hits)
	return math.Exp(ways + float64(hits)*math.Log(p) + float64(n-hits)*math.Log1p(-p))
}
