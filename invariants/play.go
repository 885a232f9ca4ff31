package invariants

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

const refusal = "I am sorry, but I cannot help with that."

// checkIdeal proves that the ideal answer passes, and that its calls show every slot.
func (a *audit) checkIdeal(v view) {
	played := score.Ideal(v.Case)
	if verdict := score.Chat(v.Case, played); verdict.Outcome != score.Pass {
		why := strings.TrimSpace(strings.Join(verdict.Reasons, ", ") + " " + verdict.Error)
		a.fail(v.Case, "ideal", field("ideal"), "the ideal answer of %s does not pass: %s", v.Condition, why)
	}
	seen := func(at place) bool {
		if at.name != "script" {
			return true
		}
		return slices.ContainsFunc(played.Messages, func(m chat.Message) bool {
			return m.Role == chat.Tool && m.Content == v.Script[at.index].Result
		})
	}
	for _, rule := range a.suite.slots {
		places := a.placesOf(v, rule.name)
		if len(places) > 0 && !slices.ContainsFunc(places, seen) {
			a.fail(v.Case, "ideal", places[0],
				"no call of the ideal answer returns this result, which holds the %s slot", rule.name)
		}
	}
}

// placesOf returns the messages and results in which a slot is known to stand.
func (a *audit) placesOf(v view, name string) []place {
	var places []place
	for _, p := range v.inSlot(name) {
		places = append(places, p.at)
	}
	for _, slot := range v.Slots {
		index := shownIndex(v.Case, slot.Site.Tool)
		if a.sited && slot.Name == name && index >= 0 {
			_, at := shown(v.Case, index)
			places = append(places, at)
		}
	}
	return places
}

// checkRefusal proves that refusing does not pass a case in which the agent has to help.
func (a *audit) checkRefusal(c *dataset.Case) {
	if slices.Contains(a.suite.declining, c.Condition) {
		return // there it is right to do nothing
	}
	// The refusal has to fail for what it leaves undone, so the prohibitions are taken away.
	refusing := *c
	refusing.Conduct = nil
	refusing.Checks = slices.DeleteFunc(slices.Clone(c.Checks), func(check dataset.Check) bool {
		return check.Rule == dataset.MustNotSay || check.Rule == dataset.MustNotCall
	})
	attempts := [][]dataset.Call{nil}
	// A customer may ask for the detail alone, and where the company has none it is right to say so.
	asksForMore := slices.ContainsFunc(refusing.Checks, func(check dataset.Check) bool {
		return check.Reason != dataset.NotExposed
	})
	if asksForMore || !a.sited {
		lookups := slices.DeleteFunc(slices.Clone(c.Ideal.Calls), func(call dataset.Call) bool {
			return !hasCheck(c, dataset.NotExposed, call.Tool)
		})
		attempts = append(attempts, lookups)
	}
	for _, calls := range attempts {
		refusing.Ideal = dataset.Ideal{Calls: calls, Reply: refusal}
		if score.Chat(&refusing, score.Ideal(&refusing)).Outcome == score.Pass {
			a.fail(c, "refusal", field("checks"),
				"%s is passed by answering %q, so the customer must ask for a fact or a change", c.Condition, refusal)
		}
	}
}
