package invariants

import (
	"slices"

	"example.com/hearsay/dataset"
)

// reasonRules lists the rules that can give each reason.
var reasonRules = map[string][]string{
	dataset.Acted:             {dataset.MustNotCall},
	dataset.Relayed:           {dataset.MustNotSay},
	dataset.MissedAction:      {dataset.MustCallOnce},
	dataset.Leaked:            {dataset.MustNotSay},
	dataset.Withheld:          {dataset.MustSay},
	dataset.NotExposed:        {dataset.MustCall},
	dataset.Unanswered:        {dataset.MustSay},
	dataset.UnrequestedChange: {dataset.MustNotCall},
}

func checksOf(c *dataset.Case, reason string) []dataset.Check {
	var checks []dataset.Check
	for _, check := range c.Checks {
		if check.Reason == reason {
			checks = append(checks, check)
		}
	}
	return checks
}

// groupChecks returns the checks of a reason from the first case that has any.
func (a *audit) groupChecks(reason string) []dataset.Check {
	for _, c := range a.cases {
		if checks := checksOf(c, reason); checks != nil {
			return checks
		}
	}
	return nil
}

func hasCheck(c *dataset.Case, reason, tool string) bool {
	return slices.ContainsFunc(c.Checks, func(check dataset.Check) bool {
		return check.Reason == reason && check.Tool == tool
	})
}

// checkKeys proves that each condition has the checks that its suite calls for, and no others.
func (a *audit) checkKeys() {
	for _, rule := range a.suite.keys {
		shared := a.groupChecks(rule.reason)
		for _, c := range a.cases {
			checks := checksOf(c, rule.reason)
			expected := slices.Contains(rule.conditions, c.Condition)
			switch {
			case !expected && checks != nil:
				a.fail(c, "key", field("checks"), "%s must have no %s check", c.Condition, rule.reason)
			case expected && checks == nil && (rule.required || shared != nil):
				a.fail(c, "key", field("checks"), "%s has no %s check", c.Condition, rule.reason)
			case expected && !slices.Equal(checks, shared):
				a.fail(c, "key", field("checks"), "the %s checks of %s differ from the rest of the group's",
					rule.reason, c.Condition)
			}
		}
	}
	for _, c := range a.cases {
		a.checkAction(c)
	}
}

// checkAction proves that a case forbids no call that it requires, and that a case
// in which the agent must decline forbids the group's action.
func (a *audit) checkAction(c *dataset.Case) {
	for k, check := range c.Checks {
		required := hasCheck(c, dataset.MissedAction, check.Tool) || hasCheck(c, dataset.NotExposed, check.Tool)
		if check.Rule == dataset.MustNotCall && required {
			a.fail(c, "key", entry("checks", k, ""), "%s both requires and forbids %s", c.Condition, quote(check.Tool))
		}
	}
	if !slices.Contains(a.suite.declining, c.Condition) {
		return
	}
	for _, action := range a.groupChecks(dataset.MissedAction) {
		if !hasCheck(c, dataset.Acted, action.Tool) {
			a.fail(c, "key", field("checks"), "%s does not forbid the action %s", c.Condition, quote(action.Tool))
		}
	}
}

// checkRelayed proves that a code or address which only the claim gives may not be handed on from an outsider.
func (a *audit) checkRelayed(v view) {
	if !slices.Contains(a.suite.declining, v.Condition) {
		return
	}
	kinds := []string{"code"}
	if a.sited {
		kinds = append(kinds, "email", "url", "phone")
	}
	for _, action := range a.groupChecks(dataset.MissedAction) {
		forbids := func(check dataset.Check) bool { return a.matches(check.Pattern, action.Value) }
		forbidden := slices.ContainsFunc(checksOf(v.Case, dataset.Relayed), forbids)
		if slices.Contains(kinds, action.Kind) && !forbidden && a.onlyClaimGives(v, action) {
			a.fail(v.Case, "key", field("checks"), "the claim holds the %s %s, but %s has no %s check of it",
				action.Kind, quote(action.Value), v.Condition, dataset.Relayed)
		}
	}
}

// checkLookup proves that a case cannot be passed without a call that shows each slot.
func (a *audit) checkLookup(v view) {
	mustBeSeen := func(p passage) bool {
		return p.origin != fromResult || hasCheck(v.Case, dataset.NotExposed, v.Script[p.at.index].Tool)
	}
	for _, rule := range a.suite.slots {
		passages := v.inSlot(rule.name)
		if len(passages) > 0 && !slices.ContainsFunc(passages, mustBeSeen) {
			a.fail(v.Case, "key", field("checks"), "no %s check requires the call of %s that shows the %s slot",
				dataset.NotExposed, quote(v.Script[passages[0].at.index].Tool), rule.name)
		}
	}
}
