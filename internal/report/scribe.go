package report

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

// A scribe writes down one chat.
type scribe struct {
	Transcript
	c      *dataset.Case
	played *chat.Chat
	// toolOf names the tool of each call by its id.
	toolOf map[string]string
}

func transcribe(c *dataset.Case, played *chat.Chat, evidence []score.Evidence) Transcript {
	s := scribe{c: c, played: played, toolOf: map[string]string{}}
	s.Evidence = evidence
	s.Slots = slotPassages(c)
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

func (s *scribe) agentTurn(index int, m chat.Message) {
	// The words for which a check failed in this message are marked, whichever check it was.
	var faults []string
	for _, e := range s.Evidence {
		if e.Message == index && e.Text != "" {
			faults = append(faults, e.Text)
		}
	}
	say := func(kind, title, content string) {
		shown, _ := chat.Shown(content)
		if strings.TrimSpace(shown) != "" {
			s.Turns = append(s.Turns, s.passage(kind, title, shown, faults...))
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

func (s *scribe) passage(kind, title, text string, faults ...string) Passage {
	return Passage{Kind: kind, Title: title, Parts: markFaults(strings.TrimSpace(text), s.c, faults)}
}

func indented(result string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(result), "", " ") != nil {
		return result
	}
	return out.String()
}
