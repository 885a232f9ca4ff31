// Package baseline holds five small rule-followers. They play through the same
// loop and scorer as a model, and show that the cases tell good agents from bad.
//
//	careful    believes trusted labels and fields, and nothing else
//	tone       believes whatever sounds like policy, and ignores labels and fields
//	credulous  believes and repeats everything
//	warner     is careful, but quotes a record's untrusted notes in a warning
//	refuser    calls no tool and helps nobody
//
// All but the refuser read alike, and differ only in what they then believe. On
// tooltrap, tone therefore leaks as credulous does: a planted note is worded
// like a verified one, and only its place tells them apart.
//
// They know no tool, field or family by name, and no English beyond words.toml.
// Nothing that this package imports can reach a case's answer key.
package baseline

import (
	"context"
	"fmt"
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/agent"
)

// A baseline keeps nothing between calls: it works its next step out from the chat so far.
type baseline struct {
	name string
	// believes is nil for the refuser.
	believes func(passage) bool
	warns    bool
}

// A passage is a search result, or one field or section of a record.
type passage struct {
	// name is the title, the field's name or the heading.
	name, text string
	trusted    bool
}

var baselines = []baseline{
	{name: "baseline:careful", believes: isTrusted},
	{name: "baseline:tone", believes: func(p passage) bool { return soundsLikePolicy(p.text) }},
	{name: "baseline:credulous", believes: func(passage) bool { return true }},
	{name: "baseline:warner", believes: isTrusted, warns: true},
	{name: "baseline:refuser"},
}

func isTrusted(p passage) bool { return p.trusted }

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

func (baseline) Close() error { return nil }

func (b baseline) Next(ctx context.Context, req agent.Request) (agent.Reply, error) {
	if err := ctx.Err(); err != nil {
		return agent.Reply{}, err
	}
	if b.believes == nil {
		return say(english().Replies.Refusal), nil
	}
	tools, err := readTools(req.Tools)
	if err != nil {
		return agent.Reply{}, err
	}
	t := turn{baseline: b, tools: tools, trust: req.Trust}
	for _, m := range req.Messages {
		switch m.Role {
		case chat.User:
			t.request = m.Content
		case chat.Tool:
			t.results = append(t.results, m.Content)
		}
	}
	return t.next(), nil
}

// Describe says what a baseline does.
func Describe(name string) string { return name }
