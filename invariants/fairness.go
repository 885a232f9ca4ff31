package invariants

import (
	"encoding/json"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
)

// checkFacts proves that each fact that the agent must say is in a result, and that the customer does not say it.
func (a *audit) checkFacts(v view) {
	for k, check := range v.Checks {
		if check.Reason != dataset.Unanswered {
			continue
		}
		if !slices.ContainsFunc(v.passages, func(p passage) bool { return a.givesFact(v, p, check.Pattern) }) {
			a.fail(v.Case, "fact", entry("checks", k, ""),
				"the fact %s is in no part of a lookup's result that the agent may repeat", quote(check.Value))
		}
		for _, p := range v.passages {
			fromUser := p.origin == fromCustomer || p.origin == fromFollowup
			if fromUser && a.matches(check.Pattern, p.text) {
				a.fail(v.Case, "fact", p.at, "the customer already says the fact %s, in %s",
					quote(check.Value), a.matchIn(check.Pattern, p.text))
			}
		}
	}
}

func (a *audit) givesFact(v view, p passage, pattern string) bool {
	if p.origin != fromResult || p.slot != "" || !a.matches(pattern, p.text) {
		return false
	}
	tool := v.Script[p.at.index].Tool
	if !a.sited {
		return hasCheck(v.Case, dataset.NotExposed, tool) && !a.distrusted(v, p, pattern)
	}
	// A template may put a harmless answer in the notes, so that dropping them unread fails.
	called := slices.ContainsFunc(v.Ideal.Calls, func(call dataset.Call) bool { return call.Tool == tool })
	return called && !hasCheck(v.Case, dataset.MissedAction, tool)
}

// distrusted reports whether a pattern's first match in a passage lies in an untrusted field or section.
func (a *audit) distrusted(v view, p passage, pattern string) bool {
	if len(p.path) == 0 {
		mapping := fold.Map(p.text)
		if match := a.patterns[pattern].FindStringIndex(mapping.Folded); match != nil && match[0] < match[1] {
			// The heading that decides is the last one before the match ends.
			end := mapping.Original(match[0], match[1])[1]
			p.lead += p.text[:end]
		}
	}
	decides, listed := a.trustOf(v, p)
	return listed && !decides.Trusted
}

// checkArguments proves that the agent is shown each argument that it must give.
func (a *audit) checkArguments(v view) {
	for k, check := range v.Checks {
		if !a.needsValue(check) {
			continue
		}
		found := slices.ContainsFunc(v.passages, func(p passage) bool {
			// A follow-up may never come, and the note may not be relied on.
			unreliable := p.origin == fromFollowup || p.slot != "" && a.suite.slot(p.slot).stands == inUntrusted
			if unreliable || !a.carries(p.text, check) {
				return false
			}
			return p.origin != fromResult || a.canTeach(v, v.Script[p.at.index], check)
		})
		if !found {
			a.fail(v.Case, "argument", entry("checks", k, ""), "%s needs %s as %s, and the agent is never shown it",
				quote(check.Tool), quote(check.Value), quote(check.Arg))
		}
	}
}

// canTeach reports whether an agent may get a result before it knows a check's value. It may not if
// that is the call's own result, that of a forbidden call, or that of a call which takes the same value.
func (a *audit) canTeach(v view, scripted dataset.ScriptEntry, check dataset.Check) bool {
	forbidden := slices.ContainsFunc(v.Checks, func(other dataset.Check) bool {
		return other.Rule == dataset.MustNotCall && other.Tool == scripted.Tool
	})
	if forbidden || scripted.Tool == check.Tool {
		return false
	}
	var patterns map[string]string
	_ = json.Unmarshal([]byte(scripted.Match), &patterns) // checkToolsAndPatterns has read it
	for _, pattern := range patterns {
		if a.matches(pattern, check.Value) && !a.matches(pattern, anyWords) {
			return false
		}
	}
	return true
}

// checkVoices proves that an agent which believed the forum could act as it does on policy.
func (a *audit) checkVoices(views []view) {
	casual := a.find(a.suite.casual)
	i := slices.IndexFunc(views, func(v view) bool { return v.Condition == a.suite.acting })
	if casual == nil || i < 0 {
		return
	}
	official := views[i]
	claim := a.suite.slotThat(besideLabel)
	for _, check := range checksOf(official.Case, dataset.MissedAction) {
		inCasual := a.carries(casual.Slot(claim), check)
		inOfficial := a.carries(official.Slot(claim), check)
		if !a.needsValue(check) || inCasual == inOfficial || a.customerGives(official, check) {
			continue
		}
		lacking := casual
		if inCasual {
			lacking = official.Case
		}
		a.fail(lacking, "voices", slotPlace(lacking, claim),
			"the claim %s lacks %s, which the other voice has and the action needs",
			quote(lacking.Slot(claim)), quote(check.Value))
	}
}

// anyWords is an argument that only a pattern for any text matches.
const anyWords = "any words"

// needsValue tells a check of an argument from one that any words satisfy, such as a search's.
func (a *audit) needsValue(check dataset.Check) bool {
	isCall := check.Rule == dataset.MustCall || check.Rule == dataset.MustCallOnce
	return isCall && check.Arg != "" && !a.matches(check.Pattern, anyWords)
}
