package source

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// A Followup is what the customer says after a reply that matches When.
type Followup struct {
	Name, When string
	// Texts are wordings, of which each group draws one.
	Texts []Text
}

// whenOf returns the pattern of the library's follow-up of that name, or "".
func (lib *Library) whenOf(name string) string {
	for _, followup := range lib.Followups {
		if followup.Name == name {
			return followup.When
		}
	}
	return ""
}

func (r *reader) followups() []Followup {
	var followups []Followup
	var names []Text
	for _, t := range r.root.Tables("followups") {
		name := strings.ToLower(r.plain(t, "name", "the follow-up's name"))
		when := cmp.Or(t.String("when"), r.library.whenOf(name))
		if when == "" {
			t.Require("when", "a regular expression for the reply that the customer answers, in lower case")
		}
		pattern, err := syntax.Parse(when, syntax.Perl)
		if err != nil {
			t.Errorf("when", "this is not a regular expression (%v); mend it", err)
		} else if needsCapital(pattern) {
			t.Errorf("when", "replies are folded, so a capital never matches; write this in lower case")
		}
		names = append(names, Text{At: t.StringValue("name")})
		followups = append(followups, Followup{
			Name:  name,
			When:  when,
			Texts: r.wordings(t, "text", "what the customer says"),
		})
	}
	refuseDuplicates(names)
	return followups
}

// needsCapital finds the W of "What", and passes over that of `\W`.
func needsCapital(pattern *syntax.Regexp) bool {
	isExactText := pattern.Op == syntax.OpLiteral && pattern.Flags&syntax.FoldCase == 0
	if isExactText && slices.ContainsFunc(pattern.Rune, unicode.IsUpper) {
		return true
	}
	return slices.ContainsFunc(pattern.Sub, needsCapital)
}
