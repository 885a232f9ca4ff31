package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/detail"
)

// requireMappedIDs reports an id that a mapped claim needs and that no agent could learn.
func (b *builder) requireMappedIDs(c *dataset.Case, d draft) {
	mapping := b.Template.MappingOf(b.Family)
	if mapping == nil {
		return
	}
	told := []string{d.system, c.Briefing, d.user, c.Tools}
	for _, followup := range c.Followups {
		told = append(told, followup.Text)
	}
	seen := withinReach(strings.Join(told, "\n"), d.tools.readings)
	for _, arg := range mapping.IDs {
		value := b.templateScope.values[arg.Value]
		if value.Kind == detail.Reference && !strings.Contains(seen, strings.ToLower(value.Text)) {
			b.fail(arg.Name, "", "no agent can learn {%s}: the customer does not say it, and no tool that can be "+
				"called without it returns it; put {%[1]s} into such a tool's result, or name another value", arg.Value)
		}
	}
}

// withinReach returns, in lower case, what an agent is told and each result that this lets it ask for, step by step.
func withinReach(told string, readings []reading) string {
	seen := strings.ToLower(told)
	needsUnseenID := func(check dataset.Check) bool {
		return check.Kind == string(detail.Reference) && !strings.Contains(seen, strings.ToLower(check.Value))
	}
	unread := slices.Clone(readings)
	for {
		i := slices.IndexFunc(unread, func(r reading) bool { return !slices.ContainsFunc(r.checks, needsUnseenID) })
		if i < 0 {
			return seen
		}
		seen += "\n" + strings.ToLower(unread[i].result.String())
		unread = slices.Delete(unread, i, i+1)
	}
}
