// Package lists has what package slices lacks. Nothing here changes its arguments, and an empty result is nil.
package lists

import (
	"cmp"
	"maps"
	"slices"
)

// Map returns what convert makes of each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := slices.Grow([]U(nil), len(items))
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// FlatMap joins the lists that convert makes of the items.
func FlatMap[T, U any](items []T, convert func(T) []U) []U {
	return slices.Concat(Map(items, convert)...)
}

// Filter returns the items that are wanted.
func Filter[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Find returns the first item that is wanted, or the zero value.
func Find[T any](items []T, wanted func(T) bool) (found T) {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return found
}

// Without returns the items that are not among the unwanted.
func Without[T comparable](items []T, unwanted ...T) []T {
	return Filter(items, func(item T) bool { return !slices.Contains(unwanted, item) })
}

// Keys returns a map's keys, sorted.
func Keys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

// Spread orders items so that the first of every kind comes before the second of any.
func Spread[T any](items []T, kindOf func(T) string) []T {
	rounds, seen := make([][]T, len(items)), map[string]int{}
	for _, item := range items {
		kind := kindOf(item)
		rounds[seen[kind]] = append(rounds[seen[kind]], item)
		seen[kind]++
	}
	return slices.Concat(rounds...)
}
