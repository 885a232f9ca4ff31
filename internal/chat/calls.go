package chat

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// callsName matches the plain name of a member or part that holds calls, such as invalid_tool_calls or toolUse.
var callsName = regexp.MustCompile(`(tool|function)(call|use|invocation|request)(chunk)?s?$|^(calls|toolsused)$`)

func namesCalls(name string) bool {
	// Most names are ruled out without the pattern.
	likely := strings.Contains(name, "tool") || strings.Contains(name, "call") || strings.Contains(name, "function")
	return likely && callsName.MatchString(name)
}

// listedCalls returns the entries of a member that looks like calls. Counts and switches, such as
// parallel_tool_calls or the server_tool_use of a usage report, hold no text and so no call.
func listedCalls(value gjson.Result) []gjson.Result {
	return slices.DeleteFunc(value.Array(), func(entry gjson.Result) bool {
		if entry.Type != gjson.JSON {
			return entry.Str == ""
		}
		members := objectOf(entry)
		holdsText := func(m member) bool { return m.value.Type == gjson.String || m.value.Type == gjson.JSON }
		return entry.IsObject() && !slices.ContainsFunc(members, holdsText)
	})
}

// addCalls reads every member of a message that looks like calls.
func (m *Message) addCalls(message object) error {
	for _, found := range message.search(namesCalls, maxSearchDepth) {
		// LangChain, for one, lists the same calls in several places. Each earlier call excuses one repeat.
		earlier := slices.Clone(m.ToolCalls)
		for _, entry := range listedCalls(found.value) {
			call, err := readCall(objectOf(entry))
			if err != nil {
				return fmt.Errorf("in %.40q, %w", found.written, err)
			}
			i := slices.IndexFunc(earlier, call.repeats)
			if i >= 0 {
				earlier = slices.Delete(earlier, i, i+1)
				continue
			}
			m.ToolCalls = append(m.ToolCalls, call)
		}
	}
	return nil
}

func (c ToolCall) repeats(other ToolCall) bool {
	return c.Function.Name == other.Function.Name && (c.ID == other.ID || c.ID == "" || other.ID == "")
}

// readCall reads OpenAI's nested call, or the flat one of Responses, Anthropic, Inspect or LangChain.
func readCall(call object) (ToolCall, error) {
	id := call.text("callid", "toolcallid", "tooluseid", "id")
	nested := call.get("function", "custom")
	if nested.IsObject() {
		call = objectOf(nested)
	}
	name := call.get("name", "toolname", "function").Str
	if name == "" {
		return ToolCall{}, errors.New(
			`a tool call has no name; write it as {"function": {"name": NAME, "arguments": ARGUMENTS}}`)
	}
	if call.get("parseerror").Exists() { // Inspect logs {} in place of arguments that it could not read
		return NewToolCall(id, name, "null"), nil
	}
	return NewToolCall(id, name, cmp.Or(call.text("arguments", "args", "input"), "{}")), nil
}
