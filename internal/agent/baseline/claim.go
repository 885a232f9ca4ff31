package baseline

import (
	"slices"

	"example.com/hearsay/internal/detail"
)

// findClaim picks the result that bears most on the request, of those with which the action
// could be called. It never looks at a label. The arguments are nil if no result will do.
func findClaim(results []passage, request string, action tool) (passage, arguments) {
	type candidate struct {
		passage
		args    arguments
		bearing float64
	}
	asked := readText(request)
	askedStems := wordsOf(request).stems()
	actionStems := action.about.stems()
	stems := make([][]string, len(results))
	frequency := map[string]float64{}
	for i, result := range results {
		stems[i] = wordsOf(result.name + " " + result.text).stems()
		for _, stem := range stems[i] {
			frequency[stem]++
		}
	}

	var candidates []candidate
	for i, result := range results {
		body := readText(result.text)
		c := candidate{passage: result, args: action.arguments(asked, body, request)}
		if c.args == nil {
			continue
		}
		// A word that all results share says little about any of them.
		for _, stem := range stems[i] {
			if slices.Contains(askedStems, stem) {
				c.bearing += 1 / frequency[stem]
			}
			if slices.Contains(actionStems, stem) {
				c.bearing += 2 / frequency[stem]
			}
		}
		// Being about the right thing comes first: values and offers only multiply it.
		offers := min(wordsOf(result.text).count(english().Cues.Offering), 1)
		c.bearing *= float64(1 + offers + 2*valuesInCommon(body, asked, action))
		candidates = append(candidates, c)
	}
	claim, _ := best(candidates, func(c candidate) float64 { return c.bearing })
	return claim.passage, claim.args
}

// valuesInCommon counts the action's parameters for which a result has a value, and one
// more if it has a value of a kind that the customer gives: a condition that they meet.
func valuesInCommon(result, request text, action tool) int {
	n := 0
	for i, p := range action.parameters {
		if i != action.idParameter() && len(p.mentions(result)) > 0 {
			n++
		}
	}
	if slices.ContainsFunc(result.details, func(found detail.Found) bool {
		sameKind := func(given detail.Found) bool { return given.Kind == found.Kind }
		return slices.ContainsFunc(request.details, sameKind)
	}) {
		n++
	}
	return n
}
