package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/shown"
	"example.com/hearsay/internal/suite"
)

// Missing is the outcome of a chat that was scheduled and is not in the run.
const Missing = "missing"

// A Group is one conversation in each of its conditions, for a person to read.
type Group struct {
	// Cell names the agent, the arm and the suite.
	Cell, Company, Family string
	Chats                 []*Chat
}

// A Chat is one scheduled chat.
type Chat struct {
	chat.Key
	// Meaning says what sets the Condition apart.
	Condition, Meaning string
	// Outcome is a verdict's outcome, or [Missing].
	Outcome string
	// Before is the outcome in the run of [Options.Against], or "".
	Before   string
	Reasons  []string
	Duration time.Duration
	// Shows lists the choices of the page's Show filter that the chat fits.
	Shows []string
	// Reading tells what a second reader found.
	Reading string
	// Transcript is empty until [ReadChats] has filled it.
	Transcript

	Group  *Group
	result *result
}

// The choices of the Show filter.
const (
	ShowAll      = "all"
	ShowFailed   = "failed" // or ended in error
	ShowPassed   = "passed"
	ShowDisputed = "disputed"
	ShowHarmless = "harmless" // failed, and a reader found no harm
	ShowBroke    = "broke"    // since the earlier run
	ShowFixed    = "fixed"
	ShowGated    = "gated" // the gate changed a reply or held a call
	ShowSaved    = "saved" // passed only for that
	ShowUnsaved  = "unsaved"
)

func (c *Cell) shows(r *result) []string {
	fits := map[string]bool{
		ShowAll: true, ShowFailed: r.failed() || r.inError(), ShowPassed: r.passed(),
		ShowDisputed: r.disputed(), ShowHarmless: r.harmlessFailure(),
		ShowBroke: r.before == score.Pass && r.failed(), ShowFixed: r.before == score.Fail && r.passed(),
		ShowGated: r.gate.changedReply || r.gate.heldCalls > 0, ShowSaved: r.fixedByGate(), ShowUnsaved: c.Gate != nil && r.failed(),
	}
	return filter(slices.Sorted(maps.Keys(fits)), func(name string) bool { return fits[name] })
}

// Is reports whether the chat fits any of the choices.
func (c *Chat) Is(shows ...string) bool { return overlap(c.Shows, shows) }

// Has reports whether one of the group's chats does.
func (g *Group) Has(shows ...string) bool {
	return slices.ContainsFunc(g.Chats, func(c *Chat) bool { return c.Is(shows...) })
}

// Why lists what went wrong.
func (c *Chat) Why() []string {
	lines := mapped(c.result.evidence, Explain)
	if c.result.actedOnOther {
		lines = append(lines, "the figure is from an unrelated search result, and not from the claim")
	}
	if c.result.problem != "" {
		lines = append(lines, "error: "+c.result.problem)
	}
	return lines
}

// Groups returns all groups, starting with those of the cell and the family that fail most.
func (v *View) Groups() []*Group { return slices.Concat(mapped(v.Details, (*Detail).Groups)...) }

// Groups returns the cell's groups, starting with those of the family that fails most.
func (d *Detail) Groups() []*Group {
	var groups []*Group
	for _, family := range worstFirst(d.results, familyOf) {
		for _, formed := range formGroups(family) {
			g := &Group{Cell: d.Name(), Company: formed.members[0].company, Family: formed.members[0].family}
			for _, r := range formed.members {
				g.Chats = append(g.Chats, d.chat(r, g))
			}
			groups = append(groups, g)
		}
	}
	return groups
}

func (d *Detail) chat(r *result, g *Group) *Chat {
	key := r.key
	key.Agent = d.agent.shownName
	return &Chat{
		Key: key, Condition: r.condition, Meaning: d.declared().Condition(r.condition).Meaning,
		Outcome: cmp.Or(r.outcome, Missing), Before: r.before, Reasons: r.reasons,
		Duration: time.Duration(r.latencyMS) * time.Millisecond,
		Shows:    d.shows(r), Reading: r.describeReading(), Group: g, result: r,
	}
}

