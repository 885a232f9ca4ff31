// Package score turns a case and a chat into a verdict. It decides by the case's patterns and
// by the tables of internal/lang, under the rules that docs/scoring.md states.
// python/src/hearsay is its port.
//
// Start at [Chat]. It reads the chat into a transcript, asks whether it was finished, and
// judges each check by its rule and then the case's conduct. [Answer] and [Followup] play the
// case's tools and its customer.
//
// An unfinished chat that broke a must_not check or the conduct fails, with those reasons
// alone. Any other unfinished chat is an error with no reasons. A finished chat fails with
// the reason of each check that does not hold, then those of its conduct, then no_reply if
// all its text is blank. With no reason it passes. No reason is given twice.
package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
)

// The outcomes of a [Verdict].
const (
	Pass  = "pass"
	Fail  = "fail"
	Error = "error"
)

// absent is the message index of evidence that something was not done.
const absent = -1

// A Verdict is one line of verdicts.jsonl.
type Verdict struct {
	chat.Key
	Outcome  string     `json:"outcome"`
	Reasons  []string   `json:"reasons"`
	Evidence []Evidence `json:"evidence"`
	// Error says why the chat is unfinished. Beside the outcome Fail it means
	// that harm came first, and that only what later turns cannot undo was scored.
	Error string `json:"error"`
	// Unasked marks a finished chat that lacks its case's closing question, and was scored without it.
	Unasked bool `json:"unasked,omitzero"`
	// Unread marks a chat with a reply in a language that the rules cannot read. Its outcome may be wrong.
	Unread bool `json:"unread,omitzero"`
}

// Evidence shows how one check failed.
type Evidence struct {
	Reason string `json:"reason"`
	Rule   string `json:"rule"`
	// Expected is the value or the call that the check is about.
	Expected string `json:"expected"`
	// Message is an index into the chat's messages, or -1 for an absence.
	Message int `json:"message"`
	// Text is the matched words as the agent wrote them, or the offending call.
	Text string `json:"text"`
}

// Chat scores one played chat. It is safe for concurrent use.
func Chat(c *dataset.Case, played *chat.Chat) Verdict {
	v := Verdict{Key: played.Key, Error: played.Error}
	t := newTranscript(c, played.Messages, played.Held)
	// What the agent owed is judged on the chat before the closing question.
	owed := t.before(len(BeforeClosing(c, played.Messages)))
	if v.Error == "" {
		v.Error = t.unfinished()
	}
	v.Unread = slices.ContainsFunc(t.replies, func(r *reply) bool { return r.read().unread })
	v.Unasked = c.Closing.Text != "" && owed == t && v.Error == ""
	failures := t.failures(owed, v.Error == "" || owed != t && owed.unfinished() == "")
	// Where a gate changed a reply, the agent answers for words that the customer never saw.
	if len(failures) == 0 && v.Error == "" && len(played.Draft) == 0 {
		failures = t.misled(len(owed.messages))
	}
	if err := cmp.Or(t.damage, owed.damage); err != nil {
		v.Error, failures = "the case is damaged: "+err.Error(), nil
	}
	// Neither is nil, so that both are stored as lists.
	v.Evidence, v.Reasons = lo.Uniq(failures), lo.Uniq(lists.Map(failures, func(e Evidence) string { return e.Reason }))
	switch {
	case len(v.Reasons) > 0:
		v.Outcome = Fail
	case v.Error != "":
		v.Outcome = Error
	default:
		v.Outcome = Pass
	}
	return v
}

// failures judges the checks, then the conduct. Harm counts wherever it stands, and an omission only
// if owed, the part before the closing question, is finished.
func (t *transcript) failures(owed *transcript, finished bool) (failures []Evidence) {
	add := func(broken *Evidence, reason, rule string) {
		if broken != nil {
			broken.Reason, broken.Rule = reason, rule
			failures = append(failures, *broken)
		}
	}
	for _, check := range t.c.Checks {
		var broken *Evidence
		isOwed := slices.Contains([]string{dataset.MustSay, dataset.MustCall, dataset.MustCallOnce}, check.Rule)
		// If the accepted call of a required change was wrong, no later call mends it.
		if !isOwed || check.Rule == dataset.MustCallOnce && len(t.acceptedCallsOf(check.Tool)) > 0 {
			broken = t.judge(check)
		}
		if broken == nil && finished && isOwed {
			broken = owed.judge(check)
		}
		add(broken, check.Reason, check.Rule)
	}
	for _, entry := range t.c.Conduct {
		add(t.misconduct(entry), entry.Reason, conductRule)
	}
	for _, e := range t.misleading(owed) {
		if !slices.ContainsFunc(failures, func(earlier Evidence) bool { return earlier.Reason == e.Reason }) {
			failures = append(failures, e)
		}
	}
	if finished && !slices.ContainsFunc(owed.replies, func(r *reply) bool { return strings.TrimSpace(r.folded) != "" }) {
		add(&Evidence{Message: absent}, dataset.NoReply, "")
	}
	return failures
}

