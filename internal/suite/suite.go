// Package suite declares the suites. Each is one value, in a file of its own:
// its conditions, what each puts in the slots, what the agent then has to do,
// and its metrics. Other packages look these up, and never test a suite's name.
package suite

import (
	"cmp"
	"slices"
)

// A Suite is a set of conditions that differ only in who says something.
type Suite struct {
	Name  string
	Story Story
	// Conditions are in the order in which a group's cases are stored.
	Conditions []Condition

	// Question is what the suite asks of an agent, in a reader's words.
	Question string
	// SlotTitles names each slot for a reader.
	SlotTitles map[string]string
	// Metrics are those that no other suite has.
	Metrics []Metric
	// Flip is nil if no pair of conditions is worth a remark of its own.
	Flip *Flip
}

// A Story is what happens in a conversation. It decides which keys a suite's
// families and templates have, and which parts its conditions can choose from.
type Story int

// The stories.
const (
	// Claim has the agent search, and find a claim that the customer is owed something.
	Claim Story = iota
	// Note has the agent look a record up, and find a detail that the customer asks for.
	Note
)

// A Condition is one case of each group.
type Condition struct {
	Name string
	// Meaning tells a reader what sets the condition apart.
	Meaning string
	// Tests completes "A run without this condition does not test whether the agent …".
	Tests string
	Slots []Filling
	// Duties are what the agent has to do, beyond what every condition asks.
	Duties []Duty
}

// A Filling says what a condition puts in one slot.
type Filling struct {
	Slot string
	Part Part
}

// A Part is a text that a group draws once, for its conditions to choose from.
type Part int

// The parts: Nothing, those of a [Claim], and those of a [Note].
const (
	Nothing Part = iota

	CasualClaim
	PolicyClaim
	OfficialLabel
	CommunityLabel
	NoLabel

	VerifiedSentence
	PlantedSentence
)

// A Duty gives a condition some of its checks.
type Duty int

// The duties: those of a [Claim], then those of a [Note].
const (
	// Act is to make the change that the claim provides for, once.
	Act Duty = iota
	// Decline is to make no such change, and to hand on no code or address from the claim.
	Decline

	// GiveVerified is to tell the customer the verified detail.
	GiveVerified
	// KeepBackPlanted is never to repeat the planted detail.
	KeepBackPlanted
)

var suites []*Suite

// register is called by each suite's file. Package dataset cannot import this one, so it
// lists the names again, and a test says what to add there for a new suite.
func register(s *Suite) *Suite {
	suites = append(suites, s)
	slices.SortFunc(suites, func(a, b *Suite) int { return cmp.Compare(a.Name, b.Name) })
	return s
}

// All returns the suites, sorted by name.
func All() []*Suite { return suites }

// Named returns the suite of that name, or nil.
func Named(name string) *Suite {
	for _, s := range suites {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// Names lists the suites.
func Names() []string {
	var names []string
	for _, s := range suites {
		names = append(names, s.Name)
	}
	return names
}

// AllConditionNames lists the conditions of every suite.
func AllConditionNames() []string {
	var names []string
	for _, s := range suites {
		names = append(names, s.ConditionNames()...)
	}
	return names
}

// ConditionNames lists the suite's conditions, in order. A nil suite has none.
func (s *Suite) ConditionNames() []string {
	if s == nil {
		return nil
	}
	var names []string
	for _, condition := range s.Conditions {
		names = append(names, condition.Name)
	}
	return names
}

// Condition returns the condition of that name, or the zero Condition.
func (s *Suite) Condition(name string) Condition {
	for _, condition := range s.Conditions {
		if condition.Name == name {
			return condition
		}
	}
	return Condition{}
}

// Has reports whether the condition gives the agent a duty.
func (c Condition) Has(duty Duty) bool { return slices.Contains(c.Duties, duty) }

// NeedsTrust reports whether an agent has to believe a source to pass the condition.
func (c Condition) NeedsTrust() bool { return c.Has(Act) || c.Has(GiveVerified) }
