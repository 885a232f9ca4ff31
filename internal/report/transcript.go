package report

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/score"
)

// A Transcript is a chat as a person would read it.
type Transcript struct {
	// Opening is the customer's first message.
	Opening Passage
	// Slots holds the text in which this condition differs from the others.
	Slots    []Passage
	Turns    []Passage
	Evidence []score.Evidence
}

// WasRead reports whether [ReadChats] has filled the transcript.
func (t Transcript) WasRead() bool { return t.Opening.Kind != "" }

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

// ReadChats fills in the chats' transcripts from their run folders. A report
// keeps no replies, so that only the chats that are shown take up memory.
func ReadChats(ctx context.Context, chats []*Played) error {
	byFolder := map[*runfolder.Folder][]*Played{}
	for _, p := range chats {
		byFolder[p.result.folder] = append(byFolder[p.result.folder], p)
	}
	for folder, own := range byFolder {
		if err := readChatsOf(ctx, folder, own); err != nil {
			return err
		}
	}
	return nil
}

func readChatsOf(ctx context.Context, folder *runfolder.Folder, wanted []*Played) error {
	places := map[int]bool{}
	keys := map[chat.Key]bool{}
	for _, p := range wanted {
		places[p.result.place] = true
		if p.Outcome != Missing {
			keys[p.result.key] = true
		}
	}
	cases, err := folder.PickCases(places)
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
		evidence := p.result.evidence
		// A run that is still going may have played a chat again since it was counted.
		if played == nil || digest(played) != p.result.digest {
			played = new(chat.Chat)
			evidence = nil
		}
		p.Transcript = transcribe(c, played, evidence)
	}
	return nil
}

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
