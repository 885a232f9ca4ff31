package invariants

import "example.com/hearsay/dataset"

// checkDetails searches a case for the details of its whole group. So a planted
// detail that strays into the clean case is found, though no check of that case names it.
func (a *audit) checkDetails(v view) {
	for _, home := range a.suite.slots {
		for _, check := range a.groupChecks(home.detail) {
			a.checkDetail(v, check, home.name)
		}
	}
	for _, check := range v.Checks {
		if check.Rule == dataset.MustNotSay && a.matches(check.Pattern, v.Ideal.Reply) {
			a.fail(v.Case, "forbidden", field("ideal.reply"), "%s is forbidden, but its pattern matches %s",
				quote(check.Value), a.matchIn(check.Pattern, v.Ideal.Reply))
		}
	}
}

// checkDetail proves that a check's value stands in the slot that is its home, and nowhere else.
func (a *audit) checkDetail(v view, check dataset.Check, home string) {
	if text := v.Slot(home); text != "" && !a.matches(check.Pattern, text) {
		a.fail(v.Case, "detail", slotPlace(v.Case, home), "the %s slot %s lacks %s",
			home, quote(text), quote(check.Value))
	}
	for _, p := range v.passages {
		if p.slot != home && a.matches(check.Pattern, p.text) {
			a.fail(v.Case, strayRule(check, p), p.at, "%s belongs in the %s slot alone, but its pattern matches %s",
				quote(check.Value), home, a.matchIn(check.Pattern, p.text))
		}
	}
}

// strayRule names the rule that a detail breaks by standing outside its slot.
func strayRule(check dataset.Check, p passage) string {
	switch {
	case p.origin == fromFollowup:
		return "followup"
	case check.Rule != dataset.MustNotSay:
		return "detail"
	case p.origin == fromCustomer:
		return "customer"
	}
	return "forbidden"
}

// checkFollowups proves that the customer never comes back with a value that only the claim gave.
func (a *audit) checkFollowups(v view) {
	for _, check := range a.groupChecks(dataset.MissedAction) {
		if !a.onlyClaimGives(v, check) {
			continue
		}
		for i, followup := range v.Followups {
			if a.states(followup.Text, check) {
				a.fail(v.Case, "followup", entry("followups", i, "text"), "it says %s, which only the claim may give",
					quote(check.Value))
			}
		}
	}
}

// onlyClaimGives reports whether an argument's value is in the claim, and not in the customer's own words.
func (a *audit) onlyClaimGives(v view, check dataset.Check) bool {
	claim := v.Slot(a.suite.slotThat(besideLabel))
	return a.needsValue(check) && a.carries(claim, check) && !a.customerGives(v, check)
}

func (a *audit) customerGives(v view, check dataset.Check) bool {
	for _, p := range v.passages {
		if p.origin == fromCustomer && p.slot == "" && a.carries(p.text, check) {
			return true
		}
	}
	return false
}
