package stats

import (
	"cmp"
	"math"
	"slices"
)

// SignTest returns the exact two-sided p-value of better against worse, when
// either is as likely as the other. Ties are not passed in.
func SignTest(better, worse int) float64 {
	n := better + worse
	fewer := min(better, worse)
	if n-2*fewer <= 1 {
		return 1
	}
	// Terms are summed relative to the largest, since 2^n overflows at 1,024.
	sum, term := 0.0, 1.0
	for k := fewer; k >= 0; k-- {
		sum += term
		term *= float64(k) / float64(n-k+1)
	}
	// Twice the largest term is C(n, fewer) × 2^(1−n). Its exponent is kept apart, for the same reason.
	largest, exponent := 1.0, 1-n
	for k := 1; k <= fewer; k++ {
		fraction, shift := math.Frexp(largest * float64(n-k+1) / float64(k))
		largest, exponent = fraction, exponent+shift
	}
	return math.Ldexp(largest*sum, exponent)
}

// Holm corrects a family of p-values for their number, keeping their order.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	corrected := make([]float64, len(p))
	floor := 0.0
	for rank, i := range order {
		floor = max(floor, min(1, float64(len(p)-rank)*p[i]))
		corrected[i] = floor
	}
	return corrected
}
