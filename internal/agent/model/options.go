package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/jsontree"
)

// ParseHeaders reads lines such as "Name: value". Its errors quote none, since a line may hold a key.
func ParseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		value = strings.TrimSpace(value)
		switch {
		case !found || !agent.HeaderName.MatchString(name):
			return nil, fmt.Errorf("number %d must be a name, a colon and a value, as in 'X-Team: support'", i+1)
		case value == "":
			return nil, fmt.Errorf("number %d has no value; is its variable set?", i+1)
		case strings.ContainsFunc(value, unicode.IsControl):
			return nil, fmt.Errorf("number %d holds a line break or a control character; write it on one line", i+1)
		case strings.EqualFold(name, "Host"):
			return nil, fmt.Errorf("number %d sets Host, which follows from the base URL; leave it out", i+1)
		}
		header.Add(name, value)
	}
	return header, nil
}

// isPublicHeader knows the headers that choose a behaviour. Any other may carry a key, whatever its name.
func isPublicHeader(name string) bool {
	return strings.HasSuffix(name, "-Beta") || strings.HasSuffix(name, "-Version")
}

func headerSettings(header http.Header) map[string]string {
	settings := map[string]string{}
	for name, values := range header {
		value := agent.Redacted
		if isPublicHeader(name) {
			value = strings.Join(values, ", ")
		}
		settings["header "+strings.ToLower(name)] = value
	}
	return settings
}

// headerSecrets returns each value, and its last word: the token of "Bearer TOKEN".
func headerSecrets(header http.Header) []string {
	var found []string
	for name, values := range header {
		if isPublicHeader(name) {
			continue
		}
		for _, value := range values {
			found = append(found, value, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	return found
}

// Extra holds members to merge into a request's body.
type Extra map[string]any

// ownMembers would change the test itself, and not how the model takes it.
var ownMembers = []string{
	"model", "messages", "input", "system", "instructions", "tools", "stream", "previous_response_id", "conversation",
}

// ParseExtra reads a JSON object.
func ParseExtra(text string) (Extra, error) {
	var extra Extra
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if !json.Valid([]byte(text)) || decoder.Decode(&extra) != nil || extra == nil {
		return nil, errors.New(`must be a JSON object, such as '{"top_p": 0.9}'`)
	}
	for _, name := range ownMembers {
		if _, given := extra[name]; given {
			return nil, fmt.Errorf("cannot set %q, which would change what is tested; leave it out", name)
		}
	}
	return extra, nil
}

// mergeInto follows JSON Merge Patch: objects are merged, and null removes a member.
func (e Extra) mergeInto(target map[string]any) {
	for name, value := range e {
		switch value := value.(type) {
		case nil:
			delete(target, name)
		case map[string]any:
			inner, _ := target[name].(map[string]any)
			merged := map[string]any{}
			maps.Copy(merged, inner)
			Extra(value).mergeInto(merged)
			target[name] = merged
		default:
			target[name] = value
		}
	}
}

// public returns the JSON less the strings that stand under a name such as "api_key", and those secrets.
func (e Extra) public() (text string, hidden []string) {
	encoded, _ := agent.Marshal(e) // it was JSON already
	root, err := jsontree.Parse(string(encoded))
	if err != nil {
		return agent.Redacted, nil // it is nested too deeply to tell
	}
	isCredential := func(step jsontree.Step) bool { return agent.IsCredential(step.Key) }
	root.Walk(func(path jsontree.Path, node *jsontree.Node) {
		if node.Kind == jsontree.String && slices.ContainsFunc(path, isCredential) {
			hidden = append(hidden, node.Text)
			node.Text = agent.Redacted
		}
	})
	return root.JSON(), hidden
}
