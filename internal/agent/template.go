package agent

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/agent/toolserver"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/chat"
)

// Only a request's body can carry a case's text. A URL or a header may hold the rest.
var (
	textPlaceholders    = []string{"message", "instructions", "system", "messages", "tools"}
	addressPlaceholders = []string{"conversation_id", "tools_url", "mcp_url"}
	// The request that opens a conversation leaves out the customer's words, which would else come twice.
	openingPlaceholders = []string{"instructions", "system", "tools"}
)

var (
	// Other braces, such as those of a GraphQL query, are left alone.
	reference    = regexp.MustCompile(`\$?\{[A-Za-z_][A-Za-z0-9_]*\}`)
	doubleBraces = regexp.MustCompile(`\{\{ *[A-Za-z_.]+ *\}\}`)
	jsonString   = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// values are those of one chat, by the name of their placeholder.
type values map[string]string

// templates fills the texts of a service file, in which {name} is a value of
// the chat and ${NAME} one from the environment.
type templates struct {
	environment map[string]string
	used        map[string]bool
	// unset counts the references to variables that are not set.
	unset int
}

func newTemplates() templates {
	return templates{environment: map[string]string{}, used: map[string]bool{}}
}

// check records the problems of a text's references, and reports whether it has none.
func (t *templates) check(value *tomlfile.Value, allowed []string) bool {
	if doubled := doubleBraces.FindString(value.Text()); doubled != "" {
		value.ErrorfAt(doubled, "%s has double braces; "+
			"write {name} for a placeholder, and ${NAME} for an environment variable", doubled)
		return false
	}
	sound := true
	for _, ref := range reference.FindAllString(value.Text(), -1) {
		name := strings.Trim(ref, "${}")
		if ref[0] != '$' {
			t.used[strings.ToLower(name)] = true
			if !slices.Contains(allowed, strings.ToLower(name)) {
				value.ErrorfAt(ref, "%s is not a placeholder that can stand here; %s",
					ref, suggest.Advice(name, allowed))
				sound = false
			}
			continue
		}
		secret, err := secretIn(name)
		switch {
		case err != nil:
			value.ErrorfAt(ref, "%v", err)
		case secret == "":
			t.unset++
			value.ErrorfAt(ref, "the environment variable %s is not set; export it before the run", name)
		}
		t.environment[name] = secret
		sound = sound && secret != ""
	}
	return sound
}

func (t *templates) uses(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return t.used[name] })
}

// fill makes one pass, so what it puts in is never read as a reference.
func (t *templates) fill(text string, v values) string {
	return reference.ReplaceAllStringFunc(text, func(ref string) string {
		name := strings.Trim(ref, "${}")
		if ref[0] == '$' {
			return t.environment[name]
		}
		return v[strings.ToLower(name)]
	})
}

// fillURL escapes each value so that it can stand in a path as well as in a query.
func (t *templates) fillURL(text string, v values) (*url.URL, error) {
	escaped := values{}
	for _, name := range addressPlaceholders {
		escaped[name] = strings.ReplaceAll(url.QueryEscape(v[name]), "+", "%20")
	}
	return parseURL(t.fill(text, escaped))
}

// shownURL returns a URL for messages, with its placeholders and without its credentials.
func (t *templates) shownURL(text string) string {
	names := values{}
	for _, name := range addressPlaceholders {
		names[name] = "{" + name + "}"
	}
	target, err := t.fillURL(text, names)
	if err != nil {
		// A host cannot hold braces. The text was checked to be a URL without them.
		target, _ = t.fillURL(text, values{})
	}
	return publicURL(target)
}

// fillJSON fills each string of a JSON text and encodes it again, so no value
// can change the shape. Only "{messages}" and "{tools}", alone, become lists.
func (t *templates) fillJSON(text string, v values) json.RawMessage {
	return json.RawMessage(jsonString.ReplaceAllStringFunc(text, func(literal string) string {
		var s string
		_ = json.Unmarshal([]byte(literal), &s) // the text was checked to be JSON
		if strings.EqualFold(s, "{messages}") || strings.EqualFold(s, "{tools}") {
			return t.fill(s, v)
		}
		encoded, _ := marshal(t.fill(s, v))
		return string(encoded)
	}))
}

// valuesOf gives {messages} the history that a chat window has: the text, and no tool traffic.
func valuesOf(req Request, tools *toolserver.Chat) values {
	v := values{
		"conversation_id": tools.ID,
		"tools_url":       tools.ToolsURL,
		"mcp_url":         tools.MCPURL,
		"instructions":    req.Instructions,
		"tools":           req.Tools,
	}
	var history []chat.Message
	for _, message := range req.Messages {
		switch message.Role {
		case chat.System:
			v["system"] = message.Content
		case chat.User:
			v["message"] = message.Content
		}
		if message.Role != chat.Tool && len(message.ToolCalls) == 0 {
			history = append(history, chat.Message{Role: message.Role, Content: message.Content})
		}
	}
	encoded, _ := marshal(history) // only ever plain data
	v["messages"] = string(encoded)
	return v
}
