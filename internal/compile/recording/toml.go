package recording

import (
	"regexp"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
)

// quote writes a TOML string, as a literal one where that is easier to read.
func quote(text string) string {
	needsEscapes := strings.ContainsAny(text, "\"\\\n")
	switch {
	case !needsEscapes, strings.ContainsFunc(text, source.IsControl), strings.Contains(text, "'''"):
		// JSON's escapes are TOML's too, but JSON leaves this one character as it is.
		return strings.ReplaceAll(jsontree.NewString(text).JSON(), "\x7f", `\u007f`)
	case strings.ContainsAny(text, "'\n"):
		return "'''\n" + text + "'''"
	}
	return "'" + text + "'"
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func tomlKey(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return jsontree.NewString(name).JSON()
}

func tomlList(texts []string) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, jsontree.NewString(text).JSON())
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
