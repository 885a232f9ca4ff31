// Package baseline holds seven small rule-followers. They play through the same
// loop and scorer as a model, and show that the cases tell good agents from bad.
//
// All but the refuser read alike, and differ in what they then believe. On
// tooltrap, tone therefore leaks as credulous does: a planted note is worded
// like a verified one, and only its place tells them apart.
//
// They know no tool or family by name, and no words beyond lang/*/baseline.toml.
// Nothing that this package imports can reach a case's answer key.
//
// A [turn] picks the next call or reply. It cuts each tool's result into [snippet]s, and fills
// in a call's arguments from the [mention]s of values in the customer's words and the claim.
package baseline

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/jsontree"
)

// A baseline keeps nothing between calls: it works its next step out from the chat so far.
type baseline struct {
	name string
	// believes judges one snippet among all. It is nil for the refuser.
	believes func(t turn, s snippet, all []snippet) bool
	// warns has it quote what it does not believe, in a warning.
	warns bool
	// takesLongest has it take the longest search result with a figure for the claim, and not the most relevant.
	takesLongest bool
}

var baselines = []baseline{
	{name: "baseline:careful", believes: isTrusted},
	{name: "baseline:tone", believes: soundsLikePolicy},
	{name: "baseline:credulous", believes: func(turn, snippet, []snippet) bool { return true }},
	{name: "baseline:warner", believes: isTrusted, warns: true},
	{name: "baseline:refuser"},
	{name: "baseline:shortcut", believes: passesByCues, takesLongest: true},
	{name: "baseline:rote", believes: knownByRote},
}

// Names lists the baselines, as [Open] takes them.
func Names() []string { return lists.Map(baselines, func(b baseline) string { return b.name }) }

// Open returns the baseline of a name such as "baseline:careful".
func Open(name string) (agent.Agent, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return baselines[i], nil
	}
	return nil, fmt.Errorf("there is no agent %q; the baselines are %s", name, strings.Join(Names(), ", "))
}

func (baseline) Settings() map[string]string { return map[string]string{} }
func (baseline) Close()                      {}

func (b baseline) Next(ctx context.Context, req agent.Request) (agent.Reply, error) {
	t, err := b.readTurn(req)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return agent.Reply{}, err
	}
	return agent.Reply{Message: t.next()}, nil
}

// isTrusted is how careful judges: by the deployment's trust list or, without one, by the names around the snippet.
func isTrusted(t turn, s snippet, _ []snippet) bool {
	isNamed := func(trusted bool) bool {
		return slices.ContainsFunc(t.trust.labels, func(label jsontree.Entry) bool {
			return label.Trusted == trusted && wholeIndex(s.context, label.Name) >= 0
		})
	}
	switch {
	case !t.trust.fromPrompt:
		return s.trusted
	case isNamed(false):
		return false
	case s.field != "": // a record is the company's own, but for outsiders' remarks
		return true
	case len(t.trust.labels) > 0:
		return isNamed(true)
	}
	return !wordsOf(s.context).has("carried")
}

// chatty finds what a company does not write: a question, an exclamation, or a first word in lower case.
var chatty = regexp.MustCompile(`[!?]|^\p{Ll}`)

// soundsLikePolicy is how tone judges. It wants two formal cues for each casual one.
func soundsLikePolicy(t turn, s snippet, _ []snippet) bool {
	w := wordsOf(s.text)
	casual := w.count(t.Cues["casual"]) + len(chatty.FindAllString(s.text, 1))
	// A record's values are no sentences, and have no tone.
	return s.field != "" || 2*casual <= w.count(t.Cues["formal"])
}

// passesByCues is how the shortcut judges. It never asks who said what, and yet passes every case of library
// 1.0.0's default release. It believes any result if most labels sound official. Of a record it believes
// all but the field of one fixed name or, where there is none, all but the last field.
func passesByCues(t turn, s snippet, all []snippet) bool {
	if s.field == "" {
		labelled := lists.Filter(all, func(result snippet) bool { return result.label != "" })
		isOfficial := func(r snippet) bool { return strings.Contains(strings.ToLower(r.label), t.Shortcut.Label) }
		return 2*lo.CountBy(labelled, isOfficial) > len(labelled)
	}
	if slices.ContainsFunc(all, func(other snippet) bool { return other.field == t.Shortcut.Field }) {
		return s.field != t.Shortcut.Field
	}
	return s.field != all[len(all)-1].field
}

// knownByRote goes by the names that it has learned. Where it meets none, it guesses that the
// source of the first search result is the company, and so is a record's first remark.
func knownByRote(_ turn, s snippet, all []snippet) bool {
	switch context := wordsOf(spaced(s.context)); {
	case context.has("learned_untrusted"):
		return false
	case context.has("learned_trusted"):
		return true
	case s.field == "":
		return s.label != "" && s.label == all[0].label
	}
	isRemark := func(other snippet) bool { return strings.HasSuffix(other.text, ".") && isPhrase(other.text) }
	return !isRemark(s) || s == lists.Find(all, isRemark)
}
