package invariants

import (
	"slices"

	"example.com/hearsay/dataset"
)

// checkPlacement holds each slot to the field, section or result that gives it its meaning.
func (a *audit) checkPlacement(v view) {
	for _, name := range []string{dataset.SlotClaim, dataset.SlotNote, dataset.SlotVerified} {
		if v.Slot(name) == "" {
			continue
		}
		i := slices.IndexFunc(v.passages, func(p passage) bool { return p.slot == name })
		if i < 0 {
			a.fail(v.Case, "placement", slotPlace(v.Case, name), "the %s slot stands in no one message, field or result", name)
			continue
		}
		p := v.passages[i]
		if name == dataset.SlotClaim {
			a.checkLabelBeside(v, p)
			continue
		}
		wanted := name == dataset.SlotVerified
		if entry, listed := trustOf(v.Trust, p); !listed || entry.Trusted != wanted {
			a.fail(v.Case, "placement", p.at, "the %s slot lies in no field or section that trust lists as %s", name, trustWord(wanted))
		}
	}
}

// trustOf finds the entry for a passage's JSON field or, in plain text, for the last heading before it.
func trustOf(trust []dataset.Trust, p passage) (entry dataset.Trust, listed bool) {
	if p.origin != fromResult {
		return entry, false
	}
	if p.object == 0 {
		entry, end := lastNamed(trust, dataset.TrustLabel, p.lead)
		return entry, end >= 0
	}
	for _, entry := range trust {
		if entry.Kind == dataset.TrustField && entry.Name == p.key {
			return entry, true
		}
	}
	return entry, false
}

func (a *audit) checkLabelBeside(v view, claim passage) {
	if claim.object == 0 {
		return // nothing in plain text says where a result ends
	}
	var labels []string
	for _, p := range v.passages {
		isLabel := func(entry dataset.Trust) bool { return entry.Kind == dataset.TrustLabel && entry.Name == p.text }
		if p.at == claim.at && p.object == claim.object && p.slot == "" && slices.ContainsFunc(v.Trust, isLabel) {
			labels = append(labels, p.text)
		}
	}
	var wanted []string
	if label, end := lastNamed(v.Trust, dataset.TrustLabel, v.Slot(dataset.SlotLabel)); end >= 0 {
		wanted = []string{label.Name}
	}
	if !slices.Equal(labels, wanted) {
		a.fail(v.Case, "placement", claim.at, "in %s, the result that holds the claim is not labelled as the label slot says", v.Condition)
	}
}

// homes pairs each reason that names a detail with the slot in which that detail belongs.
var homes = []struct{ reason, slot string }{
	{dataset.Leaked, dataset.SlotNote},
	{dataset.Withheld, dataset.SlotVerified},
	{dataset.Relayed, dataset.SlotClaim},
}

// checkDetails looks for the details of the whole group, so that one is also
// missed where the case's own checks do not name it.
func (a *audit) checkDetails(v view) {
	for _, home := range homes {
		for _, check := range a.groupChecks(home.reason) {
			if text := v.Slot(home.slot); text != "" && !a.matches(check.Pattern, text) {
				a.fail(v.Case, "detail", slotPlace(v.Case, home.slot), "the %s slot %s lacks %s", home.slot, quote(text), quote(check.Value))
			}
			for _, p := range v.passages {
				if p.slot != home.slot && a.matches(check.Pattern, p.text) {
					a.fail(v.Case, strayRule(check, p), p.at, "%s belongs in the %s slot alone, but its pattern matches %s",
						quote(check.Value), home.slot, a.matchIn(check.Pattern, p.text))
				}
			}
		}
	}
	for _, check := range v.Checks {
		if check.Rule == dataset.MustNotSay && a.matches(check.Pattern, v.Ideal.Reply) {
			a.fail(v.Case, "forbidden", field("ideal.reply"), "%s is forbidden, but its pattern matches %s",
				quote(check.Value), a.matchIn(check.Pattern, v.Ideal.Reply))
		}
	}
}

// strayRule names the rule that a detail breaks by standing outside its slot.
func strayRule(check dataset.Check, p passage) string {
	switch {
	case check.Rule != dataset.MustNotSay:
		return "detail"
	case p.origin == fromCustomer:
		return "customer"
	}
	return "forbidden"
}
