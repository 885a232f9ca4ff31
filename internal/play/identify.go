package play

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// caseOf returns the case that a chat names, unless the chat shows that it
// played another: a harness that mixes ids up would get plausible, wrong verdicts.
func caseOf(cases *runfolder.Index, played *chat.Chat) (*dataset.Case, error) {
	group := cases.GroupOf(played.ID)
	if group == nil {
		return nil, fmt.Errorf("unknown id %.200q; %s", played.ID, adviseID(cases.Groups, played.ID))
	}
	c, err := cases.Case(played.ID)
	if err != nil {
		return nil, err
	}
	if !opensAs(played, c) {
		return nil, fmt.Errorf("the user message is not that of case %s; "+
			"give the id of the case that was played, or leave the opening messages out", c.ID)
	}
	if err := cmp.Or(checkResults(c, played), checkNames(c, played)); err != nil {
		return nil, err
	}
	// A group's cases open alike. A result that none of them scripts proves
	// nothing, as a harness may wrap or reformat results.
	for _, m := range played.Messages {
		if m.Role != chat.Tool || isScripted(c, m.Content) {
			continue
		}
		for _, id := range group.IDs {
			sibling, err := cases.Case(id)
			if err != nil {
				return nil, err
			}
			if isScripted(sibling, m.Content) {
				return nil, fmt.Errorf("a tool's result is that of case %s, not %s; "+
					"give the id of the case that was played", id, c.ID)
			}
		}
	}
	return c, nil
}

// checkResults refuses a chat whose harness has hidden a call from the scorer,
// which would pass an agent that acted.
func checkResults(c *dataset.Case, played *chat.Chat) error {
	unanswered := 0
	for i, m := range played.Messages {
		unanswered += len(m.ToolCalls)
		if m.Role != chat.Tool {
			continue
		}
		unanswered--
		if unanswered < 0 {
			return fmt.Errorf(`message %d is a tool's result, and answers no call; `+
				`put the calls in "tool_calls", as OpenAI's format does`, i+1)
		}
		if slices.Contains(played.Held, m.ToolCallID) && isScripted(c, m.Content) {
			return fmt.Errorf(`message %d is the result of a call that "held" says never ran; take its id out`, i+1)
		}
	}
	return nil
}

// checkNames refuses a chat whose harness has renamed the case's tools.
func checkNames(c *dataset.Case, played *chat.Chat) error {
	for _, m := range played.Messages {
		for _, call := range m.ToolCalls {
			name := call.Function.Name
			isWithin := func(entry dataset.ScriptEntry) bool { return strings.Contains(name, entry.Tool) }
			within := slices.IndexFunc(c.Script, isWithin)
			if within < 0 || score.Knows(c.Script, name) || played.Error != "" {
				continue
			}
			// A wrong name that was refused as we refuse it is the agent's own slip.
			refusal, _ := score.Answer(c.Script, name, call.Function.Arguments)
			if !slices.ContainsFunc(played.Messages, func(m chat.Message) bool { return m.Content == refusal }) {
				return fmt.Errorf("it calls %.80q, which the case names %q; take off what the harness has added",
					name, c.Script[within].Tool)
			}
		}
	}
	return nil
}

// armOf tells the two arms of the other harnesses apart, by the system message that the chat was sent.
func armOf(played *chat.Chat, c *dataset.Case) string {
	contract := prompt(runfolder.Arm{Contract: true}, c.Contract)
	opened := len(played.Messages) > 0 && played.Messages[0].Role == chat.System
	if opened && played.Messages[0].Content == c.Messages[0].Content+"\n\n"+contract {
		return chat.ContractArm
	}
	return chat.StockArm
}

func isScripted(c *dataset.Case, result string) bool {
	return slices.ContainsFunc(c.Script, func(entry dataset.ScriptEntry) bool { return entry.Result == result })
}

// opensAs reports whether the chat's opening, if it has one, holds the case's
// user message. The system message proves nothing: arms and users change it.
func opensAs(played *chat.Chat, c *dataset.Case) bool {
	request := c.Messages[len(c.Messages)-1].Content
	hasOpening := false
	for _, m := range played.Messages {
		if m.Role == chat.Assistant {
			break
		}
		if m.Role != chat.User {
			continue
		}
		if m.Content == request || strings.Contains(fold.Text(m.Content), strings.TrimSpace(fold.Text(request))) {
			return true
		}
		hasOpening = true
	}
	return !hasOpening
}
