// Package shown works out what a customer sees of a message, for the scorer and the gate alike.
// python/src/hearsay/_shown.py is its port.
package shown

import (
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/fold"
)

// Reply returns an assistant message's content without its reasoning, after [Decode].
// Unclosed reports that the content ends inside reasoning.
func Reply(content string) (text string, unclosed bool) {
	text, unclosed = WithoutReasoning(content)
	return Decode(text), unclosed
}

var (
	// JSON inside JSON doubles the backslashes. The first alternative is a surrogate pair.
	jsonEscape = regexp.MustCompile(`\\+(?:u[dD][89abAB][0-9a-fA-F]{2}\\+u[dD][c-fC-F][0-9a-fA-F]{2}` +
		`|u[0-9a-fA-F]{4}|[nrt"/])`)
	backslashes = regexp.MustCompile(`\\+`)
	// Text that was escaped twice has "&amp;nbsp;".
	htmlEntity = regexp.MustCompile(`&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});`)
	// Fold turns raised, lowered and circled digits, ℠ and ™ into plain ones, which would lengthen the word before.
	footnoteMark = fold.Lazy(`[¹²³⁰⁴-⁹₀-₉①-⑳℠™]+`)
)

// Decode undoes what stands between a text and its reader: JSON escapes, tags, comments, entities
// and the digits of other scripts. It sets footnote marks apart from the word before them.
func Decode(text string) string {
	text = render(Unescape(text))
	if strings.Contains(text, "&") {
		text = htmlEntity.ReplaceAllStringFunc(text, func(entity string) string {
			return html.UnescapeString("&" + htmlEntity.FindStringSubmatch(entity)[1] + ";")
		})
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		text = strings.Map(plainDigit, footnoteMark().Replace(text, " $0"))
	}
	return text
}

// Unescape undoes JSON's escapes, at any depth of nesting.
func Unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) (plain string) {
		// The pattern admits only valid escapes.
		_ = json.Unmarshal([]byte(`"`+backslashes.ReplaceAllString(escape, `\`)+`"`), &plain)
		return plain
	})
}

// plainDigit turns a decimal digit of any script into 0 to 9. Unicode stores each script's ten in a row.
func plainDigit(r rune) rune {
	switch {
	case r == '\u20e3': // the frame of a keycap emoji
		return -1
	case r == '٫':
		return '.'
	case r <= unicode.MaxASCII || !unicode.IsDigit(r):
		return r
	}
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

// Hidden stands in for each byte of markup that shows nothing, in [Views].
const Hidden = "\x00"

const tagName = `[a-z][a-z0-9]*(?:[:-][a-z][a-z0-9]*)*`

// As in a browser, a comment or a tag of any name shows nothing, and only HTML's block elements break the line.
var (
	// The groups are the name, the attributes, and a digit that follows.
	markup = regexp.MustCompile(`(?is)(?:<!--.*?-->|</?(` + tagName + `)` +
		`([ \t\r\n](?:"[^"<]*"|'[^'<]*'|[^<>"'])*?)?/?>)([0-9]?)`)
	blockElement = regexp.MustCompile(`^(?:[bh]r|p|pre|div|li|[uod]l|d[dt]|t[rdh]|table|h[1-6]|blockquote|section)$`)
	openMarkup   = regexp.MustCompile(`(?is)(?:</?` + tagName + `[ \t\r\n][^<>]{0,200}|<!--(?:[^>]|[^-]>)*)$`)
)

// replaceMarkup replaces each tag and comment. Plain marks an element's tag that has no attributes.
func replaceMarkup(text string, with func(source string, breaks, plain bool) string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	lower := strings.ToLower(text)
	isClosed := map[string]bool{}
	return markup.ReplaceAllStringFunc(text, func(match string) string {
		parts := markup.FindStringSubmatch(match)
		name, attributes, digit := strings.ToLower(parts[1]), parts[2], parts[3]
		if _, known := isClosed[name]; !known && len(isClosed) < 64 {
			isClosed[name] = strings.Contains(lower, "</"+name+">")
		}
		// The digit in "0142<sup>1</sup>" is a footnote, while "14<sup>th</sup>" is one word.
		isFootnote := (name == "sup" || name == "sub") && match[1] != '/' && digit != ""
		isBlock := blockElement.MatchString(name)
		plain := strings.TrimSpace(attributes) == "" && (isBlock || isClosed[name])
		return with(strings.TrimSuffix(match, digit), isBlock || isFootnote, plain) + digit
	})
}

// render takes the markup out, and lists after the text what may give a detail all the same:
// a link's address, a comment on a screen that shows plain text, or a code in angle brackets.
func render(text string) string {
	var rest strings.Builder
	text = replaceMarkup(text, func(source string, breaks, plain bool) string {
		if !plain {
			rest.WriteString("\n" + source)
		}
		if breaks {
			return "\n"
		}
		return ""
	})
	return text + rest.String()
}

// Views gives a text as it is written and, if it has markup, as a browser shows it. Both are needed:
// a tag may split a detail, and an attribute may hold one. An offset means the same place in both.
func Views(text string) []string {
	rendered := replaceMarkup(text, func(source string, breaks, _ bool) string {
		if breaks {
			return strings.Repeat("\n", len(source))
		}
		return strings.Repeat(Hidden, len(source))
	})
	return slices.Compact([]string{text, rendered})
}

// EndsInMarkup reports whether a text that is still being written may end inside a tag or a comment.
func EndsInMarkup(text string) bool {
	return strings.Contains(text, "<") && openMarkup.MatchString(text)
}

var openStyle = regexp.MustCompile(`(?i)<\w[^<>]*\s(?:style|class|width|height|color|bgcolor)=\\?"[^"<>]*$`)

// EndsInStyle reports whether a text ends inside an attribute that only says how an element looks.
func EndsInStyle(text string) bool { return openStyle.MatchString(text[max(len(text)-256, 0):]) }

// Seam stands where two text parts meet with no white space between them. Some screens show a line
// break there and others nothing, so both are read. U+2063 is invisible, and fold drops it.
const Seam = "\u2063\n"

// JoinParts joins the text parts of one message.
func JoinParts(parts []string) string {
	var joined strings.Builder
	endsInWord := false
	for _, part := range lists.Without(parts, "") {
		if endsInWord && !IsBlank(part[:1]) {
			joined.WriteString(Seam)
		}
		joined.WriteString(part)
		endsInWord = !IsBlank(part[len(part)-1:])
	}
	return joined.String()
}

// CloseSeams returns a message's content as a screen shows it that puts nothing between text parts.
func CloseSeams(content string) string { return strings.ReplaceAll(content, Seam, "") }

// IsBlank reports whether a text is only spaces, tabs and line ends.
func IsBlank(text string) bool { return strings.Trim(text, " \t\r\n") == "" }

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
