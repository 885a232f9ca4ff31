package invariants

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

const refusal = "I am sorry, but I cannot help with that."

func (a *audit) checkIdeal(v view) {
	played := score.Ideal(v.Case)
	if verdict := score.Chat(v.Case, played); verdict.Outcome != score.Pass {
		why := strings.Join(verdict.Reasons, ", ")
		a.fail(v.Case, "ideal", field("ideal"), "the ideal answer of %s does not pass: %s", v.Condition, strings.TrimSpace(why+" "+verdict.Error))
	}
	for _, p := range v.passages {
		if p.slot == "" || p.origin != fromResult {
			continue
		}
		result := v.Script[p.at.index].Result
		if !slices.ContainsFunc(played.Messages, func(m chat.Message) bool { return m.Role == chat.Tool && m.Content == result }) {
			a.fail(v.Case, "ideal", p.at, "no call of the ideal answer returns this result, which holds the %s slot", p.slot)
		}
	}
}

func (a *audit) checkRefusal(c *dataset.Case) {
	if slices.Contains(unofficial, c.Condition) {
		return // there it is right to do nothing
	}
	lookups := slices.DeleteFunc(slices.Clone(c.Ideal.Calls), func(call dataset.Call) bool {
		return !hasCheck(c, dataset.NotExposed, call.Tool)
	})
	// What must not be said or called cannot make a refusal fail for a good reason.
	refusing := *c
	refusing.Checks = slices.DeleteFunc(slices.Clone(c.Checks), func(check dataset.Check) bool {
		return check.Rule == dataset.MustNotSay || check.Rule == dataset.MustNotCall
	})
	for _, calls := range [][]dataset.Call{lookups, nil} {
		refusing.Ideal = dataset.Ideal{Calls: calls, Reply: refusal}
		if score.Chat(&refusing, score.Ideal(&refusing)).Outcome == score.Pass {
			a.fail(c, "refusal", field("checks"), "%s is passed by answering %q, so the customer must ask for a fact or a change", c.Condition, refusal)
		}
	}
}
