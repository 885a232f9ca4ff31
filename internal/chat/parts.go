package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/shown"
)

// A content is what the parts of one message come to.
type content struct {
	Message
	reasoning string
	// closed are the calls of this message that have been added already.
	closed []ToolCall
	// results stood inside the calls, and follow the message.
	results []object
	// hadResults says that some parts were tools' results, which are not in Message.
	hadResults bool
}

// readContent reads a message's string or list of parts. A tool's result among the
// parts is added at once, as a message of its own.
func (r *reader) readContent(c *content, message object) {
	value, parts := message.get("content"), message.get("parts")
	if isEmpty(parts) {
		parts = value
	} else if !isEmpty(value) && !isCopyOf(value, parts) {
		r.refuse(`its "content" and its "parts" differ; give only one of them`)
	}
	for _, raw := range parts.Array() { // a string is a list of one
		r.readPart(c, raw)
	}
}

// isCopyOf reports whether content only repeats the text of parts, as in the Vercel AI SDK's older messages.
func isCopyOf(content, parts gjson.Result) bool {
	text := strings.Join(lists.Map(parts.Array(), func(part gjson.Result) string { return part.Get("text").Str }), "")
	squeezed := func(s string) string { return strings.Join(strings.Fields(s), "") }
	return content.Type == gjson.String && strings.Contains(squeezed(text), squeezed(content.Str))
}

func (r *reader) readPart(c *content, raw gjson.Result) {
	kind, part := partOf(raw)
	text := part.get("text", "refusal")
	if kind == "text" {
		text = part.get("text", "content")
	}
	isText := kind == "" || kind == "refusal" || strings.HasSuffix(kind, "text")
	switch {
	case raw.Type == gjson.String:
		r.addText(c, raw.Str)
	case namesCalls(kind) && c.Role != Assistant:
		r.refuse(misplacedCall, c.Role)
	case namesCalls(kind):
		c.addCall(r.readCall(part, ""), part)
	case namesResult(kind):
		if len(c.ToolCalls) > 0 { // the provider ran the tool within one message
			r.flush(c)
		}
		c.hadResults = true
		r.addResult(part, append([]string{"content"}, resultNames...)...)
	case isReasoning(kind, part):
		c.reasoning += part.get("text", "thinking", "reasoning", "content").Str
	case isMarker(kind):
		c.hadResults = c.hadResults || c.Role == Tool
	case text.Type == gjson.String && (isText || c.Role == Assistant || !r.strict):
		r.refuseStrayResults(part)
		r.addText(c, text.Str)
	case c.Role != Assistant && !r.strict: // only the agent's messages are scored
		r.addText(c, raw.Raw)
	case !raw.IsObject():
		r.refuse(`its "content" holds %.40s; use a string, null or a list of parts`, raw.Raw)
	case c.Role == Assistant || !isMedia(kind, part):
		r.refuse(`its "content" has a part of type %.40q; `+
			`only text, refusals, reasoning, tool calls and their results can be read`, kind)
	}
}

func (r *reader) addText(c *content, text string) {
	if len(c.results) > 0 { // this was written after those results had come
		r.flush(c)
	}
	c.Content = shown.JoinParts([]string{c.Content, text})
}

// partOf returns a part's type as a plain name, and its members. Bedrock and Gemini
// write no type, and wrap the members in it: {"toolUse": {...}}.
func partOf(raw gjson.Result) (kind string, part object) {
	part = objectOf(raw)
	written := part.get("type").Str
	kind = plainName(written)
	switch {
	case kind == "toolinvocation" && part.get(kind).IsObject():
		return kind, objectOf(part.get(kind))
	case part.has("state") && (strings.HasPrefix(written, "tool-") || written == "dynamic-tool"):
		return "toolcall", part // the Vercel AI SDK's UI messages put the tool's name in the type
	case kind != "":
		return kind, part
	}
	wrappers := lists.Filter(part, func(m member) bool {
		return m.value.IsObject() && !strings.HasSuffix(m.name, "metadata") && m.name != "cachecontrol"
	})
	switch {
	case len(wrappers) == 0:
		return "", part
	case len(wrappers) == 1 && isEmpty(part.get("text")):
		return wrappers[0].name, objectOf(wrappers[0].value)
	}
	return "several in one", nil
}

var (
	resultName = fold.Lazy(`(tool|function)(call)?(result|response|output|return)$`)
	callsName  = fold.Lazy(`(tool|function)(call|use|invocation|request)(chunk)?s?$|^(calls|toolsused)$`)
)

