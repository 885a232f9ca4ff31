package chat

import "fmt"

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
