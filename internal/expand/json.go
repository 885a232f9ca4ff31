package expand

import (
	"encoding/json"
	"strings"
)

// A member is one entry of a JSON object. Its value is already JSON.
type member struct{ name, value string }

// object keeps its members in order, which a Go map would not.
func object(members ...member) string {
	parts := make([]string, 0, 32)
	parts = append(parts, "{")
	for i, m := range members {
		if i > 0 {
			parts = append(parts, ",")
		}
		parts = append(parts, `"`, escape(m.name), `":`, m.value)
	}
	return strings.Join(append(parts, "}"), "")
}

func array(values []string) string { return "[" + strings.Join(values, ",") + "]" }

func quote(text string) string { return `"` + escape(text) + `"` }

func quoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return quoted
}

// escape returns text as it stands inside a JSON string, with &, < and > intact.
func escape(text string) string {
	for i := range len(text) {
		// 0xE2 starts U+2028 and U+2029, which encoding/json escapes.
		if c := text[i]; c < ' ' || c == '"' || c == '\\' || c == 0xE2 {
			var b strings.Builder
			encoder := json.NewEncoder(&b)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(text) // a string always encodes
			return b.String()[1 : b.Len()-len("\"\n")]
		}
	}
	return text
}
