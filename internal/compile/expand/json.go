package expand

import (
	"strings"

	"example.com/hearsay/internal/base/jsonstring"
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
		parts = append(parts, `"`, jsonstring.Escape(m.name), `":`, m.value)
	}
	return strings.Join(append(parts, "}"), "")
}

func array(values []string) string { return "[" + strings.Join(values, ",") + "]" }

func quote(text string) string { return `"` + jsonstring.Escape(text) + `"` }

func quoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return quoted
}
