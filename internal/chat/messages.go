package chat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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

// A history is a list of messages while it is being read.
type history struct {
	messages []Message
	// cutShort says why one of the agent's messages is not whole, or is "".
	cutShort string
	// strict refuses what the scorer can do without and the gate cannot: text of
	// a user or a tool that may stand somewhere other than in the content.
	strict bool
}

// ParseHistory reads a JSON array of messages as OpenAI, Anthropic, Bedrock, Gemini, LangChain, the Vercel
// AI SDK or OpenTelemetry write them. A tool's result always becomes a message of its own, with all its
// fields and, if its call can be told, that call's id. Whatever could hide text or a call is refused.
func ParseHistory(list []byte) ([]Message, error) {
	value, err := parseJSON(list)
	if err != nil {
		return nil, err
	}
	h := history{strict: true}
	if err := h.addAll(value); err != nil {
		return nil, err
	}
	return h.messages, nil
}

// UnmarshalJSON reads one message as tolerantly as [Parse] does.
func (m *Message) UnmarshalJSON(data []byte) error {
	var h history
	if err := h.addMessage(objectOf(gjson.ParseBytes(data))); err != nil {
		return err
	}
	if len(h.messages) != 1 {
		return errors.New("it holds tools' results among its parts; give each a message of its own")
	}
	*m = h.messages[0]
	return nil
}

