package chat

import (
	"regexp"
	"strings"
)

var reasoningTag = regexp.MustCompile(`(?i)</?(?:think|thinking|thought|reasoning)>|\[/?think\]`)

// Shown returns what the customer sees of an assistant message's content: all
// but its hidden reasoning. Unclosed reports that the content ends inside
// reasoning. Package score states the rule.
func Shown(content string) (text string, unclosed bool) {
	if !strings.ContainsAny(content, "<[") {
		return content, false
	}
	var shown strings.Builder
	from := 0
	for i, tag := range reasoningTag.FindAllStringIndex(content, -1) {
		closing := content[tag[0]+1] == '/'
		switch {
		case !closing && !unclosed:
			shown.WriteString(content[from:tag[0]])
			shown.WriteByte(' ')
			unclosed = true
		case closing && (unclosed || i == 0):
			from, unclosed = tag[1], false
		}
	}
	if !unclosed {
		shown.WriteString(content[from:])
	}
	return shown.String(), unclosed
}
