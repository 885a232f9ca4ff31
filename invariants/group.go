package invariants

import (
	"slices"

	"example.com/hearsay/dataset"
)

// maxCases is the most conditions that a suite may have.
const maxCases = 8

// CheckGroup proves that the cases of one group differ only as their conditions
// say. Conditions lists those that the release selected, of either suite; an
// empty list selects all. It returns nil if every rule holds.
func CheckGroup(cases []*dataset.Case, conditions []string) []Violation {
	p := proof{cases: cases}
	if !p.wellFormed() {
		return p.found
	}
	p.checkSelection(conditions)
	p.checkIDs()
	slotsSound := p.checkSlots()
	aligned := p.checkFixedParts()
	if !slotsSound || !aligned {
		return p.found
	}
	if p.sited {
		p.checkFrameAtSites()
	} else {
		p.searchForFrame()
	}
	return p.found
}

// wellFormed checks what the other rules rely on. Since no condition may occur twice,
// a group that passes has at most maxCases cases.
func (p *proof) wellFormed() bool {
	if len(p.cases) == 0 || slices.Contains(p.cases, nil) {
		p.fail(nil, "conditions", field(""), "a case is missing")
		return false
	}
	suite := p.cases[0].Suite
	p.suite = suites[suite]
	p.sited = hasSites(p.cases)
	if p.suite == nil {
		p.fail(p.cases[0], "conditions", field("suite"), "there is no suite %s", quote(suite))
		return false
	}
	for i, c := range p.cases {
		if !slices.Contains(p.suite.conditions, c.Condition) {
			p.fail(c, "conditions", field("condition"), "%s has no condition %s", suite, quote(c.Condition))
			return false
		}
		if slices.ContainsFunc(p.cases[:i], func(old *dataset.Case) bool { return old.Condition == c.Condition }) {
			p.fail(c, "conditions", field("condition"), "%s occurs twice", c.Condition)
			return false
		}
		if len(c.Checks) == 0 {
			p.fail(c, "checks", field("checks"), "%s has no checks, so any answer would pass", c.Condition)
		}
		p.checkLists(c)
		p.checkNames(c)
	}
	return len(p.found) == 0
}

func (p *proof) checkSelection(selected []string) {
	for _, condition := range p.suite.conditions {
		wanted := len(selected) == 0 || slices.Contains(selected, condition)
		c := p.find(condition)
		switch {
		case wanted && c == nil:
			p.fail(nil, "conditions", field(""), "it has no %s case", condition)
		case !wanted && c != nil:
			p.fail(c, "conditions", field("condition"), "%s was not selected", condition)
		}
	}
}

func (p *proof) checkIDs() {
	for i, c := range p.cases {
		if c.ID == "" {
			p.fail(c, "ids", field("id"), "%s has no id", c.Condition)
			continue
		}
		for _, old := range p.cases[:i] {
			if old.ID == c.ID {
				p.fail(c, "ids", field("id"), "%s and %s have the same id", old.Condition, c.Condition)
			}
		}
	}
}
