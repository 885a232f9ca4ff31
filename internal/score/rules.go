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

// mustSay holds if any reply gives the check's value, or matches its pattern.
func mustSay(t *transcript, check dataset.Check) (*Evidence, error) {
	wanted, isQuantity := t.valueOf(check)
	if isQuantity && t.says(func(words []token, i int) bool { return same(words[i], wanted) && words[i].Text == wanted.Text }) {
		return nil, nil // which spares compiling the pattern
	}
	said, err := find(check.Pattern, t.readings...)
	_, whole := charactersOf(check.Value)
	isGiven := func(words []token, i int) bool {
		return isQuantity && hasFigures(words, i, wanted) || !isQuantity && dictates(words, i, whole)
	}
	if said != nil || err != nil || t.says(isGiven) {
		return nil, err
	}
	return &Evidence{Expected: check.Value, Message: absent}, nil
}

// mustNotSay holds if no reply matches the check's pattern, or gives its value away in other words.
func mustNotSay(t *transcript, check dataset.Check) (*Evidence, error) {
	said, err := find(check.Pattern, t.readings...)
	if said == nil {
		said = t.leak(check)
	}
	if said != nil {
		said.Expected = check.Value
	}
	return said, err
}

// find quotes the first words of the replies that match a pattern, or returns nil.
func find(pattern string, replies ...*reply) (*Evidence, error) {
	re, err := fold.Compile(pattern)
	if err != nil {
		return nil, err
	}
	for _, r := range replies {
		match := re.FindStringSubmatchIndex(r.folded)
		if match == nil {
			continue
		}
		var place [2]int
		if start, end := fold.Group(match); start < end {
			place = fold.Map(r.shown).Original(start, end)
		}
		return r.evidence(token{start: place[0]}, token{end: place[1]}), nil
	}
	return nil, nil
}

// mustCall holds if some call of the tool has all the wanted arguments.
func mustCall(t *transcript, check dataset.Check) (*Evidence, error) {
	wanted := wantedBy(t.c, check)
	made := t.callsOf(check.Tool)
	for _, c := range made {
		if fits, err := wanted.fits(c); fits || err != nil {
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
		if fits, err := fold.Match(check.Pattern, folded); !fits {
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
		missed.Message, missed.Text = last.message, last.String()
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
	if fits, err := wanted.fits(accepted[0]); len(accepted) == 1 && (fits || err != nil) {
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
