package invariants

import (
	"slices"

	"example.com/hearsay/dataset"
)

// The shown texts of a case are those in which a slot may stand. They are numbered
// from 0: first its messages, and then the results of its script.

func shownCount(c *dataset.Case) int { return len(c.Messages) + len(c.Script) }

func shown(c *dataset.Case, i int) (string, place) {
	if i < len(c.Messages) {
		return c.Messages[i].Content, entry("messages", i, "content")
	}
	i -= len(c.Messages)
	return c.Script[i].Result, entry("script", i, "result")
}

// shownIndex returns the number, among the shown texts, of a tool's first result or else the user's message.
func shownIndex(c *dataset.Case, tool string) int {
	if tool == "" {
		return slices.IndexFunc(c.Messages, func(m dataset.Message) bool { return m.Role == "user" })
	}
	entry := slices.IndexFunc(c.Script, func(e dataset.ScriptEntry) bool { return e.Tool == tool })
	if entry < 0 {
		return -1
	}
	return len(c.Messages) + entry
}
