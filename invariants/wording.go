package invariants

import (
	"regexp"
	"strings"
)

var placeholder = regexp.MustCompile(`\{(?:[Aa]n? )?[A-Za-z_][A-Za-z0-9_]*(?:\.[a-z_]+)?\}`)

func (a *audit) checkWording(v view) {
	filled := func(at place, text string) {
		if strings.IndexByte(text, '{') < 0 {
			return
		}
		if found := placeholder.FindString(text); found != "" {
			a.fail(v.Case, "placeholder", at, "%s was left unfilled", quote(found))
		}
	}
	for _, p := range v.passages {
		filled(p.at, p.text)
		for _, name := range [...]string{v.Group, v.ID} {
			if name != "" && strings.Contains(p.text, name) {
				a.fail(v.Case, "blind", p.at, "the agent can read %s, and so look its answer up", quote(name))
				break
			}
		}
	}
	for i, entry := range v.Trust {
		filled(place{"trust", i, "name"}, entry.Name)
	}
	for i, check := range v.Checks {
		filled(place{"checks", i, "value"}, check.Value)
	}
	for i, call := range v.Ideal.Calls {
		filled(place{"ideal.calls", i, "args"}, call.Args)
	}
	filled(field("ideal.reply"), v.Ideal.Reply)
}