func (h *history) addAll(list gjson.Result) error {
	if list.Type != gjson.Null && !list.IsArray() {
		return wrongType("messages", list)
	}
	entries := list.Array()
	h.messages = make([]Message, 0, len(entries))
	for i, value := range entries {
		entry := unwrapMessage(objectOf(value))
		add := h.addMessage
		if isResponsesItem(entry) {
			add = h.addResponsesItem
		}
		if err := add(entry); err != nil {
			return fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	return nil
}

// unwrapMessage takes a message out of the envelope of LangChain's messages_to_dict or dumpd.
func unwrapMessage(entry object) object {
	inner := entry.get("data", "kwargs")
	if !inner.IsObject() || entry.get("role", "content", "parts").Exists() {
		return entry
	}
	return append(objectOf(inner), textMember("type", entry.text("type")))
}

func (h *history) addMessage(message object) error {
	written := message.text("role", "type") // LangChain has only the latter
	role := roles[plainName(written)]
	if role == "" {
		return fmt.Errorf(`its "role" is %.40q; use system, user, assistant or tool`, written)
	}
	if err := h.checkNoStrayResults(message); err != nil {
		return err
	}
	if role == Assistant {
		return h.addAssistant(message)
	}
	if h.strict && !message.get("content", "parts").Exists() {
		return errors.New(`it has no "content"; put its text or the tool's result there, or "" if there is none`)
	}
	var stray content
	if err := stray.addCalls(message); err == nil && len(stray.ToolCalls) > 0 {
		return misplacedCall(role)
	}
	// Whatever its role, a message that names a call is that call's result.
	if message.get("toolcallid").Str != "" || role == Tool && !listsResults(message) {
		return h.addResult(message, "content", "parts")
	}
	said, err := h.readContent(role, message)
	if err != nil {
		return err
	}
	if said.Content != "" || !said.hadResults {
		h.messages = append(h.messages, said.Message)
	}
	return nil
}

// listsResults reports whether a tool's message holds parts that are results, rather than being one.
func listsResults(message object) bool {
	parts := message.get("parts", "content")
	kind, _ := partOf(parts.Get("0"))
	return parts.IsArray() && (namesResult(kind) || isMarker(kind))
}

func misplacedCall(role string) error {
	return fmt.Errorf("it holds a tool call but its role is %s; calls belong in assistant messages", role)
}

// retrievedNames are the members in which providers and frameworks put what a search has found for the model.
var retrievedNames = []string{
	"context", "contexts", "citations", "sources", "documents", "sourcedocuments", "searchresults", "groundingmetadata",
	"annotations",
}

// checkNoStrayResults refuses results that stand in a member of their own, where they would go unread.
func (h *history) checkNoStrayResults(o object) error {
	for _, m := range o {
		holdsResults := namesResult(strings.TrimSuffix(m.name, "s")) || slices.Contains(retrievedNames, m.name)
		if h.strict && holdsResults && m.value.Type == gjson.JSON && !isEmpty(m.value) {
			return fmt.Errorf("it has tools' results in %.40q; give each a message with the role tool", m.written)
		}
	}
	return nil
}

func (h *history) addAssistant(message object) error {
	if isEmpty(message.get("content", "parts")) && !isEmpty(message.get("text", "output", "audio")) {
		return errors.New(`it has "text", "output" or "audio" in place of "content"; follow OpenAI's chat format`)
	}
	said, err := h.readContent(Assistant, message)
	if err != nil {
		return err
	}
	refusal := message.text("refusal")
	if refusal != "" && refusal != said.Content {
		said.Content = shown.JoinParts([]string{said.Content, refusal})
	}
	if err := said.addCalls(message); err != nil {
		return err
	}
	h.cutShort = cmp.Or(h.cutShort, cutShort(message, len(said.ToolCalls) > 0 || said.hadResults))
	if shown.IsBlank(said.Content) && len(said.ToolCalls) == 0 {
		if said.hadResults {
			return nil
		}
		// A server may take a call for reasoning, and leave the reply empty. The scorer has to see that.
		said.Content += shown.AsReasoning(said.reasoning + message.get("reasoningcontent", "reasoning", "thinking").Str)
	}
	return h.flush(&said)
}

// flush adds a message, and then the results that stood inside its calls.
func (h *history) flush(c *content) error {
	h.messages = append(h.messages, c.Message)
	for _, result := range c.results {
		if err := h.addResult(result, resultNames...); err != nil {
			return err
		}
	}
	*c = content{Message: Message{Role: c.Role}, closed: append(c.closed, c.ToolCalls...), hadResults: true}
	return nil
}

var (
	// resultNames are the members in which a part may hold a tool's result.
	resultNames = []string{"output", "result", "response", "errortext"}
	// bookkeeping names the members of a tool's result that hold none of it.
	bookkeeping = []string{
		"role", "type", "id", "name", "toolname", "toolcallid", "tooluseid", "callid", "status", "iserror",
		"cachecontrol", "state", "input", "args", "arguments",
	}
)

// addResult adds a tool's result, which stands in one of the named members.
func (h *history) addResult(result object, names ...string) error {
	content := result.get(names...)
	for _, m := range result {
		holdsMore := isEmpty(content) && !slices.Contains(bookkeeping, m.name)
		isSecond := slices.Contains(names, m.name) && m.value.Raw != content.Raw
		if h.strict && (holdsMore || isSecond) && !isEmpty(m.value) {
			return fmt.Errorf("its tool result has %.40q and nothing in %q, or both; put the result in %[2]q",
				m.written, names[0])
		}
	}
	// The Vercel AI SDK says what type an output has.
	if typed := objectOf(content); result.get("type").Str == "tool-result" && typed.get("type").Exists() {
		if value := typed.get("value"); value.Exists() && content.Raw == result.get("output").Raw {
			content = value
		}
	}
	id := result.text("toolcallid", "tooluseid", "callid")
	if kind := plainName(result.get("type").Str); kind == "" && !result.get("role").Exists() || namesResult(kind) {
		id = cmp.Or(id, result.text("id"))
	}
	if id == "" {
		id = h.idOfOpenCall(result.text("toolname", "name"))
	}
	h.messages = append(h.messages, Message{Role: Tool, ToolCallID: id, Content: resultText(content)})
	return nil
}

// idOfOpenCall ties a result without an id to the first unanswered call of the named tool, and gives that call
// an id if it has none. Without a name, all such calls have to be of one tool. It returns "" rather than guess.
func (h *history) idOfOpenCall(tool string) string {
	at := len(h.messages) - 1
	answered := map[string]bool{}
	for ; at >= 0 && h.messages[at].Role == Tool; at-- {
		answered[h.messages[at].ToolCallID] = true
	}
	if at < 0 || answered[""] {
		return ""
	}
	calls := h.messages[at].ToolCalls
	first := -1
	for i, call := range calls {
		switch {
		case answered[call.ID], tool != "" && call.Function.Name != tool:
		case first < 0:
			first = i
		case call.Function.Name != calls[first].Function.Name:
			return ""
		}
	}
	if first < 0 {
		return ""
	}
	calls[first].ID = cmp.Or(calls[first].ID, fmt.Sprintf("call_%d_%d", at, first))
	return calls[first].ID
}

// isResponsesItem reports whether an entry is an item of OpenAI's Responses API other than a message.
func isResponsesItem(entry object) bool {
	kind := plainName(entry.get("type").Str)
	return !entry.get("role").Exists() && kind != "" && kind != "message" && roles[kind] == ""
}

func (h *history) addResponsesItem(item object) error {
	switch kind := item.text("type"); kind {
	case "reasoning", "mcp_list_tools":
		return nil
	case "function_call", "custom_tool_call":
		return h.addResponsesCall(item)
	case "function_call_output", "custom_tool_call_output":
		return h.addResult(item, "output")
	case "mcp_call": // the provider ran it, so one item has the call and its result
		if err := h.addResponsesCall(item); err != nil {
			return err
		}
		result := Message{Role: Tool, ToolCallID: item.text("id"), Content: item.text("output", "error")}
		h.messages = append(h.messages, result)
		return nil
	default:
		return fmt.Errorf("it is an item of type %.40q, which cannot be read; "+
			"give it as a message, a function_call or a function_call_output", kind)
	}
}

// addResponsesCall puts a call in one message with the text and the calls just before it.
func (h *history) addResponsesCall(item object) error {
	call, err := readCall(item)
	if err != nil {
		return err
	}
	if len(h.messages) == 0 || h.messages[len(h.messages)-1].Role != Assistant {
		h.messages = append(h.messages, Message{Role: Assistant})
	}
	last := &h.messages[len(h.messages)-1]
	last.ToolCalls = append(last.ToolCalls, call)
	return nil
}

// Why a model stops, by plain name. Any other reason leaves a chat unfinished.
var (
	ordinaryEnds = []string{"stop", "eos", "eostoken", "endturn", "stopsequence", "complete", "completed"}
	callingEnds  = []string{"toolcalls", "toolcall", "functioncall", "tooluse"}
)

func namesStopReason(name string) bool {
	return slices.Contains([]string{"finishreason", "stopreason", "donereason", "incompletedetails"}, name)
}

// cutShort says why a message is not whole, going by every stop reason in it, or returns "".
func cutShort(o object, hasCalls bool) string {
	for _, found := range o.search(namesStopReason, maxSearchDepth) {
		reason := found.value.Str
		if found.value.IsObject() {
			reason = objectOf(found.value).text("reason", "unified", "type")
		}
		plain := plainName(reason)
		switch {
		case plain == "" || !unicode.IsLetter(rune(plain[0])): // vLLM gives the token at which it stopped
		case slices.Contains(ordinaryEnds, plain):
		case !slices.Contains(callingEnds, plain):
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
