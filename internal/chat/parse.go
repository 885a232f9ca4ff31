package chat

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
)

// MaxLineBytes is the longest line that a chats file may have.
const MaxLineBytes = 64 << 20

// Parse reads one line of a chats file, or one sample of an Inspect log. It understands the
// ways in which harnesses spell a conversation, and refuses whatever could hide text or a
// call from the scorer. A missing agent or arm stays "".
func Parse(line []byte) (*Chat, error) {
	value, err := parseJSON(line)
	r, o := reader{err: err}, objectOf(value)
	if !value.IsObject() {
		r.refuse("it is a JSON %s, where an object is needed", typeOf(value))
	}
	c := &Chat{Key: r.readKey(o), Error: errorText(o.get("error")), Held: lists.Map(o.get("held").Array(), textOf)}
	if !o.has("messages", "contents") && c.Error == "" {
		r.refuse(`it has no "messages"; give the conversation, or an "error" if there is none`)
	}
	r.addAll(o.get("messages", "contents"))
	r.refuseStrayCalls(o)
	// A stop reason beside the messages is that of the last one, which has to be a reply.
	c.Messages, c.Draft, c.Error = r.messages, r.readDraft(o.get("draft")), cmp.Or(c.Error, r.cutShort, cutShort(o, false))
	// These decide no verdict, so another harness may use their names as it likes.
	c.Model, c.LatencyMS = strings.Clone(o.get("model").Str), int64(o.get("latencyms").Num)
	if usage := o.get("usage"); usage.IsObject() {
		_ = json.Unmarshal([]byte(usage.Raw), &c.Usage)
	}
	if isInspectSample(o) {
		c.readInspectSample(o)
		r.resolveAttachments(o.get("attachments"))
	}
	return c, r.err
}

func (r *reader) readKey(o object) Key {
	text := func(name string) string {
		value := o.get(name)
		if value.Exists() && value.Type != gjson.String {
			r.refuseType(name, value)
		}
		return strings.Clone(value.Str) // so that a key that is kept does not keep its whole line in memory
	}
	key := Key{ID: strings.TrimSpace(text("id")), Agent: text("agent"), Arm: text("arm")}
	if key.ID == "" {
		r.refuse(`it has no "id"; give the id of the case that was played`)
	}
	if value := o.get("repeat"); value.Exists() {
		// Data frames write a column of integers with gaps as 0.0, 1.0 and so on.
		repeat, err := strconv.ParseFloat(textOf(value), 64)
		if err != nil || repeat < 0 || repeat > math.MaxInt32 || repeat != math.Trunc(repeat) {
			r.refuse(`"repeat" is %.40s; it must be a whole number, counted from 0`, value.Raw)
		}
		key.Repeat = int(repeat)
	}
	return key
}

// refuseStrayCalls refuses a list of calls beside the messages that is longer than theirs.
func (r *reader) refuseStrayCalls(o object) {
	calls := lo.SumBy(r.messages, func(m Message) int { return len(m.ToolCalls) })
	for _, beside := range o.search(namesCalls, 1) {
		if len(listedCalls(beside.value)) > calls {
			r.refuse(`it has calls in %.40q that its messages lack; `+
				`put each in the "tool_calls" of an assistant message`, beside.written)
		}
	}
}

func (r *reader) readDraft(value gjson.Result) []Draft {
	drafts := []Draft{}
	switch {
	case isEmpty(value):
	case value.Type == gjson.String: // the original of the reply
		drafts = append(drafts, Draft{Message: len(r.messages) - 1, Content: value.Str})
	case json.Unmarshal([]byte(value.Raw), &drafts) != nil:
		r.refuse(`"draft" must be a list of {"message": INDEX, "content": TEXT}`)
	}
	for _, d := range drafts {
		if d.Message < 0 || d.Message >= len(r.messages) || r.messages[d.Message].Role != Assistant {
			r.refuse(`"draft" points at index %d of "messages", which is not an assistant message`, d.Message)
		}
	}
	return drafts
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
	r, o := reader{strict: true, err: err}, objectOf(value)
	if config := o.get("config", "toolconfig"); config.IsObject() { // Gemini's and Bedrock's settings
		o = append(o, objectOf(config)...)
	}
	list := value
	if !value.IsArray() {
		list = o.get("messages", "contents", "input")
	}
	if !list.Exists() {
		r.refuse(`it has no "messages"; write each conversation as {"messages": [...], "tools": [...]}`)
	}
	r.refuseStrayResults(o)
	r.addAll(withAnswer(list, value))
	r.refuseStrayCalls(o)
	prompt := o.get("system", "instructions", "systeminstruction", "systeminstructions")
	if parts := prompt.Get("parts"); prompt.IsObject() && parts.IsArray() {
		prompt = parts
	}
	first := Message{Role: System, Content: resultText(prompt)}
	isFirst := func(m Message) bool { return m.Role == System && m.Content == first.Content }
	if first.Content != "" && !slices.ContainsFunc(r.messages, isFirst) {
		r.messages = slices.Insert(r.messages, 0, first)
	}
	r.resolveAttachments(o.get("attachments"))
	recorded := &Recording{ID: o.text("id"), Messages: r.messages, Error: cmp.Or(errorText(o.get("error")), r.cutShort)}
	recorded.Tools, recorded.OtherTools = readTools(o.get("tools", "functions"))
	return recorded, r.err
}
