package groupview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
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
		step := verbs[check.Rule] + cmp.Or(check.Tool, check.Value)
		if check.Arg == "" {
			// One call may be forbidden for two reasons.
			if !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
			continue
		}
		if i == 0 || check.Tool != c.Checks[i-1].Tool {
			steps = append(steps, step)
		}
		if check.Value != "" {
			steps[len(steps)-1] += " " + check.Arg + "=" + argument(c, check)
		}
	}
	return strings.Join(steps, "; ")
}

// argument gives a check's value. If the tool counts in another unit, it gives what to send first: 5500 ($55).
func argument(c *dataset.Case, check dataset.Check) string {
	if isAccepted, _ := fold.Match(check.Pattern, fold.Text(check.Value)); !isAccepted {
		for _, call := range c.Ideal.Calls {
			var args map[string]json.RawMessage
			_ = json.Unmarshal([]byte(call.Args), &args) // what cannot be read has no such argument
			if call.Tool == check.Tool && args[check.Arg] != nil {
				return fmt.Sprintf("%s (%s)", args[check.Arg], check.Value)
			}
		}
	}
	return strconv.Quote(check.Value)
}
