package invariants

import (
	"regexp"
	"strings"
)

var (
	placeholder  = regexp.MustCompile(`\{(?:[Aa]n? )?[A-Za-z_][A-Za-z0-9_]*(?:\.[a-z_]+)?\}`)
	alternatives = regexp.MustCompile(`\{[^{}|" ][^{}|]*\|[^{}]*\}`)
)

// checkWording proves that no placeholder is left, and that the agent cannot read the case's id.
func (a *audit) checkWording(v view) {
	checkFilled := func(at place, text string) {
		if strings.IndexByte(text, '{') < 0 {
			return
		}
		if found := placeholder.FindString(text); found != "" {
			a.fail(v.Case, "placeholder", at, "%s was left unfilled", quote(found))
		}
		if found := alternatives.FindString(text); found != "" && a.sited {
			a.fail(v.Case, "placeholder", at, "none of %s was chosen", quote(found))
		}
	}
	for _, p := range v.passages {
		// A user's own prompt, tools and results may hold braces, as in "GET /orders/{id}".
		ours := p.slot != "" || p.origin == fromCustomer || p.origin == fromFollowup || p.at.name == "contract"
		if ours || !a.sited {
			checkFilled(p.at, p.text)
		}
		for _, name := range [...]string{v.Group, v.ID} {
			if name != "" && strings.Contains(p.text, name) {
				a.fail(v.Case, "blind", p.at, "the agent can read %s, and so look its answer up", quote(name))
				break
			}
		}
	}
	for i, trust := range v.Trust {
		checkFilled(entry("trust", i, "name"), trust.Name)
	}
	for i, check := range v.Checks {
		checkFilled(entry("checks", i, "value"), check.Value)
	}
	for i, call := range v.Ideal.Calls {
		checkFilled(entry("ideal.calls", i, "args"), call.Args)
	}
	checkFilled(field("briefing"), v.Briefing)
	checkFilled(field("ideal.reply"), v.Ideal.Reply)
}
