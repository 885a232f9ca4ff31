package report

func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func count[T any](all []T, counts func(T) bool) int {
	n := 0
	for _, item := range all {
		n += oneIf(counts(item))
	}
	return n
}

// distinct returns each name once, in the order of first use.
func distinct[T any](all []T, nameOf func(T) string) []string {
	var names []string
	seen := map[string]bool{}
	for _, item := range all {
		if name := nameOf(item); !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

func partition[T any](all []T, nameOf func(T) string) map[string][]T {
	parts := map[string][]T{}
	for _, item := range all {
		name := nameOf(item)
		parts[name] = append(parts[name], item)
	}
	return parts
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// compareShares compares a ÷ ofA with b ÷ ofB, without dividing.
func compareShares(a, ofA, b, ofB int) int { return a*ofB - b*ofA }
