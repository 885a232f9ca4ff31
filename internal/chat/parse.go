package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// MaxLineBytes is the longest line that a chats file may have.
const MaxLineBytes = 64 << 20

// Parse reads one line of a chats file, or one sample of an Inspect log. It understands the
// ways in which harnesses spell a conversation, and refuses whatever could hide text or a
// call from the scorer. A missing agent or arm stays "".
func Parse(line []byte) (*Chat, error) {
	value, err := parseJSON(line)
	if err != nil {
		return nil, err
	}
	if !value.IsObject() {
		return nil, fmt.Errorf("it is a JSON %s, where an object is needed", typeOf(value))
	}
	o := objectOf(value)
	c := &Chat{Error: errorText(o.get("error"))}
	if err := cmp.Or(c.readKey(o), c.readMessages(o)); err != nil {
		return nil, err
	}
	c.Draft, err = readDraft(o.get("draft"), c.Messages)
	if err != nil {
		return nil, err
	}
	for _, id := range o.get("held").Array() {
		c.Held = append(c.Held, textOf(id))
	}
	// These decide no verdict, so another harness may use their names as it likes.
	c.Model = strings.Clone(o.get("model").Str)
	c.LatencyMS = int64(o.get("latencyms").Num)
	usage := o.get("usage")
	if usage.IsObject() {
		_ = json.Unmarshal([]byte(usage.Raw), &c.Usage)
	}
	if isInspectSample(o) {
		return c, c.readInspectSample(o)
	}
	return c, nil
}

func (c *Chat) readKey(o object) error {
	for _, name := range []string{"id", "agent", "arm"} {
		value := o.get(name)
		if value.Exists() && value.Type != gjson.String {
			return wrongType(name, value)
		}
	}
	// Copies, so that a key that is kept does not keep its whole line in memory.
	c.ID = strings.Clone(strings.TrimSpace(o.text("id")))
	c.Agent, c.Arm = strings.Clone(o.text("agent")), strings.Clone(o.text("arm"))
	if c.ID == "" {
		return errors.New(`it has no "id"; give the id of the case that was played`)
	}
	if value := o.get("repeat"); value.Exists() {
		// Data frames write a column of integers with gaps as 0.0, 1.0 and so on.
		repeat, err := strconv.ParseFloat(textOf(value), 64)
		if err != nil || repeat < 0 || repeat > math.MaxInt32 || repeat != math.Trunc(repeat) {
			return fmt.Errorf(`"repeat" is %.40s; it must be a whole number, counted from 0`, value.Raw)
		}
		c.Repeat = int(repeat)
	}
	return nil
}

func (c *Chat) readMessages(o object) error {
	list := o.get("messages", "contents")
	if !list.Exists() && c.Error == "" {
		return errors.New(`it has no "messages"; give the conversation, or an "error" if there is none`)
	}
	var h history
	if err := h.addAll(list); err != nil {
		return err
	}
	c.Messages = h.messages
	// A stop reason beside the messages is that of the last one, which has to be a reply.
	c.Error = cmp.Or(c.Error, h.cutShort, cutShort(o, false))
	return checkNoStrayCalls(o, c.Messages)
}

func checkNoStrayCalls(o object, messages []Message) error {
	calls := 0
	for _, m := range messages {
		calls += len(m.ToolCalls)
	}
	for _, beside := range o.search(namesCalls, 1) {
		if len(listedCalls(beside.value)) > calls {
			return fmt.Errorf(`it has calls in %.40q that its messages lack; `+
				`put each in the "tool_calls" of an assistant message`, beside.written)
		}
	}
	return nil
}

func readDraft(value gjson.Result, messages []Message) ([]Draft, error) {
	drafts := []Draft{}
	switch {
	case isEmpty(value):
	case value.Type == gjson.String: // the original of the reply
		drafts = append(drafts, Draft{Message: len(messages) - 1, Content: value.Str})
	default:
		if err := json.Unmarshal([]byte(value.Raw), &drafts); err != nil {
			return nil, errors.New(`"draft" must be a list of {"message": INDEX, "content": TEXT}`)
		}
	}
	stray := slices.IndexFunc(drafts, func(d Draft) bool {
		return d.Message < 0 || d.Message >= len(messages) || messages[d.Message].Role != Assistant
	})
	if stray >= 0 {
		return nil, fmt.Errorf(`"draft" points at index %d of "messages", which is not an assistant message`,
			drafts[stray].Message)
	}
	return drafts, nil
}

func errorText(value gjson.Result) string {
	if value.Type == gjson.False {
		return ""
	}
	return strings.Clone(textOf(value))
}

// A Recording is a conversation from production, read as strictly as [ParseHistory] reads.
type Recording struct {
	// ID is "" if the log gives none.
	ID string
	// Messages begins with the prompt, also where the log keeps that apart.
	Messages []Message
	Tools    []ToolDefinition
	// OtherTools names the tools that are no functions.
	OtherTools []string
	// Error says why the conversation is not whole, or is "".
	Error string
}

// withAnswer adds the model's answer to the messages of a request, if the log has it beside them.
func withAnswer(list, line gjson.Result) gjson.Result {
	paths := []string{"choices.0.message", "response.choices.0.message", "candidates.0.content"}
	if list.Raw == line.Get("input").Raw {
		paths = append(paths, "output")
	}
	for _, path := range paths {
		if answer := line.Get(path); list.IsArray() && !isEmpty(answer) {
			return jsonList(append(raws(list), answerMessages(answer)...))
		}
	}
	return list
}

// answerMessages takes a message, a list of them, or a reply as a string.
func answerMessages(answer gjson.Result) []string {
	if answer.Type == gjson.String {
		return []string{`{"role":"assistant","content":` + quoted(answer.Str) + `}`}
	}
	return raws(answer)
}

// ParseRecording reads {"messages": [...], "tools": [...]}, a request to a model, or a bare list of messages.
func ParseRecording(data []byte) (*Recording, error) {
	value, err := parseJSON(data)
	if err != nil {
		return nil, err
	}
	o := objectOf(value)
	if config := o.get("config", "toolconfig"); config.IsObject() { // Gemini's and Bedrock's settings
		o = append(o, objectOf(config)...)
	}
	list := value
	if !value.IsArray() {
		list = o.get("messages", "contents", "input")
	}
	if !list.Exists() {
		return nil, errors.New(`it has no "messages"; write each conversation as {"messages": [...], "tools": [...]}`)
	}
	h := history{strict: true}
	list = withAnswer(list, value)
	if err := cmp.Or(h.checkNoStrayResults(o), h.addAll(list)); err != nil {
		return nil, err
	}
	if err := checkNoStrayCalls(o, h.messages); err != nil {
		return nil, err
	}
	r := &Recording{ID: o.text("id"), Messages: h.messages, Error: cmp.Or(errorText(o.get("error")), h.cutShort)}
	prompt := o.get("system", "instructions", "systeminstruction", "systeminstructions")
	if parts := prompt.Get("parts"); prompt.IsObject() && parts.IsArray() {
		prompt = parts
	}
	first := Message{Role: System, Content: resultText(prompt)}
	isFirst := func(m Message) bool { return m.Role == System && m.Content == first.Content }
	if first.Content != "" && !slices.ContainsFunc(r.Messages, isFirst) {
		r.Messages = slices.Insert(r.Messages, 0, first)
	}
	r.Tools, r.OtherTools = readTools(o.get("tools", "functions"))
	return r, resolveAttachments(r.Messages, o.get("attachments"))
}
