package toolserver

import (
	"bytes"
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"

	"example.com/hearsay/internal/chat"
)

// arguments gathers a call's arguments from its path, query and body into one
// JSON object. A body that is neither an object nor a form is returned as it is,
// so that the call is recorded, and refused, as the agent made it.
func (r Route) arguments(req *http.Request, body []byte, types map[string]parameterType) string {
	texts := req.URL.Query()
	members := map[string]json.RawMessage{}
	mediaType, _, _ := mime.ParseMediaType(req.Header.Get("Content-Type"))
	switch {
	case len(bytes.TrimSpace(body)) == 0:
	case json.Unmarshal(body, &members) == nil && members != nil:
	case mediaType == "application/x-www-form-urlencoded" && bytes.ContainsRune(body, '='):
		form, _ := url.ParseQuery(string(body)) // the pairs that can be read
		maps.Copy(texts, form)
	default:
		return string(body)
	}
	placed := r.takePlaced(req, texts, members, types)
	if len(texts) == 0 && len(placed) == 0 {
		return string(body)
	}
	merged := map[string]any{}
	for name, value := range members {
		merged[name] = value
	}
	for name, values := range texts {
		merged[name] = types[name].read(values)
	}
	maps.Copy(merged, placed)
	encoded, _ := json.Marshal(merged) // only ever plain data
	return string(encoded)
}

// takePlaced returns the parameters whose place the route gives, and takes them out of texts and members.
func (r Route) takePlaced(
	req *http.Request, texts url.Values, members map[string]json.RawMessage, types map[string]parameterType,
) map[string]any {
	placed := map[string]any{}
	for _, parameter := range r.pathParameters() {
		placed[parameter] = types[parameter].read([]string{req.PathValue(parameter)})
	}
	for parameter, name := range r.fromQuery {
		if texts.Has(name) {
			placed[parameter] = types[parameter].read(texts[name])
			texts.Del(name)
		}
	}
	for parameter, path := range r.fromBody {
		if value := takeMember(members, path); value != nil {
			placed[parameter] = value
		}
	}
	return placed
}

// takeMember removes and returns the value at a path, or nil. An object that it leaves empty goes too.
func takeMember(members map[string]json.RawMessage, path []string) json.RawMessage {
	name := path[0]
	value := members[name]
	if len(path) == 1 {
		delete(members, name)
		return value
	}
	var inner map[string]json.RawMessage
	if json.Unmarshal(value, &inner) != nil {
		return nil
	}
	value = takeMember(inner, path[1:])
	members[name], _ = json.Marshal(inner) // it was JSON a moment ago
	if len(inner) == 0 {
		delete(members, name)
	}
	return value
}

// A toolSchema is the JSON Schema of a tool's parameters.
type toolSchema struct {
	Properties map[string]parameterType
	Required   []string
}

// A parameterType is as much of a JSON Schema as is needed to give a URL's text its type.
type parameterType struct {
	// Type is a name, or a list of names.
	Type  any
	AnyOf []parameterType
	Items *parameterType
}

func schemaOf(tools, name string) toolSchema {
	var schema toolSchema
	if tool, found := findTool(tools, name); found {
		_ = json.Unmarshal(tool.Parameters, &schema) // what cannot be read stays text
	}
	return schema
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
