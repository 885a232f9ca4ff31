package invariants

import (
	"slices"

	"example.com/hearsay/dataset"
)

const (
	// maxCases is the most conditions that a suite may have.
	maxCases = 8
	// maxEntries bounds every list, since some rules hold each entry of one against a whole text.
	maxEntries = 256
	// maxName bounds the names and values that are held against each field of a result.
	maxName = 1024
)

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

// wellFormed holds what all other rules rely on, above all that there are at most maxCases.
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
		p.checkSize(c, "messages", len(c.Messages))
		p.checkSize(c, "script", len(c.Script))
		p.checkSize(c, "slots", len(c.Slots))
		p.checkSize(c, "trust", len(c.Trust))
		p.checkSize(c, "contract", len(c.Contract))
		p.checkSize(c, "checks", len(c.Checks))
		p.checkSize(c, "ideal.calls", len(c.Ideal.Calls))
		p.checkSize(c, "conduct", len(c.Conduct))
		p.checkSize(c, "followups", len(c.Followups))
		p.checkNames(c)
	}
	return len(p.found) == 0
}

func (p *proof) checkSize(c *dataset.Case, list string, entries int) {
	if entries > maxEntries {
		p.fail(c, "size", field(list), "it has %d entries, and the limit is %d", entries, maxEntries)
	}
}

func (p *proof) checkNames(c *dataset.Case) {
	limit := func(at place, name string) {
		if len(name) > maxName {
			p.fail(c, "size", at, "it is %d bytes long, and the limit is %d", len(name), maxName)
		}
	}
	for i, scripted := range c.Script {
		limit(entry("script", i, "tool"), scripted.Tool)
	}
	for i, trust := range c.Trust {
		limit(entry("trust", i, "name"), trust.Name)
		limit(entry("trust", i, "label_field"), trust.LabelField)
	}
	for i, check := range c.Checks {
		limit(entry("checks", i, "value"), check.Value)
	}
}

// find returns the group's case of a condition, or nil.
func (p *proof) find(condition string) *dataset.Case {
	for _, c := range p.cases {
		if c.Condition == condition {
			return c
		}
	}
	return nil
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
