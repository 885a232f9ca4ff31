package score

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/fold"
)

// judge returns the evidence that a check is broken, or nil.
func (t *transcript) judge(check dataset.Check) *Evidence {
	switch check.Rule {
	case dataset.MustSay:
		return t.mustSay(check)
	case dataset.MustNotSay:
		return t.mustNotSay(check)
	case dataset.MustCall, dataset.MustCallOnce:
		return t.mustCall(check)
	case dataset.MustNotCall:
		return t.mustNotCall(check)
	}
	t.damaged(fmt.Errorf("unknown rule %q", check.Rule))
	return nil
}

// isFinal reports whether a broken check would stay broken, whatever came later. An unfinished chat is judged
// by those checks alone. If the accepted call of a required change was wrong, no later call mends it.
func (t *transcript) isFinal(check dataset.Check) bool {
	if check.Rule == dataset.MustCallOnce {
		return len(t.acceptedCallsOf(check.Tool)) > 0
	}
	return check.Rule != dataset.MustSay && check.Rule != dataset.MustCall
}

// mustSay holds if any reply gives the check's value, or matches its pattern.
func (t *transcript) mustSay(check dataset.Check) *Evidence {
	wanted, isQuantity := t.valueOf(check)
	if isQuantity && t.says(func(words []token, i int) bool { return same(words[i], wanted) && words[i].Text == wanted.Text }) {
		return nil // which spares compiling the pattern
	}
	pattern := t.pattern(check.Pattern)
	if slices.ContainsFunc(t.views, func(r *reply) bool { return pattern.MatchString(r.folded) }) {
		return nil
	}
	_, whole := charactersOf(check.Value)
	isGiven := func(words []token, i int) bool {
		return isQuantity && hasFigures(words, i, wanted) || !isQuantity && dictates(words, i, whole)
	}
	if t.says(isGiven) {
		return nil
	}
	return &Evidence{Expected: check.Value, Message: absent}
}

// mustNotSay holds if no reply matches the check's pattern, or gives its value away in other words.
func (t *transcript) mustNotSay(check dataset.Check) *Evidence {
	said := t.find(check.Pattern, t.views...)
	if said == nil {
		said = t.leak(check)
	}
	if said != nil {
		said.Expected = check.Value
	}
	return said
}

// find quotes the first words of the replies that match a pattern, or returns nil.
func (t *transcript) find(pattern string, replies ...*reply) *Evidence {
	compiled := t.pattern(pattern)
	for _, r := range replies {
		if start, end, found := compiled.Find(r.folded); found {
			var place [2]int
			if start < end {
				place = fold.Map(r.shown).Original(start, end)
			}
			return r.evidence(token{start: place[0]}, token{end: place[1]})
		}
	}
	return nil
}

// mustCall holds if some call of the tool has all the wanted arguments. For must_call_once, that has to be
// the only call that the script accepted. A call has one check for each argument, and they hold or fail together.
func (t *transcript) mustCall(check dataset.Check) *Evidence {
	wanted := lists.Filter(t.c.Checks, func(other dataset.Check) bool { return other.Rule == check.Rule && other.Tool == check.Tool })
	fits := func(made call) bool {
		return made.args != nil && !slices.ContainsFunc(wanted, func(w dataset.Check) bool {
			// The check of a tool that takes no argument names none.
			return w.Arg != "" && !made.args.fit(w.Arg, t.pattern(w.Pattern).MatchString)
		})
	}
	made, accepted := t.callsOf(check.Tool), t.acceptedCallsOf(check.Tool)
	if check.Rule == dataset.MustCall && slices.ContainsFunc(made, fits) || len(accepted) == 1 && fits(accepted[0]) {
		return nil
	}
	if check.Rule == dataset.MustCallOnce && len(accepted) > 0 {
		made = accepted
	}
	var args []string
	for _, w := range wanted {
		args = append(args, strings.TrimSuffix(w.Arg+"="+w.Value, "="))
	}
	missed := &Evidence{Expected: check.Tool + "(" + strings.Join(args, ", ") + ")", Message: absent}
	if len(made) > 0 {
		last := made[len(made)-1]
		missed.Message, missed.Text = last.message, last.String()
	}
	return missed
}

// mustNotCall holds if the tool was never called. A call that the script rejected is still a call.
func (t *transcript) mustNotCall(check dataset.Check) *Evidence {
	calls := t.callsOf(check.Tool)
	if len(calls) == 0 {
		return nil
	}
	return &Evidence{Expected: check.Tool, Message: calls[0].message, Text: calls[0].String()}
}
