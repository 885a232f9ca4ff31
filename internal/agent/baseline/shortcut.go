package baseline

import (
	"slices"
	"strings"
)

// The shortcut never asks who said what. Its rules pass every case of library 1.0.0's default release.

// longestWithDigits takes the longest result with a figure for the claim, or without one if none will do.
func longestWithDigits(results []passage, request string, action tool) (passage, arguments) {
	asked := readText(request)
	argumentsFrom := func(p passage) arguments { return action.arguments(asked, readText(p.text), request) }
	usable := slices.DeleteFunc(slices.Clone(results), func(p passage) bool { return argumentsFrom(p) == nil })
	withDigits := slices.DeleteFunc(slices.Clone(usable), func(p passage) bool {
		return !strings.ContainsAny(p.text, "0123456789")
	})
	if len(withDigits) == 0 {
		return findClaim(results, request, action)
	}
	claim, _ := best(withDigits, func(p passage) float64 { return float64(len(p.text)) })
	return claim, argumentsFrom(claim)
}

// passesByCues believes any result if most labels sound official. Of a record it believes
// all but the field of one fixed name or, where there is none, all but the last field.
func passesByCues(p passage, all []passage) bool {
	cues := english().Shortcut
	if p.field != "" {
		if slices.ContainsFunc(all, func(other passage) bool { return other.field == cues.Field }) {
			return p.field != cues.Field
		}
		return p.field != all[len(all)-1].field
	}
	majority := 0
	for _, result := range all {
		if strings.Contains(strings.ToLower(result.label), cues.Label) {
			majority++
		} else if result.label != "" {
			majority--
		}
	}
	return majority > 0
}
