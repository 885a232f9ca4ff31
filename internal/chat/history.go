package chat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/shown"
)

var roles = map[string]string{
	System: System, "developer": System,
	User: User, "human": User,
	Assistant: Assistant, "ai": Assistant, "model": Assistant,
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

// ParseHistory reads a JSON array of messages in OpenAI's chat format, of Responses items, or of
// Anthropic's or Bedrock's messages. A tool's result always becomes a message of its own, with all
// its fields. Whatever could hide text or a call is refused.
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
	h.messages = slices.Grow([]Message{}, len(entries))
	for i, value := range entries {
		entry := objectOf(value)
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

func (h *history) addMessage(message object) error {
	written := message.text("role", "type") // LangChain has only the latter
	role := roles[plainName(written)]
	if role == "" {
		return fmt.Errorf(`its "role" is %.40q; use system, user, assistant or tool`, written)
	}
	if role == Assistant {
		return h.addAssistant(message)
	}
	if h.strict && !message.get("content").Exists() {
		return errors.New(`it has no "content"; put its text or the tool's result there, or "" if there is none`)
	}
	var stray Message
	if err := stray.addCalls(message); err == nil && len(stray.ToolCalls) > 0 {
		return misplacedCall(role)
	}
	if role == Tool {
		return h.addResult(message, "content")
	}
	said, err := h.readContent(role, message.get("content"))
	if err != nil {
		return err
	}
	if said.Content != "" || !said.hadResults {
		h.messages = append(h.messages, said.Message)
	}
	return nil
}

func misplacedCall(role string) error {
	return fmt.Errorf("it holds a tool call but its role is %s; calls belong in assistant messages", role)
}

func (h *history) addAssistant(message object) error {
	content := message.get("content")
	if isEmpty(content) && !isEmpty(message.get("text", "parts", "output", "audio")) {
		return errors.New(`it has "text", "parts", "output" or "audio" in place of "content"; ` +
			`follow OpenAI's chat format`)
	}
	said, err := h.readContent(Assistant, content)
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
	h.messages = append(h.messages, said.Message)
	return nil
}

// bookkeeping names the members of a tool's result that hold none of it.
var bookkeeping = []string{
	"role", "type", "id", "name", "toolname", "toolcallid", "tooluseid", "callid", "status", "iserror", "cachecontrol",
}

// addResult adds a tool's result, which stands in the named member.
func (h *history) addResult(result object, name string) error {
	content := result.get(name)
	if h.strict && isEmpty(content) {
		for _, m := range result {
			if !isEmpty(m.value) && !slices.Contains(bookkeeping, m.name) {
				return fmt.Errorf("its tool result has %.40q and nothing in %q; put the result in %[2]q",
					m.written, name)
			}
		}
	}
	id := result.text("toolcallid", "tooluseid", "callid")
	h.messages = append(h.messages, Message{Role: Tool, ToolCallID: id, Content: resultText(content)})
	return nil
}
