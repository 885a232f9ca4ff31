package gate

import (
	"regexp"
	"strings"
)

// hidden stands in for each byte of a tag that shows nothing. The readers of details skip it.
const hidden = "\x00"

var (
	// The group after the tag tells the footnote in "0142<sup>1</sup>" from the ending in "14<sup>th</sup>".
	htmlTag   = regexp.MustCompile(`(?i)(</?([a-z][a-z0-9]*)(?: [^<>\n]{0,200})?/?>)([0-9]?)`)
	inlineTag = regexp.MustCompile(`(?i)^(?:a|b|i|u|em|strong|span|font|code|kbd|mark|small|nobr|wbr|sup|sub)$`)
	// unclosedTag matches a text that may end inside a tag.
	unclosedTag = regexp.MustCompile(`(?i)</?[a-z][a-z0-9]* [^<>\n]{0,200}$`)
)

// views gives a text as it is written and, if it has HTML tags, as a browser shows it. Both are
// needed: a tag may split a detail, as in `$<span class="p">40</span>`, and an attribute may hold one.
// An offset means the same place in both.
func views(text string) []string {
	if !strings.Contains(text, "<") {
		return []string{text}
	}
	rendered := htmlTag.ReplaceAllStringFunc(text, maskTag)
	if rendered == text {
		return []string{text}
	}
	return []string{text, rendered}
}

func maskTag(match string) string {
	parts := htmlTag.FindStringSubmatch(match)
	tag, name, digit := parts[1], strings.ToLower(parts[2]), parts[3]
	isFootnote := (name == "sup" || name == "sub") && tag[1] != '/' && digit != ""
	if inlineTag.MatchString(name) && !isFootnote {
		return strings.Repeat(hidden, len(tag)) + digit
	}
	return strings.Repeat("\n", len(tag)) + digit
}

// views gives the field once for each view of its text.
func (f field) views() []field {
	var fields []field
	for _, text := range views(f.text) {
		f.text = text
		fields = append(fields, f)
	}
	return fields
}
