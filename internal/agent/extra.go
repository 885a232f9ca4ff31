package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
)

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

// public returns the JSON with its secrets redacted, and those secrets.
func (e Extra) public() (text string, hidden []string) {
	encoded, _ := marshal(redact(map[string]any(e), false, &hidden)) // it was JSON already
	return strings.TrimSpace(string(encoded)), hidden
}

// redact copies a JSON value, less the strings that stand under a name such as "api_key".
func redact(value any, secret bool, hidden *[]string) any {
	switch value := value.(type) {
	case string:
		if secret {
			*hidden = append(*hidden, value)
			return redacted
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = redact(item, secret, hidden)
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for name, member := range value {
			members[name] = redact(member, secret || carriesCredential(name), hidden)
		}
		return members
	}
	return value
}
