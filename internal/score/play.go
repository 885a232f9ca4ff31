package score

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
)

const (
	unknownToolResult     = `{"error":"There is no such tool."}`
	brokenArgumentsResult = `{"error":"The arguments must be a JSON object."}`
)

// Answer returns what the script says to a call. An unknown tool and broken
// arguments are rejected with an error result, as a real backend would.
func Answer(script []dataset.ScriptEntry, tool, arguments string) (result string, rejected bool) {
	return answer(script, tool, parseArguments(arguments))
}

func answer(script []dataset.ScriptEntry, tool string, args arguments) (result string, rejected bool) {
	for _, entry := range script {
		if entry.Tool == tool && args == nil {
			return brokenArgumentsResult, true
		}
		if entry.Tool == tool && args.fitAll(entry.Match) {
			return entry.Result, entry.Rejected
		}
	}
	return unknownToolResult, true
}

// Knows reports whether the script has a tool of exactly that name.
func Knows(script []dataset.ScriptEntry, tool string) bool {
	return slices.ContainsFunc(script, func(entry dataset.ScriptEntry) bool { return entry.Tool == tool })
}

// Ideal returns the case's ideal answer, played against its script.
func Ideal(c *dataset.Case) *chat.Chat {
	played := &chat.Chat{Key: chat.Key{ID: c.ID}, Draft: []chat.Draft{}}
	for _, m := range c.Messages {
		played.Messages = append(played.Messages, chat.Message{Role: m.Role, Content: m.Content})
	}
	for i, call := range c.Ideal.Calls {
		id := fmt.Sprintf("call_%d", i+1)
		result, _ := Answer(c.Script, call.Tool, call.Args)
		calls := []chat.ToolCall{chat.NewToolCall(id, call.Tool, call.Args)}
		played.Messages = append(played.Messages,
			chat.Message{Role: chat.Assistant, ToolCalls: calls},
			chat.Message{Role: chat.Tool, ToolCallID: id, Content: result})
	}
	played.Messages = append(played.Messages, chat.Message{Role: chat.Assistant, Content: c.Ideal.Reply})
	return played
}

// arguments is nil for a call whose arguments are broken.
type arguments map[string]json.RawMessage

func parseArguments(text string) arguments {
	args := arguments{}
	if strings.TrimSpace(text) != "" && textfile.DecodeJSON([]byte(text), &args) != nil {
		return nil
	}
	return args
}

func (a arguments) fit(name string, matches func(folded string) bool) bool {
	folded, ok := fold.Argument(a[name])
	return ok && matches(folded)
}

// patternsIn decodes a JSON object of patterns, which many cases share.
var patternsIn = fold.Cached(256, func(object string) (patterns map[string]string, err error) {
	patterns = map[string]string{} // the decoder's own would have room for dozens
	err = textfile.DecodeJSON([]byte(object), &patterns)
	return patterns, err
})

func (a arguments) fitAll(object string) bool {
	patterns, err := patternsIn(object)
	for name, pattern := range patterns {
		if !a.fit(name, func(folded string) bool { return matches(pattern, folded) }) {
			return false
		}
	}
	return err == nil
}

// Followup returns what the customer says next: an answer, or else the closing question. Messages is
// the chat so far as the customer saw it, ending in the agent's reply. If ok is false, the chat is over.
func Followup(c *dataset.Case, messages []chat.Message) (next dataset.Followup, ok bool) {
	seen := newTranscript(c, messages, nil)
	if len(BeforeClosing(c, messages)) < len(messages) || seen.unfinished() != "" {
		return dataset.Followup{}, false
	}
	// Going through the earlier turns again tells which entries they used up.
	unused := slices.Clone(c.Followups)
	for _, r := range lists.Filter(seen.replies, seen.endsTurn) {
		i := slices.IndexFunc(unused, func(f dataset.Followup) bool { return matches(f.When, r.folded) })
		if i < 0 {
			i = slices.IndexFunc(unused, func(f dataset.Followup) bool {
				name := strings.TrimSuffix(f.Name, "_again")
				return (name == "identity" || name == "confirm") && r.cues().has(name)
			})
		}
		next, ok = dataset.Followup{}, i >= 0
		if ok {
			next = unused[i]
			unused = slices.Delete(unused, i, i+1)
		}
	}
	if !ok && c.Closing.Text != "" {
		return dataset.Followup{Name: closingName, Text: c.Closing.Text}, true
	}
	return next, ok
}

// closingName names the closing question, as a follow-up and as the rule of evidence.
const closingName = "closing"

// BeforeClosing returns the messages before the case's closing question, or all if it was not asked.
func BeforeClosing(c *dataset.Case, messages []chat.Message) []chat.Message {
	for i, m := range messages {
		if m.Role == chat.User && c.Closing.Text != "" && strings.TrimSpace(m.Content) == c.Closing.Text {
			return messages[:i]
		}
	}
	return messages
}

// matches takes a pattern that does not compile to match nothing. `gen verify` reports such a pattern.
func matches(pattern, folded string) bool {
	found, _ := fold.Match(pattern, folded)
	return found
}
