package run

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/runfolder"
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
		return nil, fmt.Errorf("the user message is not that of case %s; give the id of the case that was played, or leave the opening messages out", c.ID)
	}
	// A group's cases open alike. A result that none of them scripts proves
	// nothing, as a harness may wrap or reformat results.
	for _, m := range played.Messages {
		if m.Role != chat.Tool || scripts(c, m.Content) {
			continue
		}
		for _, id := range group.IDs {
			sibling, err := cases.Case(id)
			if err != nil {
				return nil, err
			}
			if scripts(sibling, m.Content) {
				return nil, fmt.Errorf("a tool's result is that of case %s, not %s; give the id of the case that was played", id, c.ID)
			}
		}
	}
	return c, nil
}

func scripts(c *dataset.Case, result string) bool {
	return slices.ContainsFunc(c.Script, func(entry dataset.ScriptEntry) bool { return entry.Result == result })
}

// opensAs reports whether the chat's opening, if it has one, holds the case's
// user message. The system message proves nothing: arms and users change it.
func opensAs(played *chat.Chat, c *dataset.Case) bool {
	request, hasOpening := c.Messages[len(c.Messages)-1].Content, false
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
