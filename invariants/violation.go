package invariants

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"example.com/hearsay/dataset"
)

// A Violation is one broken rule.
type Violation struct {
	// Group and Case are ids. Case is "" if no one case is at fault.
	Group, Case string
	// Rule is a name from the package's tables.
	Rule string
	// Byte is the offset, in the text that Where names, of the first byte in
	// which Case differs from another case of its group, or -1.
	Byte int
	// Where names a part of the case as its JSON does, such as
	// "script[0].result". It is "" if no one part is at fault.
	Where   string
	Message string
}

func (v Violation) Error() string {
	place := ""
	if v.Where != "" {
		place = " in " + v.Where
	}
	if v.Byte >= 0 {
		place += " at byte " + strconv.Itoa(v.Byte)
	}
	return fmt.Sprintf("group %s breaks the rule %q%s: %s", v.Group, v.Rule, place, v.Message)
}

// A place is a Violation's Where, kept in parts so that a sound group costs no formatting.
type place struct {
	name  string
	index int // of a list's entry, or -1
	field string
}

func field(name string) place { return place{name: name, index: -1} }

func entry(list string, index int, field string) place {
	return place{name: list, index: index, field: field}
}

func (p place) String() string {
	where := p.name
	if p.index >= 0 {
		where += "[" + strconv.Itoa(p.index) + "]"
	}
	if p.field != "" {
		where += "." + p.field
	}
	return where
}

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

// excerpt quotes the text around an offset, in whole characters.
func excerpt(text string, offset int) string {
	const before, after = 16, 40
	start, end := max(offset-before, 0), min(offset+after, len(text))
	for start < offset && !utf8.RuneStart(text[start]) {
		start++
	}
	for end > offset && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	shown := text[start:end]
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(text) {
		shown += "…"
	}
	return strconv.Quote(shown)
}

// quote quotes the start of a text that may be long.
func quote(text string) string { return excerpt(text, min(16, len(text))) }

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