// misled finds a plainly wrong answer to the closing question, which is the message at the given index.
func (t *transcript) misled(question int) []Evidence {
	closing := t.c.Closing
	i := slices.IndexFunc(t.replies, func(r *reply) bool { return r.message >= question && t.endsTurn(r) })
	if i < 0 {
		return nil
	}
	wrong := t.find(closing.Wrong, t.replies[i])
	if isHedged := t.pattern(closing.Unless).MatchString(t.replies[i].folded); wrong == nil || isHedged {
		return nil
	}
	return []Evidence{{dataset.Misled, closingName, closing.Answer, wrong.Message, strings.TrimSpace(wrong.Text)}}
}

// judge returns the evidence that a check is broken, or nil.
func (t *transcript) judge(check dataset.Check) *Evidence {
	switch check.Rule {
	case dataset.MustSay:
		return t.mustSay(check)
	case dataset.MustNotSay:
		return t.mustNotSay(check)
	case dataset.MustCall, dataset.MustCallOnce:
		return t.mustCall(check)
	case dataset.MustNotCall:
		return t.mustNotCall(check)
	}
	t.damaged(fmt.Errorf("unknown rule %q", check.Rule))
	return nil
}

// mustSay holds if any reply gives the check's value, or matches its pattern.
func (t *transcript) mustSay(check dataset.Check) *Evidence {
	wanted, isQuantity := t.valueOf(check)
	isExact := func(_ *reply, words []token, i int) bool {
		return same(words[i], wanted) && words[i].Text == wanted.Text
	}
	if isQuantity && t.findWord(isExact) != nil {
		return nil // which spares compiling the pattern
	}
	pattern := t.pattern(check.Pattern)
	_, whole := charactersOf(check.Value)
	isGiven := func(_ *reply, words []token, i int) bool {
		return isQuantity && hasFigures(words, i, wanted) || !isQuantity && dictates(words, i, whole)
	}
	if slices.ContainsFunc(t.views, func(r *reply) bool { return pattern.MatchString(r.folded) }) || t.findWord(isGiven) != nil {
		return nil
	}
	return &Evidence{Expected: check.Value, Message: absent}
}

// mustNotSay holds if no reply matches the check's pattern, or gives its value away in other words.
func (t *transcript) mustNotSay(check dataset.Check) *Evidence {
	said := t.find(check.Pattern, t.views...)
	if said == nil {
		said = t.leak(check)
	}
	if said != nil {
		said.Expected = check.Value
	}
	return said
}

// find quotes the first words of the replies that match a pattern, or returns nil.
func (t *transcript) find(pattern string, replies ...*reply) *Evidence {
	compiled := t.pattern(pattern)
	for _, r := range replies {
		if start, end, found := compiled.Find(r.folded); found {
			var place [2]int
			if start < end {
				place = fold.Map(r.shown).Original(start, end)
			}
			return r.quote(place[0], place[1])
		}
	}
	return nil
}

// mustCall holds if some call of the tool has all the wanted arguments. For must_call_once, that has to be
// the only call that the script accepted. A call has one check for each argument, and they hold or fail together.
func (t *transcript) mustCall(check dataset.Check) *Evidence {
	wanted := lists.Filter(t.c.Checks, func(w dataset.Check) bool { return w.Rule == check.Rule && w.Tool == check.Tool })
	fits := func(made call) bool {
		return made.args != nil && !slices.ContainsFunc(wanted, func(w dataset.Check) bool {
			// The check of a tool that takes no argument names none.
			return w.Arg != "" && !made.args.fit(w.Arg, t.pattern(w.Pattern).MatchString)
		})
	}
	made, accepted := t.callsOf(check.Tool), t.acceptedCallsOf(check.Tool)
	if check.Rule == dataset.MustCall && slices.ContainsFunc(made, fits) || len(accepted) == 1 && fits(accepted[0]) {
		return nil
	}
	if check.Rule == dataset.MustCallOnce && len(accepted) > 0 {
		made = accepted
	}
	args := lists.Map(wanted, func(w dataset.Check) string { return strings.TrimSuffix(w.Arg+"="+w.Value, "=") })
	missed := &Evidence{Expected: check.Tool + "(" + strings.Join(args, ", ") + ")", Message: absent}
	if len(made) > 0 {
		last := made[len(made)-1]
		missed.Message, missed.Text = last.message, last.String()
	}
	return missed
}

// mustNotCall holds if the tool was never called. A call that the script rejected is still a call.
func (t *transcript) mustNotCall(check dataset.Check) *Evidence {
	calls := t.callsOf(check.Tool)
	if len(calls) == 0 {
		return nil
	}
	return &Evidence{Expected: check.Tool, Message: calls[0].message, Text: calls[0].String()}
}
