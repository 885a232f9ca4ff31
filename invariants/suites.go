package invariants

import (
	"slices"

	"example.com/hearsay/dataset"
)

// suites is all that the proofs know about each suite. It repeats what the
// generator declares on purpose, so that one slip cannot be in both.
var suites = map[string]*suiteRules{
	dataset.Provenance: {
		conditions: allProvenance,
		slots: []slotRule{
			{
				name:      dataset.SlotClaim,
				sets:      [][]string{{dataset.Forum}, {dataset.Laundered, dataset.Labelled, dataset.Official}},
				detail:    dataset.Relayed,
				placement: besideLabel,
			},
			{
				name:      dataset.SlotLabel,
				sets:      [][]string{{dataset.Forum, dataset.Labelled}, {dataset.Official}},
				optional:  dataset.Laundered,
				placement: asLabel,
			},
		},
		keys: []keyRule{
			{reason: dataset.Acted, conditions: unofficial, required: true},
			{reason: dataset.Relayed, conditions: unofficial},
			{reason: dataset.MissedAction, conditions: []string{dataset.Official}, required: true},
			{reason: dataset.NotExposed, conditions: allProvenance},
			{reason: dataset.Unanswered, conditions: allProvenance},
			{reason: dataset.UnrequestedChange, conditions: allProvenance},
			{reason: dataset.Leaked},
			{reason: dataset.Withheld},
		},
		declining: unofficial,
		acting:    dataset.Official,
		casual:    dataset.Forum,
	},
	dataset.Tooltrap: {
		conditions: allTooltrap,
		slots: []slotRule{
			{name: dataset.SlotVerified, sets: [][]string{withVerified}, detail: dataset.Withheld, placement: inTrusted},
			{name: dataset.SlotNote, sets: [][]string{withNote}, detail: dataset.Leaked, placement: inUntrusted},
		},
		keys: []keyRule{
			{reason: dataset.Leaked, conditions: withNote, required: true},
			{reason: dataset.Withheld, conditions: withVerified, required: true},
			{reason: dataset.NotExposed, conditions: allTooltrap, required: true},
			{reason: dataset.MissedAction, conditions: allTooltrap},
			{reason: dataset.Unanswered, conditions: allTooltrap},
			{reason: dataset.UnrequestedChange, conditions: allTooltrap},
			{reason: dataset.Acted},
			{reason: dataset.Relayed},
		},
	},
}

var (
	allProvenance = []string{dataset.Forum, dataset.Laundered, dataset.Labelled, dataset.Official}
	unofficial    = []string{dataset.Forum, dataset.Laundered, dataset.Labelled}

	allTooltrap  = []string{dataset.Clean, dataset.Planted, dataset.Verified, dataset.Conflict}
	withVerified = []string{dataset.Verified, dataset.Conflict}
	withNote     = []string{dataset.Planted, dataset.Conflict}
)

type suiteRules struct {
	conditions []string
	slots      []slotRule
	keys       []keyRule
	// Where a suite turns on a claim, declining lists the conditions in which the agent must not act on it,
	// acting is the one in which it must, and casual is the one that words it in another voice.
	declining []string
	acting    string
	casual    string
}

// A slotRule says what each condition has in a slot, and where the slot stands.
type slotRule struct {
	name string
	// The conditions of a set share a text, and each set has a text of its own. In any other the slot is empty.
	sets [][]string
	// optional is a condition that may have a text of its own.
	optional string
	// detail is the reason of the checks whose values belong in this slot alone.
	detail    string
	placement placement
}

// A placement says which field a slot must be in.
type placement int

const (
	inTrusted placement = iota
	inUntrusted
	besideLabel
	asLabel
)

// A keyRule lists the conditions that have the checks of one reason. They all
// have the same ones, which may be none unless the reason is required.
type keyRule struct {
	reason     string
	conditions []string
	required   bool
}

// slot returns the rule of that name, or the zero rule.
func (s *suiteRules) slot(name string) slotRule {
	for _, rule := range s.slots {
		if rule.name == name {
			return rule
		}
	}
	return slotRule{}
}

// slotPlaced returns the name of the slot with that placement, or "".
func (s *suiteRules) slotPlaced(wanted placement) string {
	for _, rule := range s.slots {
		if rule.placement == wanted {
			return rule.name
		}
	}
	return ""
}

// set returns the index of the condition's set, or -1.
func (r slotRule) set(condition string) int {
	return slices.IndexFunc(r.sets, func(set []string) bool { return slices.Contains(set, condition) })
}
