package invariants

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

// The proofs read a trust list by themselves, and not with the gate's code, since the cases measure the gate.

// trustOf finds the entry that decides a passage. In plain text that is the last heading before it.
func (a *audit) trustOf(v view, p passage) (decides dataset.Trust, listed bool) {
	switch {
	case p.origin != fromResult:
		return decides, false
	case len(p.path) == 0:
		heading, end := lastLabel(v.Trust, p.lead)
		return heading, end >= 0
	case !a.sited:
		return fieldNamed(v.Trust, p.path[len(p.path)-1].key)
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

func fieldNamed(trust []dataset.Trust, key string) (dataset.Trust, bool) {
	for _, candidate := range trust {
		if candidate.Kind == dataset.TrustField && candidate.Name == key {
			return candidate, true
		}
	}
	return dataset.Trust{}, false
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

// labelAround returns the entry for the nearest labelled object that holds a passage, if there is one.
// A label that trust does not list is untrusted.
func (a *audit) labelAround(v view, p passage) []dataset.Trust {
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