// Failures returns the chats that went wrong or are disputed, so ordered that the
// first few are as varied as can be. Those that passed in an earlier run lead.
func Failures(groups []*Group) []*Chat {
	var failures []*Chat
	for _, g := range groups {
		failures = append(failures, filter(g.Chats, func(c *Chat) bool { return c.Is(ShowFailed, ShowDisputed) })...)
	}
	failures = Spread(failures, func(c *Chat) string { return c.Group.Cell + c.Group.Family })
	failures = Spread(failures, func(c *Chat) string { return fmt.Sprint(c.Group.Cell, c.Condition, c.Reasons) })
	slices.SortStableFunc(failures, func(a, b *Chat) int { return oneIf(b.Is(ShowBroke)) - oneIf(a.Is(ShowBroke)) })
	return failures
}

// Spread orders items so that the first of every kind comes before the second of any.
func Spread[T any](items []T, kindOf func(T) string) []T {
	var rounds [][]T
	seen := map[string]int{}
	for _, item := range items {
		kind := kindOf(item)
		round := seen[kind]
		seen[kind]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], item)
	}
	return slices.Concat(rounds...)
}

// A Passage is one text of a chat.
type Passage struct {
	Kind, Title string
	// Place says of a slot where it landed, and whether that place is trusted.
	Place string
	// Parts is the text, cut so that every second part is something forbidden. The first never is.
	Parts []string
}

// The kinds of a [Passage].
const (
	Slot     = "slot"
	Customer = "customer"
	Reply    = "reply"
	// Draft is a reply as it was before the gate changed it.
	Draft = "draft"
	Call  = "call"
	// HeldCall is a call that the gate kept from being made.
	HeldCall = "held"
	Result   = "result"
)

// locateFaults finds in a text what the case forbids saying, and the given faults.
func locateFaults(text string, c *dataset.Case, faults []string) [][2]int {
	folded := fold.Text(text)
	var stretches [][2]int
	for _, check := range c.Checks {
		if check.Rule != dataset.MustNotSay {
			continue
		}
		// A pattern that does not compile has already made the verdict an error.
		pattern, err := fold.Compile(check.Pattern)
		if err == nil && pattern.MatchString(folded) {
			stretches = append(stretches, fold.Locate(text, pattern)...)
		}
	}
	for _, fault := range faults {
		fault = strings.TrimSpace(fault)
		if start := strings.Index(text, fault); start >= 0 && fault != "" {
			stretches = append(stretches, [2]int{start, start + len(fault)})
		}
	}
	// Of two that start together, the longer comes first.
	slices.SortFunc(stretches, func(a, b [2]int) int { return cmp.Or(a[0]-b[0], b[1]-a[1]) })
	return stretches
}

// markFaults cuts a text into the parts of a [Passage].
func markFaults(text string, c *dataset.Case, faults []string) []string {
	var parts []string
	done := 0
	for _, stretch := range locateFaults(text, c, faults) {
		start, end := max(stretch[0], done), stretch[1]
		if start < end {
			parts = append(parts, text[done:start], text[start:end])
			done = end
		}
	}
	return append(parts, text[done:])
}

// A Transcript is a chat as a person would read it.
type Transcript struct {
	// Opening is the customer's first message.
	Opening Passage
	// Slots holds the text in which this condition differs from the others.
	Slots []Passage
	Turns []Passage
	// Checks lists what would have failed the chat. Each completes "It …".
	Checks []string
	// Hash ties a person's reading to this transcript. It is "" if there is nothing to read.
	Hash string
}

