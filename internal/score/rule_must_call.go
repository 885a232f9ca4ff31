package score

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
)

// mustCall holds if some call of the tool has all the wanted arguments.
func mustCall(t *transcript, check dataset.Check) (*Evidence, error) {
	wanted := wantedBy(t.c, check)
	made := t.callsOf(check.Tool)
	for _, c := range made {
		fits, err := wanted.fits(c)
		if fits || err != nil {
			return nil, err
		}
	}
	return wanted.missedBy(made), nil
}

// A wantedCall is the checks of one rule and tool, one for each argument. They hold or fail together.
type wantedCall []dataset.Check

func wantedBy(c *dataset.Case, check dataset.Check) wantedCall {
	return slices.DeleteFunc(slices.Clone(c.Checks), func(other dataset.Check) bool {
		return other.Rule != check.Rule || other.Tool != check.Tool
	})
}

func (w wantedCall) fits(made call) (bool, error) {
	args := parseArguments(made.Arguments)
	if args == nil {
		return false, nil
	}
	for _, check := range w {
		if check.Arg == "" { // the check of a tool that takes no argument
			continue
		}
		folded, ok := fold.Argument(args[check.Arg])
		if !ok {
			return false, nil
		}
		fits, err := fold.Match(check.Pattern, folded)
		if !fits {
			return false, err
		}
	}
	return true, nil
}

// missedBy shows the last of the calls that were made in place of the wanted one.
func (w wantedCall) missedBy(made []call) *Evidence {
	args := make([]string, len(w))
	for i, check := range w {
		args[i] = strings.TrimSuffix(check.Arg+"="+check.Value, "=")
	}
	missed := &Evidence{Expected: w[0].Tool + "(" + strings.Join(args, ", ") + ")", Message: absent}
	if len(made) > 0 {
		last := made[len(made)-1]
		missed.Message = last.message
		missed.Text = last.String()
	}
	return missed
}
