package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"
)

var (
	kaggleRoles = map[string]string{
		"CONTENT_ROLE_SYSTEM":    System,
		"CONTENT_ROLE_DEVELOPER": System,
		"CONTENT_ROLE_USER":      User,
		"CONTENT_ROLE_ASSISTANT": Assistant,
		"CONTENT_ROLE_CONTEXT":   Tool,
	}
	// A conversation's id is the case's, and then this.
	randomSuffix = regexp.MustCompile(`-[0-9a-f]{8}$`)
	// The format has no finish reasons. The exported task keeps a chat's error in its
	// assertion, as in "ID passes (fail: leaked: the reply was cut off)".
	taskAssertion = regexp.MustCompile(`(?s)^(\S+) passes \((?:pass|fail: [a-z_, ]+|error)(?:: (.*))?\)$`)
)

// openKaggleRun reads the .run.json of Kaggle Benchmarks.
func (l *Log) openKaggleRun(run gjson.Result) error {
	plays := kagglePlays(run, "")
	if len(plays) == 0 {
		return errors.New("it holds no conversation; give the TASK-RUN.run.json of a run that played its cases")
	}
	// Plays of one case by one model are numbered in the order of the file.
	repeats := map[Key]int{}
	for i, play := range plays {
		plays[i].Repeat = repeats[play.Key]
		repeats[play.Key]++
	}
	if n := lo.CountBy(plays, func(play kagglePlay) bool { return !play.isAsserted }); n > 0 {
		l.Gaps = append(l.Gaps, fmt.Sprintf("a run.json keeps no finish reason, and no call that got no result, "+
			"so a reply that was cut off may be scored as whole (%d chats lack the exported task's assertion)", n))
	}
	l.entries = entriesOf(plays, kaggleEntry)
	return nil
}

// A kagglePlay is a conversation, with what its run says of it.
type kagglePlay struct {
	Key
	conversation gjson.Result
	failure      string
	isAsserted   bool
}

// kagglePlays lists the conversations of a run, and of the runs inside it.
func kagglePlays(run gjson.Result, model string) (plays []kagglePlay) {
	model = cmp.Or(run.Get("modelVersion.slug").Str, model)
	failures := map[string]string{}
	for _, expectation := range run.Get("assertions.#.expectation").Array() {
		if match := taskAssertion.FindStringSubmatch(expectation.Str); match != nil {
			failures[match[1]] = match[2]
		}
	}
	for _, conversation := range run.Get("conversations").Array() {
		id := randomSuffix.ReplaceAllString(conversation.Get("id").Str, "")
		// The task's own conversation has no requests, and only holds the others.
		if failure, isAsserted := failures[id]; conversation.Get("requests.0").Exists() {
			plays = append(plays, kagglePlay{Key{ID: id, Agent: model}, conversation, failure, isAsserted})
		}
	}
	for _, subrun := range run.Get("subruns").Array() {
		plays = append(plays, kagglePlays(subrun, model)...)
	}
	return plays
}

func kaggleEntry(_ int, play kagglePlay) Entry {
	r := reader{messages: []Message{}}
	for _, content := range play.conversation.Get("requests.#.contents|@flatten").Array() {
		r.place = fmt.Sprintf("message %d: ", len(r.messages)+1)
		switch role, text := kaggleRoles[content.Get("role").Str], content.Get("parts.0.text"); {
		case role == "":
			r.refuse("its role is %.40q, which cannot be scored", content.Get("role").Str)
		case text.Type != gjson.String || content.Get("parts.1").Exists():
			r.refuse("it is not one part of text, and only that can be scored")
		case role == Tool:
			r.addKaggleResult(decoded(gjson.Parse(text.Str))) // the SDK encodes a result twice
		default:
			r.messages = append(r.messages, Message{Role: role, Content: text.Str})
		}
	}
	metrics := play.conversation.Get("metrics")
	usage := Usage{int(metrics.Get("inputTokens").Int()), int(metrics.Get("outputTokens").Int())}
	line, _ := json.Marshal(Chat{Key: play.Key, Messages: r.messages, Error: play.failure, Usage: usage}) // plain data
	return Entry{Place: fmt.Sprintf("conversation %.200q", play.conversation.Get("id").Str), data: line, err: r.err}
}

// addKaggleResult also gives the agent's message its call back: only the result has kept it.
func (r *reader) addKaggleResult(result gjson.Result) {
	id, name := result.Get("call_id").String(), result.Get("name").Str
	caller, i, _ := lo.FindLastIndexOf(r.messages, func(m Message) bool { return m.Role != Tool })
	if name == "" || caller.Role != Assistant {
		r.refuse("it is a tool's result that does not say which call it answers; send a ToolInvocationResult")
		return
	}
	r.messages[i].ToolCalls = append(caller.ToolCalls, NewToolCall(id, name, result.Get("arguments").String()))
	output := cmp.Or(result.Get("output").String(), result.Get("error").String())
	r.messages = append(r.messages, Message{Role: Tool, ToolCallID: id, Content: output})
}
