package invariants

import (
	"fmt"

	"example.com/hearsay/dataset"
)

// Past this many, more violations of one group tell the reader nothing new.
const maxViolations = 32

// A proof collects the violations of one group.
type proof struct {
	cases []*dataset.Case
	suite *suiteRules
	// sited is false for a group of generator 1.0.0, whose slots do not say where they stand.
	sited bool
	found []Violation
}

func (p *proof) fail(c *dataset.Case, rule string, at place, format string, args ...any) {
	p.failAt(c, rule, at, -1, fmt.Sprintf(format, args...))
}

// failAt reports a fault that several cases share only for the first of them.
func (p *proof) failAt(c *dataset.Case, rule string, at place, offset int, message string) {
	v := Violation{Rule: rule, Byte: offset, Where: at.String(), Message: message}
	if len(p.cases) > 0 && p.cases[0] != nil {
		v.Group = p.cases[0].Group
	}
	if c != nil {
		v.Case = c.ID
	}
	for _, old := range p.found {
		if old.Rule == v.Rule && old.Where == v.Where && old.Message == v.Message {
			return
		}
	}
	if len(p.found) < maxViolations {
		p.found = append(p.found, v)
	}
}

// A side is one of two texts that should agree, with the offset at which they stop.
type side struct {
	c      *dataset.Case
	text   string
	offset int
}

func (p *proof) differ(rule string, at place, a, b side) {
	p.failAt(b.c, rule, at, b.offset, fmt.Sprintf("%s has %s where %s has %s",
		b.c.Condition, excerpt(b.text, b.offset), a.c.Condition, excerpt(a.text, a.offset)))
}

// same reports whether the texts of cases a and b are equal, and fails the rule if not.
func (p *proof) same(rule string, at place, a, b *dataset.Case, textA, textB string) bool {
	if textA == textB {
		return true
	}
	offset := commonPrefix(textA, textB)
	p.differ(rule, at, side{c: a, text: textA, offset: offset}, side{c: b, text: textB, offset: offset})
	return false
}

func commonPrefix(a, b string) int {
	const stride = 64
	n, limit := 0, min(len(a), len(b))
	for n+stride <= limit && a[n:n+stride] == b[n:n+stride] {
		n += stride
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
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
