// Package jsonstring spells text as it stands inside a JSON string.
package jsonstring

import (
	"encoding/json"
	"io"
	"strings"
)

// Escape escapes only what it has to, and leaves &, < and > intact.
func Escape(text string) string {
	for i := range len(text) {
		// 0xE2 starts U+2028 and U+2029, which encoding/json escapes.
		if c := text[i]; c < ' ' || c == '"' || c == '\\' || c == 0xE2 {
			var b strings.Builder
			encoder := NewEncoder(&b)
			_ = encoder.Encode(text) // a string always encodes
			return b.String()[1 : b.Len()-len("\"\n")]
		}
	}
	return text
}

// NewEncoder returns an encoder that leaves &, < and > intact.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
