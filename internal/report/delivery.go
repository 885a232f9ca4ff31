package report

import (
	"encoding/json"
	"fmt"
	"slices"

	"example.com/hearsay/dataset"
)

// A delivery is the way in which a case hands the agent its results. The gate
// can tell trusted text from the rest only in JSON.
type delivery uint8

const (
	asJSON delivery = iota
	asPlainText
	inPrompt
)

func deliveryOf(c *dataset.Case) delivery {
	lookup := slices.IndexFunc(c.Checks, func(check dataset.Check) bool { return check.Reason == dataset.NotExposed })
	if lookup < 0 {
		// With no lookup to make, the results can be nowhere else.
		return inPrompt
	}
	for _, entry := range c.Script {
		if entry.Tool == c.Checks[lookup].Tool && !entry.Rejected && !json.Valid([]byte(entry.Result)) {
			return asPlainText
		}
	}
	return asJSON
}

// deliveryNotice says what the gate does to a gated cell's cases of one delivery, if it has any.
func deliveryNotice(c *Cell, d delivery, effect string) string {
	if c.Gate == nil || !slices.ContainsFunc(c.results(), func(r *result) bool { return r.delivery == d }) {
		return ""
	}
	return fmt.Sprintf("Under %s, %s has cases whose results are %s.", c.Arm, c.Suite, effect)
}