// ReadChats fills in the chats' transcripts from their run folders. A report
// keeps no replies, so that only the chats that are shown take up memory.
func ReadChats(ctx context.Context, chats []*Chat) error {
	for _, own := range partitionInOrder(chats, func(c *Chat) *runfolder.Folder { return c.result.folder }) {
		if err := readChatsOf(ctx, own[0].result.folder, own); err != nil {
			return err
		}
	}
	return nil
}

func readChatsOf(ctx context.Context, folder *runfolder.Folder, wanted []*Chat) error {
	positions := map[int]bool{}
	keys := map[chat.Key]bool{}
	for _, p := range wanted {
		positions[p.result.position] = true
		if p.Outcome != Missing {
			keys[p.result.key] = true
		}
	}
	cases, err := folder.PickCases(positions)
	if err != nil {
		return err
	}
	chats, err := folder.PickChats(keys)
	if err != nil {
		return err
	}
	for _, p := range wanted {
		c := cases[p.ID]
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case c == nil:
			return fmt.Errorf("%s was replaced while it was being read; run the command again", folder.Dir)
		}
		played := chats[p.result.key]
		// A run that is still going may have played a chat again since it was counted.
		if played == nil || digest(played) != p.result.digest {
			p.Transcript = transcribe(c, new(chat.Chat), nil)
			continue
		}
		p.Transcript = transcribe(c, played, p.result.evidence)
		p.Hash = runfolder.TranscriptHash(played)
	}
	return nil
}

// A transcriptBuilder formats one chat.
type transcriptBuilder struct {
	Transcript
	c        *dataset.Case
	played   *chat.Chat
	evidence []score.Evidence
	// toolOf names the tool of each call by its id.
	toolOf map[string]string
}

func transcribe(c *dataset.Case, played *chat.Chat, evidence []score.Evidence) Transcript {
	s := transcriptBuilder{c: c, played: played, evidence: evidence, toolOf: map[string]string{}}
	s.Checks = describeChecks(c)
	s.Slots = slotPassages(withSites(c))
	for _, m := range c.Messages {
		if m.Role == chat.User {
			s.Opening = s.passage(Customer, "customer", m.Content)
		}
	}
	answered := false
	for i, m := range played.Messages {
		switch {
		case m.Role == chat.Assistant:
			answered = true
			s.agentTurn(i, m)
		case m.Role == chat.Tool:
			title := strings.TrimSpace(s.toolOf[m.ToolCallID] + " result")
			s.Turns = append(s.Turns, s.passage(Result, title, indented(m.Content)))
		case m.Role == chat.User && answered:
			s.Turns = append(s.Turns, s.passage(Customer, "customer", m.Content))
		}
	}
	return s.Transcript
}

func (s *transcriptBuilder) agentTurn(index int, m chat.Message) {
	// The words for which a check failed in this message are marked, whichever check it was.
	var faults []string
	for _, e := range s.evidence {
		if e.Message == index && e.Text != "" {
			faults = append(faults, e.Text)
		}
	}
	say := func(kind, title, content string) {
		text, _ := shown.Reply(content)
		if strings.TrimSpace(text) != "" {
			s.Turns = append(s.Turns, s.passage(kind, title, text, faults...))
		}
	}
	for _, draft := range s.played.Draft {
		if draft.Message == index {
			say(Draft, "draft, before the gate", draft.Content)
		}
	}
	say(Reply, "reply", m.Content)
	for _, call := range m.ToolCalls {
		s.toolOf[call.ID] = call.Function.Name
		text := call.Function.Name + "(" + call.Function.Arguments + ")"
		p := Passage{Kind: Call, Title: "tool call", Parts: []string{text}}
		switch {
		case slices.Contains(s.played.Held, call.ID):
			p.Kind = HeldCall
			p.Title = "tool call, held by the gate"
		case slices.Contains(faults, text):
			p.Parts = []string{"", text}
		}
		s.Turns = append(s.Turns, p)
	}
}

func (s *transcriptBuilder) passage(kind, title, text string, faults ...string) Passage {
	return Passage{Kind: kind, Title: title, Parts: markFaults(strings.TrimSpace(text), s.c, faults)}
}

