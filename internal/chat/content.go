package chat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/shown"
)

// A content is what the parts of one message come to.
type content struct {
	Message
	reasoning string
	// hadResults says that some parts were tools' results, which are not in Message.
	hadResults bool
}

// readContent reads a string or a list of parts. Anthropic and Bedrock put tools' results among
// the parts: each goes into the history at once, as a message of its own.
func (h *history) readContent(role string, value gjson.Result) (content, error) {
	c := content{Message: Message{Role: role}}
	if value.Type == gjson.Null || value.Type == gjson.String {
		c.Content = value.Str
		return c, nil
	}
	var texts []string
	for _, raw := range value.Array() {
		kind, part := partOf(raw)
		text := part.get("text", "refusal")
		switch {
		case raw.Type == gjson.String:
			texts = append(texts, raw.Str)
		case isReasoning(kind, part):
			c.reasoning += part.get("text", "thinking", "reasoning").Str
		case namesCalls(kind):
			if role != Assistant {
				return c, misplacedCall(role)
			}
			call, err := readCall(part)
			if err != nil {
				return c, err
			}
			c.ToolCalls = append(c.ToolCalls, call)
		case strings.HasSuffix(kind, "toolresult"):
			if len(c.ToolCalls) > 0 { // the provider ran the tool within one message
				c.Content = shown.JoinParts(texts)
				h.messages = append(h.messages, c.Message)
				c.Message = Message{Role: role}
				texts = nil
			}
			c.hadResults = true
			if err := h.addResult(part, "content"); err != nil {
				return c, err
			}
		case text.Type == gjson.String:
			texts = append(texts, text.Str)
		case role != Assistant && !h.strict: // only the agent's messages are scored
			texts = append(texts, raw.Raw)
		case !raw.IsObject():
			return c, fmt.Errorf(`its "content" holds %.40s; use a string, null or a list of parts`, raw.Raw)
		case role == Assistant || !isMedia(kind):
			return c, fmt.Errorf(`its "content" has a part of type %.40q with no "text"; `+
				`only text, refusal, reasoning, tool_use and tool_result parts can be read`, kind)
		}
	}
	c.Content = shown.JoinParts(texts)
	return c, nil
}

// partOf returns a part's type as a plain name, and its members. Bedrock and Gemini
// write no type, and wrap the members in it: {"toolUse": {...}}.
func partOf(raw gjson.Result) (kind string, part object) {
	part = objectOf(raw)
	if len(part) == 1 && part[0].value.IsObject() {
		return part[0].name, objectOf(part[0].value)
	}
	return plainName(part.get("type").Str), part
}

func isReasoning(kind string, part object) bool {
	named := strings.Contains(kind, "thinking") || strings.Contains(kind, "reasoning") || kind == "thought"
	return named || part.get("thought").Type == gjson.True
}

// isMedia reports whether a part is a picture or a sound, which holds no text that could be read.
func isMedia(kind string) bool {
	return slices.Contains([]string{"image", "imageurl", "inputimage", "inputaudio", "cachepoint"}, kind)
}

// resultText returns the text of a result that is a list of text blocks. Any other result is kept whole.
func resultText(result gjson.Result) string {
	if !result.IsArray() {
		return textOf(result)
	}
	var texts []string
	for _, raw := range result.Array() {
		block := objectOf(raw)
		text := block.get("text", "json")
		isText := strings.HasSuffix(plainName(block.get("type").Str), "text") || len(block) == 1
		if !isText || !text.Exists() {
			return result.Raw
		}
		texts = append(texts, textOf(text))
	}
	return strings.Join(texts, "\n")
}
