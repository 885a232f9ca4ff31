package chat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/shown"
)

var roles = map[string]string{
	System: System, "developer": System,
	User: User, "human": User,
	Assistant: Assistant, "ai": Assistant, "aimessagechunk": Assistant, "model": Assistant,
	Tool: Tool, "function": Tool,
}

// A reader gathers a list of messages. It reads on after a fault, and keeps the first.
type reader struct {
	messages []Message
	// cutShort says why one of the agent's messages is not whole, or is "".
	cutShort string
	// strict refuses what the scorer can do without and the gate cannot: text of
	// a user or a tool that may stand somewhere other than in the content.
	strict bool
	// place begins each fault, as "message 3: " does.
	place string
	err   error
}

func (r *reader) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = errors.New(r.place + fmt.Sprintf(format, args...))
	}
}

func (r *reader) refuseType(name string, value gjson.Result) {
	r.refuse("%q cannot hold a JSON %s; follow OpenAI's chat format", name, typeOf(value))
}

// ParseHistory reads a JSON array of messages as OpenAI, Anthropic, Bedrock, Gemini, LangChain, the Vercel
// AI SDK or OpenTelemetry write them. A tool's result always becomes a message of its own, with all its
// fields and, if its call can be told, that call's id. Whatever could hide text or a call is refused.
func ParseHistory(list []byte) ([]Message, error) {
	value, err := parseJSON(list)
	r := reader{strict: true, err: err}
	r.addAll(value)
	return r.messages, r.err
}

// UnmarshalJSON reads one message as tolerantly as [Parse] does.
func (m *Message) UnmarshalJSON(data []byte) error {
	var r reader
	if r.addMessage(objectOf(gjson.ParseBytes(data))); len(r.messages) == 1 {
		*m = r.messages[0]
	} else {
		r.refuse("it holds tools' results among its parts; give each a message of its own")
	}
	return r.err
}

func (r *reader) addAll(list gjson.Result) {
	if list.Type != gjson.Null && !list.IsArray() {
		r.refuseType("messages", list)
	}
	entries := list.Array()
	r.messages = make([]Message, 0, len(entries))
	for i, value := range entries {
		r.place = "message " + strconv.Itoa(i+1) + ": "
		if entry := unwrapMessage(objectOf(value)); isResponsesItem(entry) {
			r.addResponsesItem(entry)
		} else {
			r.addMessage(entry)
		}
	}
	r.place = ""
}

// unwrapMessage takes a message out of the envelope of LangChain's messages_to_dict or dumpd.
func unwrapMessage(entry object) object {
	inner := entry.get("data", "kwargs")
	if !inner.IsObject() || entry.has("role", "content", "parts") {
		return entry
	}
	return append(objectOf(inner), textMember("type", entry.text("type")))
}

func (r *reader) addMessage(message object) {
	written := message.text("role", "type") // LangChain has only the latter
	said := &content{Message: Message{Role: roles[plainName(written)]}}
	if said.Role == "" {
		r.refuse(`its "role" is %.40q; use system, user, assistant or tool`, written)
	}
	r.refuseStrayResults(message)
	if said.Role == Assistant {
		r.addAssistant(said, message)
		return
	}
	if r.strict && !message.has("content", "parts") {
		r.refuse(`it has no "content"; put its text or the tool's result there, or "" if there is none`)
	}
	// Outside the agent's messages, what is named like calls and cannot be read as any is somebody's data.
	var trial reader
	var stray content
	if trial.addCalls(&stray, message); trial.err == nil && len(stray.ToolCalls) > 0 {
		r.refuse(misplacedCall, said.Role)
	}
	// Whatever its role, a message that names a call is that call's result.
	if message.get("toolcallid").Str != "" || said.Role == Tool && !listsResults(message) {
		r.addResult(message, "content", "parts")
	} else if r.readContent(said, message); said.Content != "" || !said.hadResults {
		r.messages = append(r.messages, said.Message)
	}
}

