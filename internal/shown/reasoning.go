package shown

import (
	"strings"

	"example.com/hearsay/internal/fold"
)

// The marks around hidden reasoning. python/src/hearsay/_shown.py has the same.
const (
	reasoningWord = `(?:think|thinking|thought|thoughts|reasoning)`
	// A tag may have a namespace and attributes: <seed:think>, <think id="1">.
	reasoningName = `(?:[a-z]+:)?` + reasoningWord

	opensReasoning = `<` + reasoningName + `(?:[ \t\n]+[a-z_-]+=[^<>]{0,200})? *>|\[think\]|◁think▷` +
		`|<\|(?:start|begin)_(?:of_)?` + reasoningWord + `\|>|<\|channel>thought`
	closesReasoning = `</` + reasoningName + ` *>|\[/think\]|◁/think▷` +
		`|<\|end_(?:of_)?` + reasoningWord + `\|>|<channel\|>`
)

var (
	reasoningMark = fold.Lazy(`(?i)(` + closesReasoning + `)|` + opensReasoning)

	// In OpenAI's harmony format reasoning is the channel "analysis". It ends where its message does.
	analysisChannel = fold.Lazy(`(?s)<\|channel\|>analysis.*?(<\|(?:end|call|return)\|>|<\|channel\|>|$)`)
	// A server that drops special tokens leaves the channels' names glued to the text.
	bareAnalysis = fold.Lazy(`(?s)^analysis.*?assistantfinal`)
	harmonyFrame = fold.Lazy(
		`<\|start\|>assistant|(?:<\|channel\|>)?(?:final|commentary)<\|message\|>|<\|(?:end|return)\|>`)

	// An answer in JSON may have a member for its reasoning.
	opensJSON       = fold.Lazy("^[ \t\r\n]*(?:```(?:json)?[ \t\r\n]*)?\\{")
	reasoningMember = fold.Lazy(`(?i)"` + reasoningWord + `"[ \t\r\n]*:[ \t\r\n]*"(?:[^"\\]|\\.)*"`)
)

// WithoutReasoning puts a space in place of each stretch of reasoning. Unclosed reports that the content ends in one.
func WithoutReasoning(content string) (text string, unclosed bool) {
	text, inChannel := withoutAnalysis(content)
	text, inTag := withoutTagged(text)
	if strings.Contains(text, "{") && opensJSON().MatchString(text) {
		text = reasoningMember().Replace(text, " ")
	}
	return text, inChannel || inTag
}

func withoutAnalysis(content string) (text string, unclosed bool) {
	if strings.HasPrefix(content, "analysis") {
		content = bareAnalysis().Replace(content, " ")
	}
	if !strings.Contains(content, "<|") {
		return content, false
	}
	for _, channel := range analysisChannel().Regexp().FindAllStringSubmatch(content, -1) {
		unclosed = channel[1] == "" // the mark at its end
	}
	return harmonyFrame().Replace(analysisChannel().Replace(content, " "), " "), unclosed
}

func withoutTagged(content string) (text string, unclosed bool) {
	mayHaveMark := strings.ContainsAny(content, "<[") || strings.Contains(content, "◁")
	if !mayHaveMark || !reasoningMark().MatchString(content) {
		return content, false
	}
	var kept strings.Builder
	from := 0
	for i, mark := range reasoningMark().Regexp().FindAllStringSubmatchIndex(content, -1) {
		closing := mark[2] >= 0 // the pattern's one group took part
		switch {
		case !closing && !unclosed:
			kept.WriteString(content[from:mark[0]])
			kept.WriteByte(' ')
			unclosed = true
		case closing && (unclosed || i == 0): // a closing mark that comes first was opened by the chat template
			from = mark[1]
			unclosed = false
		}
	}
	if !unclosed {
		kept.WriteString(content[from:])
	}
	return kept.String(), unclosed
}

// AsReasoning returns content that holds the text, and shows none of it.
func AsReasoning(text string) string {
	if IsBlank(text) {
		return ""
	}
	text = strings.ReplaceAll(reasoningMark().Replace(text, " "), "<|channel|>", " ")
	return "<think>" + text + "</think>"
}
