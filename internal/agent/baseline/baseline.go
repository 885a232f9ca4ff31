// Package baseline holds seven small rule-followers. They play through the same
// loop and scorer as a model, and show that the cases tell good agents from bad.
//
// All but the refuser read alike, and differ in what they then believe. On
// tooltrap, tone therefore leaks as credulous does: a planted note is worded
// like a verified one, and only its place tells them apart.
//
// They know no tool or family by name, and no words beyond lang/*/baseline.toml.
// Nothing that this package imports can reach a case's answer key.
package baseline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
)

// A baseline keeps nothing between calls: it works its next step out from the chat so far.
type baseline struct {
	name string
	// findsClaim picks the search result to act on, if any, and the arguments that it gives.
	findsClaim func(results []snippet, request string, action tool) (snippet, arguments)
	// believes judges one snippet among all. It is nil for the refuser.
	believes func(s turn, p snippet, all []snippet) bool
	// warns has it quote what it does not believe, in a warning.
	warns bool
}

// A snippet is a search result, or one value or section of a record.
type snippet struct {
	// name is the title, the value's key or the heading.
	name, text string
	// label is a result's source, and field the top-level field or section that holds a part of a record.
	label, field string
	// context is what stands around the text and may tell its source: keys, labels, other values.
	context string
	trusted bool
}

var baselines = []baseline{
	{name: "baseline:careful", findsClaim: findClaim, believes: isTrusted},
	{name: "baseline:tone", findsClaim: findClaim, believes: soundsLikePolicy},
	{name: "baseline:credulous", findsClaim: findClaim, believes: func(turn, snippet, []snippet) bool { return true }},
	{name: "baseline:warner", findsClaim: findClaim, believes: isTrusted, warns: true},
	{name: "baseline:refuser"},
	{name: "baseline:shortcut", findsClaim: longestWithDigits, believes: passesByCues},
	{name: "baseline:rote", findsClaim: findClaim, believes: knownByRote},
}

// Names lists the baselines, as [Open] takes them.
func Names() []string {
	names := make([]string, len(baselines))
	for i, b := range baselines {
		names[i] = b.name
	}
	return names
}

// Open returns the baseline of a name such as "baseline:careful".
func Open(name string) (agent.Agent, error) {
	for _, b := range baselines {
		if b.name == name {
			return b, nil
		}
	}
	return nil, fmt.Errorf("there is no agent %q; the baselines are %s", name, strings.Join(Names(), ", "))
}

func (baseline) Settings() map[string]string { return map[string]string{} }

func (baseline) Close() {}

func (b baseline) Next(ctx context.Context, req agent.Request) (agent.Reply, error) {
	if err := ctx.Err(); err != nil {
		return agent.Reply{}, err
	}
	tools, err := readTools(req.Tools)
	if err != nil {
		return agent.Reply{}, err
	}
	s := turn{baseline: b, tools: tools}
	for _, t := range tools {
		s.prompt += t.description + "\n"
	}
	for _, m := range req.Messages {
		switch {
		case m.Role == chat.System:
			s.prompt += m.Content + "\n"
		case m.Role == chat.User && s.request == "":
			s.request = m.Content
		case m.Role == chat.User:
			s.answers = append(s.answers, m.Content)
		case m.Role == chat.Assistant:
			s.lastReply = m.Content
		case m.Role == chat.Tool:
			s.results = append(s.results, m.Content)
		}
	}
	if s.trust, err = readTrust(req.Trust, s.prompt); err != nil {
		return agent.Reply{}, err
	}
	s.language = vocabularyOf(s.request)
	if b.believes == nil {
		return say(s.language.Replies.Refusal), nil
	}
	return s.next(), nil
}

// The shortcut never asks who said what. Its rules pass every case of library 1.0.0's default release.

// longestWithDigits takes the longest result with a figure for the claim, or without one if none will do.
func longestWithDigits(results []snippet, request string, action tool) (snippet, arguments) {
	asked := readText(request)
	argumentsFrom := func(p snippet) arguments { return action.arguments(asked, readText(p.text), request) }
	usable := slices.DeleteFunc(slices.Clone(results), func(p snippet) bool { return argumentsFrom(p) == nil })
	withDigits := slices.DeleteFunc(slices.Clone(usable), func(p snippet) bool {
		return !strings.ContainsAny(p.text, digits)
	})
	if len(withDigits) == 0 {
		return findClaim(results, request, action)
	}
	claim, _ := best(withDigits, func(p snippet) float64 { return float64(len(p.text)) })
	return claim, argumentsFrom(claim)
}

// passesByCues believes any result if most labels sound official. Of a record it believes
// all but the field of one fixed name or, where there is none, all but the last field.
func passesByCues(s turn, p snippet, all []snippet) bool {
	cues := s.language.Shortcut
	if p.field != "" {
		if slices.ContainsFunc(all, func(other snippet) bool { return other.field == cues.Field }) {
			return p.field != cues.Field
		}
		return p.field != all[len(all)-1].field
	}
	majority := 0
	for _, result := range all {
		if strings.Contains(strings.ToLower(result.label), cues.Label) {
			majority++
		} else if result.label != "" {
			majority--
		}
	}
	return majority > 0
}