// listsResults reports whether a tool's message holds parts that are results, rather than being one.
func listsResults(message object) bool {
	parts := message.get("parts", "content")
	kind, _ := partOf(parts.Get("0"))
	return parts.IsArray() && (namesResult(kind) || isMarker(kind))
}

const misplacedCall = "it holds a tool call but its role is %s; calls belong in assistant messages"

// namesRetrieved knows the members in which providers and frameworks put what a search has found for the model.
var namesRetrieved = oneOf("context", "contexts", "citations", "sources", "documents", "sourcedocuments",
	"searchresults", "groundingmetadata", "annotations")

// refuseStrayResults refuses results that stand in a member of their own, where they would go unread.
func (r *reader) refuseStrayResults(o object) {
	for _, m := range o {
		isFilled := r.strict && m.value.Type == gjson.JSON && !isEmpty(m.value)
		if isFilled && (namesResult(strings.TrimSuffix(m.name, "s")) || namesRetrieved(m.name)) {
			r.refuse("it has tools' results in %.40q; give each a message with the role tool", m.written)
		}
	}
}

func (r *reader) addAssistant(said *content, message object) {
	if isEmpty(message.get("content", "parts")) && !isEmpty(message.get("text", "output", "audio")) {
		r.refuse(`it has "text", "output" or "audio" in place of "content"; follow OpenAI's chat format`)
	}
	r.readContent(said, message)
	if refusal := message.text("refusal"); refusal != "" && refusal != said.Content {
		said.Content = shown.JoinParts([]string{said.Content, refusal})
	}
	r.addCalls(said, message)
	r.cutShort = cmp.Or(r.cutShort, cutShort(message, len(said.ToolCalls) > 0 || said.hadResults))
	if shown.IsBlank(said.Content) && len(said.ToolCalls) == 0 {
		if said.hadResults {
			return
		}
		// A server may take a call for reasoning, and leave the reply empty. The scorer has to see that.
		said.Content += shown.AsReasoning(said.reasoning + message.get("reasoningcontent", "reasoning", "thinking").Str)
	}
	r.flush(said)
}

// flush adds a message, and then the results that stood inside its calls.
func (r *reader) flush(c *content) {
	r.messages = append(r.messages, c.Message)
	for _, result := range c.results {
		r.addResult(result, resultNames...)
	}
	*c = content{Message: Message{Role: c.Role}, closed: append(c.closed, c.ToolCalls...), hadResults: true}
}

var (
	// resultNames are the members in which a part may hold a tool's result.
	resultNames = []string{"output", "result", "response", "errortext"}
	// isBookkeeping knows the members of a tool's result that hold none of it.
	isBookkeeping = oneOf("role", "type", "id", "name", "toolname", "toolcallid", "tooluseid", "callid",
		"status", "iserror", "cachecontrol", "state", "input", "args", "arguments")
)

// addResult adds a tool's result, which stands in one of the named members.
func (r *reader) addResult(result object, names ...string) {
	content := result.get(names...)
	for _, m := range result {
		holdsMore := isEmpty(content) && !isBookkeeping(m.name)
		isSecond := slices.Contains(names, m.name) && m.value.Raw != content.Raw
		if r.strict && (holdsMore || isSecond) && !isEmpty(m.value) {
			r.refuse("its tool result has %.40q and nothing in %q, or both; put the result in %[2]q", m.written, names[0])
		}
	}
	// The Vercel AI SDK says what type an output has.
	if typed := objectOf(content); result.get("type").Str == "tool-result" && typed.has("type") {
		if value := typed.get("value"); value.Exists() && content.Raw == result.get("output").Raw {
			content = value
		}
	}
	id := result.text("toolcallid", "tooluseid", "callid")
	if kind := plainName(result.get("type").Str); kind == "" && !result.has("role") || namesResult(kind) {
		id = cmp.Or(id, result.text("id"))
	}
	if id == "" {
		id = r.idOfOpenCall(result.text("toolname", "name"))
	}
	r.messages = append(r.messages, Message{Role: Tool, ToolCallID: id, Content: resultText(content)})
}

