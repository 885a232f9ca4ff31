package baseline

// best returns the first of the items with the highest score.
func best[T any](items []T, score func(T) float64) (item T, ok bool) {
	var highest float64
	for _, candidate := range items {
		if points := score(candidate); !ok || points > highest {
			item = candidate
			highest = points
			ok = true
		}
	}
	return item, ok
}
