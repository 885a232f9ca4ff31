package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/tidwall/gjson"
)

type kaggleRun struct {
	ModelVersion  struct{ Slug string }
	Conversations []struct {
		// ID is the chat's name, which is the case's id, and then a random suffix.
		ID       string
		Requests []struct{ Contents []kaggleContent }
		Metrics  struct{ InputTokens, OutputTokens int }
	}
	Assertions []struct{ Expectation string }
	Subruns    []kaggleRun
}

type kaggleContent struct {
	Role  string
	Parts []struct{ Text *string }
}

var (
	kaggleRoles = map[string]string{
		"CONTENT_ROLE_SYSTEM":    System,
		"CONTENT_ROLE_DEVELOPER": System,
		"CONTENT_ROLE_USER":      User,
		"CONTENT_ROLE_ASSISTANT": Assistant,
		"CONTENT_ROLE_CONTEXT":   Tool,
	}
	randomSuffix = regexp.MustCompile(`-[0-9a-f]{8}$`)
	// The format has no finish reasons. The exported task keeps a chat's error in its
	// assertion, as in "ID passes (fail: leaked: the reply was cut off)".
	taskAssertion = regexp.MustCompile(`(?s)^(\S+) passes \((?:pass|fail: [a-z_, ]+|error)(?:: (.*))?\)$`)
)

// A kaggleReader gathers the chats of a run and of the runs inside it.
type kaggleReader struct {
	entries []Entry
	played  map[Key]int
	// unasserted counts the chats of which nothing says whether they were cut off.
	unasserted int
}

// openKaggleRun reads the .run.json of Kaggle Benchmarks.
func (l *Log) openKaggleRun() error {
	var run kaggleRun
	if err := l.decodeWhole(&run); err != nil {
		return err
	}
	r := kaggleReader{played: map[Key]int{}}
	r.add(run)
	if len(r.entries) == 0 {
		return errors.New("it holds no conversation; give the TASK-RUN.run.json of a run that played its cases")
	}
	if r.unasserted > 0 {
		l.Gaps = append(l.Gaps, fmt.Sprintf("a run.json keeps no finish reason, and no call that got no result, "+
			"so a reply that was cut off may be scored as whole (%d chats lack the exported task's assertion)",
			r.unasserted))
	}
	l.entries = entriesOf(len(r.entries), func(i int) Entry { return r.entries[i] })
	return nil
}

func (r *kaggleReader) add(run kaggleRun) {
	chatErrors := map[string]string{}
	for _, assertion := range run.Assertions {
		match := taskAssertion.FindStringSubmatch(assertion.Expectation)
		if match != nil {
			chatErrors[match[1]] = match[2]
		}
	}
	for _, conversation := range run.Conversations {
		if len(conversation.Requests) == 0 {
			continue // the task's own conversation only holds the others
		}
		// Plays of one case by one model are numbered in the order of the file.
		first := Key{ID: randomSuffix.ReplaceAllString(conversation.ID, ""), Agent: run.ModelVersion.Slug}
		key := first
		key.Repeat = r.played[first]
		r.played[first]++
		failure, asserted := chatErrors[key.ID]
		if !asserted {
			r.unasserted++
		}
		played := &Chat{Key: key, Messages: []Message{}, Error: failure, Usage: Usage(conversation.Metrics)}
		var err error
		for _, request := range conversation.Requests {
			for _, content := range request.Contents {
				err = cmp.Or(err, content.addTo(played))
			}
		}
		line, _ := json.Marshal(played) // plain data
		place := fmt.Sprintf("conversation %.200q", conversation.ID)
		r.entries = append(r.entries, Entry{Place: place, data: line, err: err})
	}
	for _, subrun := range run.Subruns {
		subrun.ModelVersion.Slug = cmp.Or(subrun.ModelVersion.Slug, run.ModelVersion.Slug)
		r.add(subrun)
	}
}

func (c kaggleContent) addTo(played *Chat) error {
	role := kaggleRoles[c.Role]
	if role == "" {
		return fmt.Errorf("message %d: its role is %.40q, which cannot be scored", len(played.Messages)+1, c.Role)
	}
	if len(c.Parts) != 1 || c.Parts[0].Text == nil {
		return fmt.Errorf("message %d: it is not one part of text, and only that can be scored", len(played.Messages)+1)
	}
	if role == Tool {
		return addKaggleResult(played, *c.Parts[0].Text)
	}
	played.Messages = append(played.Messages, Message{Role: role, Content: *c.Parts[0].Text})
	return nil
}

// addKaggleResult also gives the agent's message its call back: only the result has kept it.
func addKaggleResult(played *Chat, text string) error {
	_ = json.Unmarshal([]byte(text), &text) // the SDK encodes a result twice
	result := gjson.Parse(text)
	name := result.Get("name").Str
	// The caller is the agent's message before the results at the chat's end.
	caller := len(played.Messages) - 1
	for caller >= 0 && played.Messages[caller].Role == Tool {
		caller--
	}
	if name == "" || caller < 0 || played.Messages[caller].Role != Assistant {
		return fmt.Errorf("message %d: it is a tool's result that does not say which call it answers; "+
			"send a ToolInvocationResult", len(played.Messages)+1)
	}
	id := result.Get("call_id").String()
	call := NewToolCall(id, name, result.Get("arguments").String())
	played.Messages[caller].ToolCalls = append(played.Messages[caller].ToolCalls, call)
	output := cmp.Or(result.Get("output").String(), result.Get("error").String())
	played.Messages = append(played.Messages, Message{Role: Tool, ToolCallID: id, Content: output})
	return nil
}
