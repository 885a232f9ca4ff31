package jsontree

import (
	"encoding/json"
	"io"
	"strings"
)

// Escape spells text as it stands inside a JSON string, and leaves &, < and > intact. Builds call it
// for every text, so it writes the three common escapes itself.
func Escape(text string) string {
	var b strings.Builder
	copied := 0
	for i := range len(text) {
		c := text[i]
		if !special[c] {
			continue
		}
		if c != '"' && c != '\\' && c != '\n' {
			return escapeWithEncoder(text)
		}
		if copied == 0 {
			b.Grow(len(text) + len(text)/4)
		}
		if c == '\n' {
			c = 'n'
		}
		b.WriteString(text[copied:i])
		b.WriteByte('\\')
		b.WriteByte(c)
		copied = i + 1
	}
	if copied == 0 {
		return text
	}
	b.WriteString(text[copied:])
	return b.String()
}

func escapeWithEncoder(text string) string {
	var b strings.Builder
	_ = NewEncoder(&b).Encode(text) // a string always encodes
	return strings.TrimSuffix(strings.TrimPrefix(b.String(), `"`), "\"\n")
}

// special marks the bytes that may need an escape.
var special = func() (set [256]bool) {
	for c := range set {
		// 0xE2 starts U+2028 and U+2029, which encoding/json escapes.
		set[c] = c < ' ' || c == '"' || c == '\\' || c == 0xE2
	}
	return set
}()

// NewEncoder returns an encoder that leaves &, < and > intact.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