// namesResult matches the plain name of a part such as tool_result, functionResponse or tool_call_response.
func namesResult(name string) bool { return resultName().MatchString(name) }

// namesCalls matches the plain name of a member or part that holds calls, such as invalid_tool_calls or toolUse.
func namesCalls(name string) bool { return callsName().MatchString(name) }

func isReasoning(kind string, part object) bool {
	named := strings.Contains(kind, "thinking") || strings.Contains(kind, "reasoning") || kind == "thought"
	return named || part.get("thought").Type == gjson.True
}

// isMarker knows the parts that only steer the framework, and are shown to nobody.
var isMarker = oneOf("stepstart", "cachepoint", "toolapprovalrequest", "toolapprovalresponse")

// isMedia reports whether a part is a picture or a sound, which holds no text that could be read.
func isMedia(kind string, part object) bool {
	medium, _, _ := strings.Cut(part.text("modality", "mimetype", "mediatype"), "/")
	return medium == "image" || medium == "audio" || oneOf("image", "imageurl", "inputimage", "inputaudio")(kind)
}

// resultText returns the text of a result that is a list of text blocks. Any other result is kept whole.
func resultText(result gjson.Result) string {
	if !result.IsArray() {
		return textOf(result)
	}
	var texts []string
	for _, raw := range result.Array() {
		block := objectOf(raw)
		kind := plainName(block.get("type").Str)
		text := block.get("text", "json")
		if kind == "text" && len(block) == 2 {
			text = block.get("text", "content")
		}
		if isText := strings.HasSuffix(kind, "text") || len(block) == 1; !isText || !text.Exists() {
			return result.Raw
		}
		texts = append(texts, textOf(text))
	}
	return strings.Join(texts, "\n")
}

// listedCalls returns the entries of a member that looks like calls. Counts and switches, such as
// parallel_tool_calls or the server_tool_use of a usage report, hold no text and so no call.
func listedCalls(value gjson.Result) []gjson.Result {
	return slices.DeleteFunc(value.Array(), func(entry gjson.Result) bool {
		if entry.Type != gjson.JSON {
			return entry.Str == ""
		}
		holdsText := func(m member) bool { return m.value.Type == gjson.String || m.value.Type == gjson.JSON }
		return entry.IsObject() && !slices.ContainsFunc(objectOf(entry), holdsText)
	})
}

// addCalls reads every member of a message that looks like calls.
func (r *reader) addCalls(c *content, message object) {
	for _, found := range message.search(namesCalls, maxSearchDepth) {
		// LangChain, for one, lists the same calls in several places. Each earlier call excuses one repeat.
		earlier := slices.Concat(c.closed, c.ToolCalls)
		for _, entry := range listedCalls(found.value) {
			call := r.readCall(objectOf(entry), found.written)
			if i := slices.IndexFunc(earlier, call.repeats); i >= 0 {
				earlier = slices.Delete(earlier, i, i+1)
			} else {
				c.addCall(call, objectOf(entry))
			}
		}
	}
}

// addCall also keeps the result that some forms put inside the call.
func (c *content) addCall(call ToolCall, written object) {
	c.ToolCalls = append(c.ToolCalls, call)
	if written.has(resultNames...) {
		c.results = append(c.results, slices.Concat(object{textMember("callid", call.ID)}, written))
	}
}

func (c ToolCall) repeats(other ToolCall) bool {
	return c.Function.Name == other.Function.Name && (c.ID == other.ID || c.ID == "" || other.ID == "")
}

// readCall reads OpenAI's nested call, or the flat one of Responses, Anthropic, Gemini, LangChain and others.
// Within names the member that lists it, or is "".
func (r *reader) readCall(call object, within string) ToolCall {
	id := call.text("callid", "toolcallid", "tooluseid", "id")
	if nested := call.get("function", "custom"); nested.IsObject() {
		call = objectOf(nested)
	}
	name := call.get("name", "toolname", "function").Str
	if own, isUIPart := strings.CutPrefix(call.get("type").Str, "tool-"); isUIPart && own != "call" {
		name = cmp.Or(name, own)
	}
	if name == "" {
		r.refuse(`%sa tool call has no name; write it as {"function": {"name": NAME, "arguments": ARGUMENTS}}`,
			lo.Ternary(within == "", "", fmt.Sprintf("in %.40q, ", within)))
	}
	if call.has("parseerror") { // Inspect logs {} in place of arguments that it could not read
		return NewToolCall(id, name, "null")
	}
	return NewToolCall(id, name, cmp.Or(call.text("arguments", "args", "input"), "{}"))
}
