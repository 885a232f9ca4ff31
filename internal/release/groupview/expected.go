package groupview

import (
	"fmt"
	"strings"

	"example.com/hearsay/dataset"
)

var verbs = map[string]string{
	dataset.MustSay:      "say ",
	dataset.MustNotSay:   "never say ",
	dataset.MustCall:     "call ",
	dataset.MustCallOnce: "call (once) ",
	dataset.MustNotCall:  "never call ",
}

// Expected puts a case's checks into words.
func Expected(c *dataset.Case) string {
	var steps []string
	for i, check := range c.Checks {
		if check.Tool == "" {
			steps = append(steps, verbs[check.Rule]+check.Value)
			continue
		}
		if i == 0 || check.Tool != c.Checks[i-1].Tool {
			steps = append(steps, verbs[check.Rule]+check.Tool)
		}
		if check.Value != "" {
			steps[len(steps)-1] += fmt.Sprintf(" %s=%q", check.Arg, check.Value)
		}
	}
	return strings.Join(steps, "; ")
}
