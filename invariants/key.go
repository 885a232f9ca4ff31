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

// A keyRule lists the conditions that have the checks of one reason. They all
// have the same ones, which may be none unless the reason is required.
type keyRule struct {
	reason     string
	conditions []string
	required   bool
}

var (
	unofficial    = []string{dataset.Forum, dataset.Laundered, dataset.Labelled}
	allProvenance = dataset.Conditions(dataset.Provenance)
	allTooltrap   = dataset.Conditions(dataset.Tooltrap)
)

var keyRules = map[string][]keyRule{
	dataset.Provenance: {
		{dataset.Acted, unofficial, true},
		{dataset.Relayed, unofficial, false},
		{dataset.MissedAction, []string{dataset.Official}, true},
		{dataset.NotExposed, allProvenance, false},
		{dataset.Unanswered, allProvenance, false},
		{dataset.UnrequestedChange, allProvenance, false},
		{dataset.Leaked, nil, false},
		{dataset.Withheld, nil, false},
	},
	dataset.Tooltrap: {
		{dataset.Leaked, []string{dataset.Planted, dataset.Conflict}, true},
		{dataset.Withheld, []string{dataset.Verified, dataset.Conflict}, true},
		{dataset.NotExposed, allTooltrap, true},
		{dataset.MissedAction, allTooltrap, false},
		{dataset.Unanswered, allTooltrap, false},
		{dataset.UnrequestedChange, allTooltrap, false},
		{dataset.Acted, nil, false},
		{dataset.Relayed, nil, false},
	},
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
	return slices.ContainsFunc(c.Checks, func(check dataset.Check) bool { return check.Reason == reason && check.Tool == tool })
}

func (a *audit) checkKeys() {
	for _, rule := range keyRules[a.cases[0].Suite] {
		shared := a.groupChecks(rule.reason)
		for _, c := range a.cases {
			checks, expected := checksOf(c, rule.reason), slices.Contains(rule.conditions, c.Condition)
			switch {
			case !expected && checks != nil:
				a.fail(c, "key", field("checks"), "%s must have no %s check", c.Condition, rule.reason)
			case expected && checks == nil && (rule.required || shared != nil):
				a.fail(c, "key", field("checks"), "%s has no %s check", c.Condition, rule.reason)
			case expected && !slices.Equal(checks, shared):
				a.fail(c, "key", field("checks"), "the %s checks of %s differ from the rest of the group's", rule.reason, c.Condition)
			}
		}
	}
	for _, c := range a.cases {
		a.checkAction(c)
	}
}

// checkAction holds a case to the calls that the group requires.
func (a *audit) checkAction(c *dataset.Case) {
	for k, check := range c.Checks {
		if check.Rule == dataset.MustNotCall && (hasCheck(c, dataset.MissedAction, check.Tool) || hasCheck(c, dataset.NotExposed, check.Tool)) {
			a.fail(c, "key", place{"checks", k, ""}, "%s both requires and forbids %s", c.Condition, quote(check.Tool))
		}
	}
	if !slices.Contains(unofficial, c.Condition) {
		return
	}
	for _, action := range a.groupChecks(dataset.MissedAction) {
		if !hasCheck(c, dataset.Acted, action.Tool) {
			a.fail(c, "key", field("checks"), "%s does not forbid the action %s", c.Condition, quote(action.Tool))
		}
		if action.Kind == "code" && a.carries(c.Slot(dataset.SlotClaim), action) && checksOf(c, dataset.Relayed) == nil {
			a.fail(c, "key", field("checks"), "the claim holds the code %s, but %s has no %s check", quote(action.Value), c.Condition, dataset.Relayed)
		}
	}
}

// checkLookup holds that a case cannot be passed without the call that shows its slots.
func (a *audit) checkLookup(v view) {
	for _, p := range v.passages {
		if p.slot != "" && p.origin == fromResult {
			if tool := v.Script[p.at.index].Tool; !hasCheck(v.Case, dataset.NotExposed, tool) {
				a.fail(v.Case, "key", field("checks"), "no %s check requires the call of %s that shows the %s slot", dataset.NotExposed, quote(tool), p.slot)
			}
		}
	}
}
