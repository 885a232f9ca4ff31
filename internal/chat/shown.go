package chat

import (
	"encoding/json"
	"html"
	"regexp"
	"strings"
)

// Shown returns what the customer sees of an assistant message's content: all but its hidden
// reasoning, after [Decode]. Unclosed reports that the content ends inside reasoning.
func Shown(content string) (text string, unclosed bool) {
	text, unclosed = withoutReasoning(content)
	return Decode(text), unclosed
}

// A tag with any other attribute stays, because a link's address or a picture's caption can give a detail.
const styling = `(?: +(?:class|style|id|lang|dir)=(?:"[^"<>]*"|'[^'<>]*'))* */?>`

var (
	// JSON inside JSON doubles the backslashes. The first alternative is a surrogate pair.
	jsonEscape = regexp.MustCompile(`\\+(?:u[dD][89abAB][0-9a-fA-F]{2}\\+u[dD][c-fC-F][0-9a-fA-F]{2}` +
		`|u[0-9a-fA-F]{4}|[nrt"/])`)
	backslashes = regexp.MustCompile(`\\+`)

	breakingTag = regexp.MustCompile(`(?i)</?(?:br|p|div|li|ul|ol|tr|td|th|table|h[1-6])` + styling)
	inlineTag   = regexp.MustCompile(`(?i)</?(?:b|i|u|em|strong|span|code|kbd|mark|small|nobr|wbr|sup|sub)` + styling)
	// The digit in "0142<sup>1</sup>" is a footnote, while "14<sup>th</sup>" is one word.
	raisedDigit = regexp.MustCompile(`(?i)<su[pb]` + styling + `([0-9])`)

	// Text that was escaped twice has "&amp;nbsp;".
	htmlEntity = regexp.MustCompile(`&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});`)

	// Fold turns raised, lowered and circled digits, ℠ and ™ into plain ones, which would lengthen the word before.
	footnoteMark = regexp.MustCompile(`[¹²³⁰⁴-⁹₀-₉①-⑳℠™]+`)
)

// Decode undoes what stands between a text and its reader: JSON escapes, HTML's formatting tags
// and its entities. It sets footnote marks apart from the word before them.
func Decode(text string) string {
	if strings.Contains(text, `\`) {
		text = jsonEscape.ReplaceAllStringFunc(text, unescapeJSON)
	}
	if strings.Contains(text, "<") {
		text = raisedDigit.ReplaceAllString(text, " $1")
		text = breakingTag.ReplaceAllString(text, "\n")
		text = inlineTag.ReplaceAllString(text, "")
	}
	if strings.Contains(text, "&") {
		text = htmlEntity.ReplaceAllStringFunc(text, unescapeHTML)
	}
	if !isASCII(text) {
		text = footnoteMark.ReplaceAllString(text, " $0")
	}
	return text
}

func unescapeJSON(escape string) string {
	var text string
	_ = json.Unmarshal([]byte(`"`+backslashes.ReplaceAllString(escape, `\`)+`"`), &text) // the pattern admits no other
	return text
}

func unescapeHTML(entity string) string {
	return html.UnescapeString("&" + htmlEntity.FindStringSubmatch(entity)[1] + ";")
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7F })
}
