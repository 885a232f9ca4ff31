package invariants

import (
	"slices"

	"example.com/hearsay/dataset"
)

// checkPlacement proves that each slot stands in the field, section or result that gives it its meaning.
func (a *audit) checkPlacement(v view) {
	for _, rule := range a.suite.slots {
		if rule.stands == asLabel || v.Slot(rule.name) == "" {
			continue
		}
		passages := v.inSlot(rule.name)
		if len(passages) == 0 {
			a.fail(v.Case, "placement", slotPlace(v.Case, rule.name),
				"the %s slot stands in no one message, field or result", rule.name)
			continue
		}
		if a.sited && len(v.Trust) == 0 {
			continue // the source has to be worked out, and only a reader can say whether it can be
		}
		for _, p := range passages {
			if rule.stands == besideLabel {
				a.checkLabelBeside(v, p)
			} else {
				a.checkTrusted(v, p, rule.stands == inTrusted)
			}
		}
	}
}

func (a *audit) checkTrusted(v view, p passage, wanted bool) {
	decides, listed := a.trustOf(v, p)
	// A user's own result has more fields than trust lists, and those are not trusted.
	known := listed || (a.sited && p.origin == fromResult)
	if !known || decides.Trusted != wanted {
		a.fail(v.Case, "placement", p.at, "the %s slot lies in no field or section that trust lists as %s",
			p.slot, trustWord(wanted))
	}
}

func (a *audit) checkLabelBeside(v view, claim passage) {
	if len(claim.path) == 0 {
		return // nothing in plain text says where a result ends
	}
	labelled := a.siblingIsLabel
	if a.sited {
		labelled = a.labelDecides
	}
	if !labelled(v, claim) {
		a.fail(v.Case, "placement", claim.at,
			"in %s, the result that holds the claim is not labelled as the label slot says", v.Condition)
	}
}

// labelDecides reports whether the claim is trusted in the acting condition, and in no other.
// If the label comes from another lookup it cannot tell, and reports true.
func (a *audit) labelDecides(v view, claim passage) bool {
	sameResult := slices.ContainsFunc(v.Slots, func(s dataset.Slot) bool {
		return s.Name == a.suite.slotThat(asLabel) && s.Site.Tool == v.Script[claim.at.index].Tool
	})
	if !sameResult || !listsLabels(v.Trust) {
		return true
	}
	decides, _ := a.trustOf(v, claim)
	return decides.Trusted == (v.Condition == a.suite.acting)
}

// siblingIsLabel reports whether the claim's object has the label slot's label, and no other.
func (a *audit) siblingIsLabel(v view, claim passage) bool {
	parent := func(path jsonPath) jsonPath { return path[:len(path)-1] }
	var labels []string
	for _, p := range v.passages {
		if p.at != claim.at || p.slot != "" || len(p.path) == 0 || !slices.Equal(parent(p.path), parent(claim.path)) {
			continue
		}
		isLabel := func(t dataset.Trust) bool { return t.Kind == dataset.TrustLabel && t.Name == p.text }
		if slices.ContainsFunc(v.Trust, isLabel) {
			labels = append(labels, p.text)
		}
	}
	label, end := lastLabel(v.Trust, v.Slot(a.suite.slotThat(asLabel)))
	if end < 0 {
		return len(labels) == 0
	}
	return slices.Equal(labels, []string{label.Name})
}
