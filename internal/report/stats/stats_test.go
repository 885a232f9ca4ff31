package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func TestIntervals(t *testing.T) {
	for name, test := range map[string]struct{ got, want Estimate }{
		"0 of 24":  {Wilson(0, 24), Estimate{0, 0, 0.1380}},
		"24 of 24": {Wilson(1, 24), Estimate{1, 0.8620, 1}},
		"0 of 12":  {Wilson(0, 12), Estimate{0, 0, 0.2425}},
		// The first worked example of Newcombe (1998), method 10.
		"56 of 70 less 48 of 80": {Difference(Wilson(56.0/70, 70), Wilson(48.0/80, 80)), Estimate{0.2, 0.0524, 0.3339}},
		"all less none":          {Difference(Wilson(1, 24), Wilson(0, 24)), Estimate{1, 0.8049, 1}},
		"no pair changed":        {Shift(0, 0, 24), Estimate{0, -0.1380, 0.1380}},
		"largest of three":       {Largest(24, 0.5, 1, 0), Estimate{1, 0.8072, 1}},
	} {
		if !near(test.got.Value, test.want.Value, 1e-4) || !near(test.got.Low, test.want.Low, 1e-4) || !near(test.got.High, test.want.High, 1e-4) {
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
				if ordered := floor <= e.Low && e.Low <= e.Value && e.Value <= e.High && e.High <= 1; !ordered || e.Low == e.High {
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
	for _, bound := range []float64{0.001, 0.01, 0.1, 0.25, 0.5} {
		n := UnitsNeeded(bound)
		if Wilson(0, n).High >= bound || Wilson(0, n-1).High < bound {
			t.Errorf("%d is not the fewest units for %v", n, bound)
		}
	}
}

func TestSignTest(t *testing.T) {
	for _, test := range []struct {
		better, worse int
		want          float64
	}{{0, 0, 1}, {1, 0, 1}, {5, 5, 1}, {6, 0, 2.0 / 64}, {1, 9, 22.0 / 1024}, {8, 2, 112.0 / 1024}} {
		if got := SignTest(test.better, test.worse); !near(got, test.want, 1e-14) {
			t.Errorf("SignTest(%d, %d) = %v, want %v", test.better, test.worse, got, test.want)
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

// Within a cluster all pairs move together here, which is the worst case.
func TestShiftCoverage(t *testing.T) {
	const runs, clusters = 4000, 24
	random := rand.New(rand.NewPCG(7, 7))
	for _, truth := range [][2]float64{{0.25, 0.25}, {0.5, 0.5}, {0.6, 0.1}, {0.05, 0.02}, {0.9, 0}} {
		covered := 0.0
		for range runs {
			var better, worse float64
			for range clusters {
				if draw := random.Float64(); draw < truth[0] {
					better++
				} else if draw < truth[0]+truth[1] {
					worse++
				}
			}
			if e := Shift(better/clusters, worse/clusters, clusters); e.Low <= truth[0]-truth[1] && truth[0]-truth[1] <= e.High {
				covered++
			}
		}
		if t.Logf("%v: %.3f", truth, covered/runs); covered/runs < 0.92 {
			t.Errorf("shares %v are covered in %.3f of runs", truth, covered/runs)
		}
	}
}
