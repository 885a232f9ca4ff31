package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/jsontree"
)

// CheckOptions refuses options that none of the named agents would use, or that would reach the wrong server.
func CheckOptions(o agent.Options, names []string) error {
	vendorOf := func(name string) *vendor { return vendors[strings.Split(name, ":")[0]] }
	named := lo.Compact(lo.Uniq(lists.Map(names, vendorOf)))
	forOneVendor := len(o.Header) > 0 || len(o.Extra) > 0
	switch {
	case o.BaseURL != "" && !slices.Contains(named, &openAI):
		return fmt.Errorf("--base-url is only for openai: and openai-responses: agents; "+
			"to move another provider, set %s or %s", anthropic.urlVariable, gemini.urlVariable)
	case len(named) == 0 && (forOneVendor || o.Effort != ""):
		return errors.New("--effort, --header and --extra are only for a model, such as openai:MODEL; " +
			"a service takes its headers from its file")
	case len(named) > 1 && forOneVendor:
		return errors.New("--header and --extra would go to several vendors, with any key that they hold; " +
			"play each vendor with a command of its own")
	}
	return nil
}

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

// ownMembers would change the test itself, and not how the model takes it.
var ownMembers = []string{
	"model", "messages", "input", "system", "instructions", "tools", "stream", "previous_response_id", "conversation",
}

// ParseExtra reads a JSON object.
func ParseExtra(text string) (map[string]any, error) {
	var extra map[string]any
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

// mergePatch follows JSON Merge Patch: objects are merged, and null removes a member.
func mergePatch(target, patch object) object {
	merged := lo.Assign(target)
	for name, value := range patch {
		merged[name] = value
		if inner, isObject := value.(object); isObject {
			earlier, _ := target[name].(object)
			merged[name] = mergePatch(earlier, inner)
		} else if value == nil {
			delete(merged, name)
		}
	}
	return merged
}

// publicOptions returns the options that were given, as settings. What it leaves out of them it adds to secrets.
func publicOptions(opts agent.Options, secrets *agent.Secrets) map[string]string {
	settings := map[string]string{}
	for name, values := range opts.Header {
		shown := strings.Join(values, ", ")
		// These choose a behaviour. Any other header may carry a key, whatever its name.
		if !strings.HasSuffix(name, "-Beta") && !strings.HasSuffix(name, "-Version") {
			shown = agent.Redacted
			for _, value := range values {
				secrets.Add(value, value[strings.LastIndexByte(value, ' ')+1:]) // the token of "Bearer TOKEN"
			}
		}
		settings["header "+strings.ToLower(name)] = shown
	}
	if opts.Temperature != nil {
		settings["temperature"] = strconv.FormatFloat(*opts.Temperature, 'g', -1, 64)
	}
	if opts.Effort != "" {
		settings["effort"] = opts.Effort
	}
	if len(opts.Extra) > 0 {
		text := publicExtra(opts.Extra, secrets)
		settings["extra"] = secrets.Scrub(text)
	}
	return settings
}

// publicExtra moves the strings that stand under a name such as "api_key" to secrets, and returns the rest as JSON.
func publicExtra(extra map[string]any, secrets *agent.Secrets) string {
	root, err := jsontree.Parse(string(jsontree.Line(extra)))
	if err != nil {
		return agent.Redacted // it is nested too deeply to tell
	}
	isCredential := func(step jsontree.Step) bool { return agent.IsCredential(step.Key) }
	root.Walk(func(path jsontree.Path, node *jsontree.Node) {
		if node.Kind == jsontree.String && slices.ContainsFunc(path, isCredential) {
			secrets.Add(node.Text)
			node.Text = agent.Redacted
		}
	})
	return root.JSON()
}