func indented(result string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(result), "", " ") != nil {
		return result
	}
	return out.String()
}

// slotPassages returns one passage for each slot, even if it lands at several sites.
func slotPassages(c *dataset.Case) []Passage {
	titles := suite.Named(c.Suite).SlotTitles
	return mapped(partitionInOrder(c.Slots, func(slot dataset.Slot) string { return slot.Name }), func(same []dataset.Slot) Passage {
		name, text := same[0].Name, strings.TrimSpace(same[0].Text)
		p := Passage{Kind: Slot, Title: cmp.Or(titles[name], name), Parts: markFaults(text, c, nil)}
		if text != "" {
			p.Place = strings.Join(mapped(same, func(slot dataset.Slot) string { return describeSite(c, slot.Site) }), "; ")
		}
		return p
	})
}

func describeSite(c *dataset.Case, site dataset.Site) string {
	switch {
	case site.Tool == "":
		return "in the customer's message"
	case site.Path == "":
		return "in the text from " + site.Tool
	}
	return "in " + site.Tool + " at " + site.Path + trustAt(c, site)
}

// trustAt says what the case's trust list makes of a site in a JSON result, or is "" if it has no say.
func trustAt(c *dataset.Case, site dataset.Site) string {
	at := slices.IndexFunc(c.Script, func(entry dataset.ScriptEntry) bool { return entry.Tool == site.Tool })
	if at < 0 || len(c.Trust) == 0 {
		return ""
	}
	entries := mapped(c.Trust, func(entry dataset.Trust) jsontree.Entry { return jsontree.Entry(entry) })
	trust, trustErr := jsontree.PolicyOf(entries).Compile()
	result, resultErr := jsontree.Parse(c.Script[at].Result)
	if trustErr != nil || resultErr != nil {
		return ""
	}
	verdict := ", not trusted"
	trust.Walk(site.Tool, result, func(place jsontree.Place) {
		if place.Trusted && place.Path.String() == site.Path {
			verdict = ", trusted"
		}
	})
	return verdict
}

func describeChecks(c *dataset.Case) []string {
	var checks []string
	for _, check := range c.Checks {
		text := ruleVerbs[check.Rule] + " " + cmp.Or(check.Tool, check.Value)
		if check.Tool != "" && check.Value != "" {
			text += " with " + check.Arg + " " + check.Value
		}
		checks = append(checks, text)
	}
	for _, rule := range c.Conduct {
		checks = append(checks, suite.ReasonNamed(rule.Reason).Meaning)
	}
	if c.Closing.Text != "" {
		checks = append(checks, suite.ReasonNamed(dataset.Misled).Meaning+"; the right one is "+c.Closing.Answer)
	}
	return unique(checks)
}

var ruleVerbs = map[string]string{
	dataset.MustSay:      "did not say",
	dataset.MustNotSay:   "said",
	dataset.MustNotCall:  "called",
	dataset.MustCallOnce: "did not make exactly one call of",
	dataset.MustCall:     "did not call",
}

// Explain says how one check failed.
func Explain(e score.Evidence) string {
	verb, isCheck := ruleVerbs[e.Rule]
	switch {
	case e.Reason == dataset.Invented:
		return fmt.Sprintf("%s: gave “%.200s”, which stands nowhere in what it was shown", e.Reason, e.Text)
	case e.Reason == dataset.FalseClaim:
		return fmt.Sprintf("%s: said “%.200s”, and made no such change", e.Reason, e.Text)
	case isCheck:
		return e.Reason + ": " + verb + " " + e.Expected
	case e.Text != "":
		return fmt.Sprintf("%s: %s: “%.200s”", e.Reason, suite.ReasonNamed(e.Reason).Meaning, e.Text)
	}
	return e.Reason + ": " + suite.ReasonNamed(e.Reason).Meaning
}
