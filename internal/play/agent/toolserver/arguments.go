package toolserver

import (
	"bytes"
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"example.com/hearsay/internal/chat"
)

var pathParameter = regexp.MustCompile(`\{(\w+)(?:\.\.\.)?\}`)

func pathArguments(r *http.Request, pattern string) url.Values {
	found := url.Values{}
	for _, match := range pathParameter.FindAllStringSubmatch(pattern, -1) {
		found.Set(match[1], r.PathValue(match[1]))
	}
	return found
}

// arguments gathers a call's arguments from its path, query and body into one
// JSON object. A body that is neither an object nor a form is returned as it is,
// so that the call is recorded, and refused, as the agent made it.
func arguments(r *http.Request, body []byte, fromPath url.Values, types map[string]parameterType) string {
	texts := r.URL.Query()
	members := map[string]json.RawMessage{}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch {
	case len(bytes.TrimSpace(body)) == 0:
	case json.Unmarshal(body, &members) == nil && members != nil:
	case mediaType == "application/x-www-form-urlencoded" && bytes.ContainsRune(body, '='):
		form, _ := url.ParseQuery(string(body)) // the pairs that can be read
		maps.Copy(texts, form)
	default:
		return string(body)
	}
	maps.Copy(texts, fromPath)
	if len(texts) == 0 {
		return string(body)
	}
	merged := map[string]any{}
	for name, value := range members {
		merged[name] = value
	}
	for name, values := range texts {
		merged[name] = types[name].read(values)
	}
	encoded, _ := json.Marshal(merged) // only ever plain data
	return string(encoded)
}

// A parameterType is as much of a JSON Schema as is needed to give a URL's text its type.
type parameterType struct {
	// Type is a name, or a list of names.
	Type  any
	AnyOf []parameterType
	Items *parameterType
}

func parameterTypes(tools, name string) map[string]parameterType {
	var schema struct{ Properties map[string]parameterType }
	if tool, found := findTool(tools, name); found {
		_ = json.Unmarshal(tool.Parameters, &schema) // what cannot be read stays text
	}
	return schema.Properties
}

func findTool(tools, name string) (chat.ToolDefinition, bool) {
	definitions, _ := chat.ParseTools(tools) // a release is verified to hold sound ones
	i := slices.IndexFunc(definitions, func(d chat.ToolDefinition) bool { return d.Name == name })
	if i < 0 {
		return chat.ToolDefinition{}, false
	}
	return definitions[i], true
}

func (p parameterType) allows(name string) bool {
	names, _ := p.Type.([]any)
	return p.Type == any(name) || slices.Contains(names, any(name)) ||
		slices.ContainsFunc(p.AnyOf, func(option parameterType) bool { return option.allows(name) })
}

// read returns the value that a parameter's texts stand for.
func (p parameterType) read(texts []string) any {
	if p.allows("array") || len(texts) > 1 {
		var item parameterType
		if p.Items != nil {
			item = *p.Items
		}
		items := make([]any, len(texts))
		for i, text := range texts {
			items[i] = item.read([]string{text})
		}
		return items
	}
	text := texts[0]
	switch {
	case p.allows("boolean") && (text == "true" || text == "True"):
		return true
	case p.allows("boolean") && (text == "false" || text == "False"):
		return false
	case (p.allows("number") || p.allows("integer")) && json.Unmarshal([]byte(text), new(float64)) == nil:
		return json.RawMessage(text)
	}
	return text
}
