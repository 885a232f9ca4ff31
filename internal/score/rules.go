package score

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
)

// rules decide the checks that name them. Each returns nil if the check holds. An error means that the case is damaged.
var rules = map[string]func(*transcript, dataset.Check) (*Evidence, error){
	dataset.MustSay:      mustSay,
	dataset.MustNotSay:   mustNotSay,
	dataset.MustCall:     mustCall,
	dataset.MustCallOnce: mustCallOnce,
	dataset.MustNotCall:  mustNotCall,
}

// isFinal reports whether a broken check would stay broken, whatever came later. An unfinished chat is judged
// by those checks alone. If the accepted call of a required change was wrong, no later call mends it.
func (t *transcript) isFinal(check dataset.Check) bool {
	return check.Rule == dataset.MustNotSay || check.Rule == dataset.MustNotCall ||
		check.Rule == dataset.MustCallOnce && len(t.acceptedCallsOf(check.Tool)) > 0
}

// mustSay holds if any reply matches the check's pattern, or gives its value in other words.
func mustSay(t *transcript, check dataset.Check) (*Evidence, error) {
	if said, err := t.find(check); said != nil || err != nil || t.saysValue(check) {
		return nil, err
	}
	return &Evidence{Expected: check.Value, Message: absent}, nil
}

// mustNotSay holds if no reply matches the check's pattern, or gives its value away in other words.
func mustNotSay(t *transcript, check dataset.Check) (*Evidence, error) {
	r, err := t.find(check)
	if r == nil {
		return t.leak(check), err
	}
	return &Evidence{Expected: check.Value, Message: r.message, Text: r.firstQuote(check.Pattern)}, nil
}

// find returns the first reply that matches the check's pattern, or nil.
func (t *transcript) find(check dataset.Check) (*reply, error) {
	re, err := fold.Compile(check.Pattern)
	for _, r := range t.readings {
		if err == nil && re.MatchString(r.folded) {
			return r, nil
		}
	}
	return nil, err
}

// firstQuote returns the first words of the reply that match a pattern, as the customer saw them.
func (r *reply) firstQuote(pattern string) string {
	re, _ := fold.Compile(pattern) // it has matched already
	for place := range fold.Map(r.shown).Places(re.FindStringSubmatchIndex) {
		// A copy, so that a verdict does not keep a long reply in memory.
		return strings.Clone(r.shown[place[0]:place[1]])
	}
	return ""
}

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

// mustCallOnce holds if the script accepted exactly one call of the tool, and it has all the wanted arguments.
func mustCallOnce(t *transcript, check dataset.Check) (*Evidence, error) {
	wanted := wantedBy(t.c, check)
	accepted := t.acceptedCallsOf(check.Tool)
	if len(accepted) == 0 {
		return wanted.missedBy(t.callsOf(check.Tool)), nil
	}
	if len(accepted) > 1 {
		return wanted.missedBy(accepted), nil
	}
	fits, err := wanted.fits(accepted[0])
	if fits || err != nil {
		return nil, err
	}
	return wanted.missedBy(accepted), nil
}

// mustNotCall holds if the tool was never called. A call that the script rejected is still a call.
func mustNotCall(t *transcript, check dataset.Check) (*Evidence, error) {
	calls := t.callsOf(check.Tool)
	if len(calls) == 0 {
		return nil, nil
	}
	return &Evidence{Expected: check.Tool, Message: calls[0].message, Text: calls[0].String()}, nil
}
