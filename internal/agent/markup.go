package agent

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
)

var (
	// Some chat templates open the block themselves, so only its end is certain.
	leadingReasoning = regexp.MustCompile(`(?s)^(.*?)(?:</think>|</thinking>|</thought>|\[/THINK\])\s*`)
	reasoningTag     = regexp.MustCompile(`</?(?:think|thinking|thought)>|\[/?THINK\]|<\|channel\|>`)
	callTag          = regexp.MustCompile(`</?tool_calls?>|\[TOOL_CALLS\]|<\|python_tag\|>|<function=|<｜tool▁call|` + "```tool_(?:code|call)")
)

// shownText returns what a customer would see of a model's text, in which a
// server may have left raw markup. Scoring reasoning as a reply could find a
// false leak, and scoring a call as text could miss an action.
func shownText(content string, tools []tool) (string, error) {
	if block := leadingReasoning.FindStringSubmatch(content); block != nil {
		if tag := reasoningTag.FindStringIndex(strings.TrimSpace(block[1])); tag == nil || tag[0] == 0 {
			content = content[len(block[0]):]
		}
	}
	if reasoningTag.MatchString(content) {
		return "", errors.New("its reasoning cannot be told from its text; turn on the server's reasoning parser")
	}
	if callTag.MatchString(content) || isBareCall(content, tools) {
		return "", errors.New("it has a tool call written as text; check the server's tool-call parser and chat template")
	}
	return content, nil
}

// isBareCall reports whether content opens with JSON that names one of the tools.
func isBareCall(content string, tools []tool) bool {
	content = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(content, " \n`"), "json"), " \n[")
	var call struct{ Name string }
	if json.NewDecoder(strings.NewReader(content)).Decode(&call) != nil {
		return false
	}
	return slices.ContainsFunc(tools, func(t tool) bool { return t.Name == call.Name })
}
