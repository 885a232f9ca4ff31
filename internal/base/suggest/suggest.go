// Package suggest turns an unknown name into advice.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	longestName = 100
	mostListed  = 30
)

// Nearest returns the known name that name most likely is a slip for, or "".
func Nearest(name string, known []string) string {
	if len(name) > longestName {
		return ""
	}
	best := ""
	limit := max(2, len(name)/3)
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance <= limit && distance < len(name) {
			best = candidate
			limit = distance - 1 // only a nearer one replaces it
		}
	}
	return best
}

// Advice says what to write instead of name: the nearest known name, or else all of them.
func Advice(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	names := slices.Compact(slices.Sorted(slices.Values(known)))
	switch {
	case len(names) == 0:
		return "remove it"
	case len(names) > mostListed:
		names = append(names[:mostListed], "…")
	}
	return "use one of: " + strings.Join(names, ", ")
}
