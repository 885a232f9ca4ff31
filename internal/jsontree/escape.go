package jsontree

import (
	"encoding/json"
	"io"
	"strings"

	fast "github.com/segmentio/encoding/json"
)

// Escape spells text as it stands inside a JSON string, and leaves &, < and > intact.
func Escape(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r >= '\u2028' }) {
		return text
	}
	quoted := fast.AppendEscape(make([]byte, 0, len(text)+len(text)/4), text, 0)
	return string(quoted[1 : len(quoted)-1])
}

// NewEncoder returns an encoder that leaves &, < and > intact.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
