package invariants

import (
	"fmt"
	"strconv"
	"unicode/utf8"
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
