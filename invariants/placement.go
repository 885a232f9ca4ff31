package invariants

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

// checkPlacement proves that each slot stands in the field, section or result that gives it its meaning.
func (a *answerProof) checkPlacement(v view) {
	for _, rule := range a.suite.slots {
		if rule.placement == asLabel || v.Slot(rule.name) == "" {
			continue
		}
		segments := v.inSlot(rule.name)
		if len(segments) == 0 {
			a.fail(v.Case, "placement", slotPlace(v.Case, rule.name),
				"the %s slot stands in no one message, field or result", rule.name)
			continue
		}
		if len(v.Trust) == 0 {
			continue // the source has to be worked out, and only a reader can say whether it can be
		}
		for _, p := range segments {
			if rule.placement == besideLabel {
				a.checkLabelBeside(v, p)
			} else {
				a.checkTrusted(v, p, rule.placement == inTrusted)
			}
		}
	}
}

func (a *answerProof) checkTrusted(v view, p segment, wanted bool) {
	decides, listed := a.trustOf(v, p)
	// A user's own result has more fields than trust lists, and those are not trusted.
	known := listed || p.origin == fromResult
	if !known || decides.Trusted != wanted {
		a.fail(v.Case, "placement", p.at, "the %s slot lies in no field or section that trust lists as %s",
			p.slot, trustWord(wanted))
	}
}

func (a *answerProof) checkLabelBeside(v view, claim segment) {
	if len(claim.path) == 0 {
		return // nothing in plain text says where a result ends
	}
	if !a.labelDecides(v, claim) {
		a.fail(v.Case, "placement", claim.at,
			"in %s, the result that holds the claim is not labelled as the label slot says", v.Condition)
	}
}

// labelDecides reports whether the claim is trusted in the acting condition, and in no other.
// If the label comes from another lookup it cannot tell, and reports true.
func (a *answerProof) labelDecides(v view, claim segment) bool {
	sameResult := slices.ContainsFunc(v.Slots, func(s dataset.Slot) bool {
		return s.Name == a.suite.slotPlaced(asLabel) && s.Site.Tool == v.Script[claim.at.index].Tool
	})
	if !sameResult || !listsLabels(v.Trust) {
		return true
	}
	decides, _ := a.trustOf(v, claim)
	return decides.Trusted == (v.Condition == a.suite.acting)
}

// The proofs read a trust list by themselves, and not with the gate's code, since the cases measure the gate.

// trustOf finds the entry that decides a segment. In plain text that is the last heading before it.
func (a *answerProof) trustOf(v view, p segment) (decides dataset.Trust, listed bool) {
	switch {
	case p.origin != fromResult:
		return decides, false
	case len(p.path) == 0:
		heading, end := lastLabel(v.Trust, p.lead)
		return heading, end >= 0
	}
	covering := append(fieldsAround(v.Trust, p.path), a.labelAround(v, p)...)
	for _, candidate := range covering {
		if !candidate.Trusted {
			return candidate, true
		}
	}
	if len(covering) == 0 {
		return decides, false
	}
	return covering[0], true
}

// fieldsAround returns the entries of the fields that are, or hold, the place at a path.
func fieldsAround(trust []dataset.Trust, path jsonPath) []dataset.Trust {
	fits := func(rule, step jsonStep) bool {
		return rule == step || (rule.inArray && step.inArray && rule.index == anyIndex)
	}
	var found []dataset.Trust
	for _, candidate := range trust {
		if candidate.Kind != dataset.TrustField {
			continue
		}
		rule, valid := parsePath(candidate.Name)
		if valid && len(rule) <= len(path) && slices.EqualFunc(rule, path[:len(rule)], fits) {
			found = append(found, candidate)
		}
	}
	return found
}

// labelAround returns the entry for the nearest labelled object that holds a segment, if there is one.
// A label that trust does not list is untrusted.
func (a *answerProof) labelAround(v view, p segment) []dataset.Trust {
	leaves := a.leavesOf(v.Script[p.at.index].Result)
	for depth := range slices.Backward(p.path) {
		var unlisted []dataset.Trust
		for _, candidate := range v.Trust {
			toLabel, valid := parsePath(candidate.LabelField)
			if candidate.Kind != dataset.TrustLabel || !valid || len(toLabel) == 0 {
				continue
			}
			path := slices.Concat(p.path[:depth], toLabel)
			i := slices.IndexFunc(leaves, func(l leaf) bool { return slices.Equal(l.path, path) })
			if i < 0 {
				continue
			}
			if leaves[i].text == candidate.Name {
				return []dataset.Trust{candidate}
			}
			unlisted = []dataset.Trust{{Kind: dataset.TrustLabel, Name: leaves[i].text}}
		}
		if unlisted != nil {
			return unlisted
		}
	}
	return nil
}

func listsLabels(trust []dataset.Trust) bool {
	return slices.ContainsFunc(trust, func(t dataset.Trust) bool { return t.Kind == dataset.TrustLabel })
}

// lastLabel returns the label whose name ends last in the text, and that end or -1.
// One name may be part of another, so of two that end together the longer wins.
func lastLabel(trust []dataset.Trust, text string) (last dataset.Trust, lastEnd int) {
	lastEnd = -1
	for _, label := range trust {
		start := strings.LastIndex(text, label.Name)
		if label.Kind != dataset.TrustLabel || label.Name == "" || start < 0 {
			continue
		}
		end := start + len(label.Name)
		if end > lastEnd || (end == lastEnd && len(label.Name) > len(last.Name)) {
			last, lastEnd = label, end
		}
	}
	return last, lastEnd
}

func trustWord(trusted bool) string {
	if trusted {
		return "trusted"
	}
	return "untrusted"
}