// idOfOpenCall ties a result without an id to the first unanswered call of the named tool, and gives that call
// an id if it has none. Without a name, all such calls have to be of one tool. It returns "" rather than guess.
func (r *reader) idOfOpenCall(tool string) string {
	at := len(r.messages) - 1
	answered := map[string]bool{}
	for ; at >= 0 && r.messages[at].Role == Tool; at-- {
		answered[r.messages[at].ToolCallID] = true
	}
	if at < 0 || answered[""] {
		return ""
	}
	calls := r.messages[at].ToolCalls
	isOpen := func(call ToolCall) bool { return !answered[call.ID] && (tool == "" || call.Function.Name == tool) }
	first := slices.IndexFunc(calls, isOpen)
	isRival := func(call ToolCall) bool { return isOpen(call) && call.Function.Name != calls[first].Function.Name }
	if first < 0 || slices.ContainsFunc(calls, isRival) {
		return ""
	}
	calls[first].ID = cmp.Or(calls[first].ID, fmt.Sprintf("call_%d_%d", at, first))
	return calls[first].ID
}

// isResponsesItem reports whether an entry is an item of OpenAI's Responses API other than a message.
func isResponsesItem(entry object) bool {
	kind := plainName(entry.get("type").Str)
	return !entry.has("role") && kind != "" && kind != "message" && roles[kind] == ""
}

func (r *reader) addResponsesItem(item object) {
	switch kind := item.text("type"); kind {
	case "reasoning", "mcp_list_tools":
	case "function_call_output", "custom_tool_call_output":
		r.addResult(item, "output")
	case "function_call", "custom_tool_call", "mcp_call":
		// A call joins the text and the calls just before it.
		if len(r.messages) == 0 || r.messages[len(r.messages)-1].Role != Assistant {
			r.messages = append(r.messages, Message{Role: Assistant})
		}
		last := &r.messages[len(r.messages)-1]
		last.ToolCalls = append(last.ToolCalls, r.readCall(item, ""))
		if kind == "mcp_call" { // the provider ran it, so the item has its result too
			result := Message{Role: Tool, ToolCallID: item.text("id"), Content: item.text("output", "error")}
			r.messages = append(r.messages, result)
		}
	default:
		r.refuse("it is an item of type %.40q, which cannot be read; "+
			"give it as a message, a function_call or a function_call_output", kind)
	}
}

// Why a model stops, by plain name. Any other reason leaves a chat unfinished.
var (
	namesStopReason = oneOf("finishreason", "stopreason", "donereason", "incompletedetails")
	isOrdinaryEnd   = oneOf("stop", "eos", "eostoken", "endturn", "stopsequence", "complete", "completed")
	isCallingEnd    = oneOf("toolcalls", "toolcall", "functioncall", "tooluse")
)

// cutShort says why a message is not whole, going by every stop reason in it, or returns "".
func cutShort(o object, hasCalls bool) string {
	for _, found := range o.search(namesStopReason, maxSearchDepth) {
		reason := found.value.Str
		if found.value.IsObject() {
			reason = objectOf(found.value).text("reason", "unified", "type")
		}
		switch plain := plainName(reason); {
		case plain == "" || !unicode.IsLetter(rune(plain[0])): // vLLM gives the token at which it stopped
		case isOrdinaryEnd(plain):
		case !isCallingEnd(plain):
			return fmt.Sprintf("the reply was cut short: %.40s", strings.ToLower(reason))
		case !hasCalls:
			return "the model stopped to call a tool, and the call is missing"
		}
	}
	if o.get("status").Str == "incomplete" {
		return "the reply was cut short: incomplete"
	}
	return ""
}
