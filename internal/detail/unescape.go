package detail

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^" + anyOf(
		`&(?:amp;)*#?\w{1,10};`,                     // an HTML entity, also one that was escaped again: "&amp;nbsp;"
		`%(?:2[b-fB-F]|3[aA]|40)`,                   // a mark in a link: "%40"
		`\\{1,8}(?:u[0-9a-fA-F]{4}|[nrt[:punct:]])`, // JSON's and Markdown's, at any depth of nesting
		`</?(?:b|i|u|em|strong|span|code|mark|wbr|br|p) ?/?>`,
	))
})

const longestEscape = 24

// unescape gives what the character or escape at text[at] shows, and its size.
func unescape(text string, at int) (shown string, size int) {
	s := text[at:]
	switch s[0] {
	case '`':
		return "", 1
	case '*':
		if at > 0 && isDigit(text[at-1]) && len(s) > 1 && isDigit(s[1]) {
			return "*", 1 // a product, as in 2*150
		}
		return "", 1
	case '&', '%', '\\', '<':
		if escape := escapes().FindString(head(s, longestEscape)); escape != "" {
			return decodeEscape(escape), len(escape)
		}
	}
	_, size = utf8.DecodeRuneInString(s)
	return s[:size], size
}

func decodeEscape(escape string) string {
	body := strings.TrimLeft(escape[1:], `\`)
	switch {
	case escape[0] == '&':
		innermost := strings.LastIndexByte(escape[:len(escape)-1], ';')
		return html.UnescapeString("&" + escape[max(innermost, 0)+1:])
	case escape[0] == '<':
		if tag := strings.Trim(escape, "</ >"); tag == "br" || tag == "p" {
			return "\n"
		}
		return ""
	case body == "n" || body == "r":
		return "\n"
	case body == "t":
		return " "
	case len(body) <= 1:
		return body
	}
	code, _ := strconv.ParseUint(strings.TrimPrefix(body, "u"), 16, 16) // the pattern lets only hex digits through
	return string(rune(code))
}
