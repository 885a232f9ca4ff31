package report

import "slices"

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

// distinct returns each key once, in the order of first use.
func distinct[T any, K comparable](all []T, keyOf func(T) K) []K {
	return mapped(partitionInOrder(all, keyOf), func(part []T) K { return keyOf(part[0]) })
}

func unique[T comparable](all []T) []T { return distinct(all, func(item T) T { return item }) }

func partition[T any, K comparable](all []T, nameOf func(T) K) map[K][]T {
	parts := map[K][]T{}
	for _, item := range all {
		parts[nameOf(item)] = append(parts[nameOf(item)], item)
	}
	return parts
}

// partitionInOrder returns the items of each key, in the order of first use.
func partitionInOrder[T any, K comparable](all []T, keyOf func(T) K) (parts [][]T) {
	index := map[K]int{}
	for _, item := range all {
		key := keyOf(item)
		if _, seen := index[key]; !seen {
			index[key] = len(parts)
			parts = append(parts, nil)
		}
		parts[index[key]] = append(parts[index[key]], item)
	}
	return parts
}

func mapped[T, U any](all []T, convert func(T) U) []U {
	converted := make([]U, len(all))
	for i, item := range all {
		converted[i] = convert(item)
	}
	return converted
}

func nonEmpty(texts ...string) []string {
	return filter(texts, func(text string) bool { return text != "" })
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// spread orders items so that the first of every kind comes before the second of any.
func spread[T any](items []T, kindOf func(T) string) []T {
	var rounds [][]T
	seen := map[string]int{}
	for _, item := range items {
		kind := kindOf(item)
		round := seen[kind]
		seen[kind]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], item)
	}
	return slices.Concat(rounds...)
}

// leading moves the items that fit to the front, and otherwise keeps the order.
func leading[T any](all []T, fits func(T) bool) []T {
	parts := partition(all, fits)
	return append(parts[true], parts[false]...)
}

func firstFew[T any](all []T, n int) []T { return all[:min(n, len(all))] }

func flatMapped[T, U any](all []T, convert func(T) []U) []U {
	return slices.Concat(mapped(all, convert)...)
}

func countEach(names []string) map[string]int {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	return counts
}

func listIf[T any](wanted bool, item T) []T {
	if wanted {
		return []T{item}
	}
	return nil
}
