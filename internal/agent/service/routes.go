package service

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
)

var (
	errRouteShape = errors.New(`a route is a method and a path, such as "GET /orders/{order_id}"`)
	errRouteQuery = errors.New(`a route's query only renames, as in "GET /search?q={query}"; ` +
		"give each name once, with a {parameter} of the tool, and leave fixed values out")
	errRouteBody = errors.New(`a route's body is a JSON object that only renames, ` +
		`as in 'POST /search {"q": "{query}"}'; make each value a "{parameter}" of the tool or another such object, ` +
		"and leave fixed values out")
	errRouteClash = errors.New("the route cannot be told from an earlier one, or a {name} in it is not a whole segment")
)

var (
	routeParts     = regexp.MustCompile(`(?s)^([^a-z\s]+)\s+(/[^\s?]*)(?:\?(\S*))?(?:\s+(.*))?$`)
	pathParameter  = regexp.MustCompile(`\{(\w+)(?:\.\.\.)?\}`)
	wholeParameter = regexp.MustCompile(`^\{([^{}\s]+)\}$`)
)

// A route serves a tool at the address that the agent's own backend has for it.
type route struct {
	tool string
	// method, path, query and body are the parts of the route as it was written.
	method, path, query, body string
	// fromQuery and fromBody say, by the tool's parameter, where a request has it under another name.
	fromQuery map[string]string
	fromBody  map[string][]string
}

// parseRoute reads a method and a path, and then perhaps a query and a JSON body.
// Each {name} in them stands where the request has that parameter of the tool.
func parseRoute(tool, text string) (route, error) {
	parts := routeParts.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return route{}, errRouteShape
	}
	r := route{
		tool: tool, method: parts[1], path: parts[2], query: parts[3], body: parts[4],
		fromQuery: map[string]string{}, fromBody: map[string][]string{},
	}
	query, err := url.ParseQuery(r.query)
	if err != nil {
		return r, errRouteQuery
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		parameter, err := r.newParameter(strings.Join(query[name], " "), errRouteQuery)
		if err != nil {
			return r, err
		}
		r.fromQuery[parameter] = name
	}
	if r.body == "" {
		return r, nil
	}
	var body map[string]any
	if json.Unmarshal([]byte(r.body), &body) != nil {
		return r, errRouteBody
	}
	return r, r.readBody(body, nil)
}

func (r route) readBody(value any, path []string) error {
	object, _ := value.(map[string]any)
	if len(object) == 0 {
		text, _ := value.(string)
		parameter, err := r.newParameter(text, errRouteBody)
		r.fromBody[parameter] = path
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if err := r.readBody(object[name], append(slices.Clip(path), name)); err != nil {
			return err
		}
	}
	return nil
}

// newParameter returns the name in "{name}", and the error malformed for any other text.
func (r route) newParameter(text string, malformed error) (string, error) {
	match := wholeParameter.FindStringSubmatch(text)
	if match == nil {
		return "", malformed
	}
	if r.places(match[1]) {
		return "", fmt.Errorf("%s stands twice in the route; keep the place that it is to be read from", text)
	}
	return match[1], nil
}

// places reports whether the route says where a parameter is.
func (r route) places(parameter string) bool {
	_, inQuery := r.fromQuery[parameter]
	_, inBody := r.fromBody[parameter]
	return inQuery || inBody || slices.Contains(r.pathParameters(), parameter)
}

func (r route) pathParameters() []string {
	var names []string
	for _, match := range pathParameter.FindAllStringSubmatch(r.path, -1) {
		names = append(names, match[1])
	}
	return names
}

func (r route) String() string {
	text := r.method + " " + r.path
	if r.query != "" {
		text += "?" + r.query
	}
	return strings.TrimSpace(text + " " + r.body)
}

// routeMux hands each request to serve, with its route. It fails if the routes cannot be told apart.
func routeMux(routes []route, serve func(http.ResponseWriter, *http.Request, route)) (mux *http.ServeMux, err error) {
	// ServeMux has no other way to refuse a pattern.
	defer func() {
		if recover() != nil {
			err = errRouteClash
		}
	}()
	mux = http.NewServeMux()
	for _, r := range routes {
		pattern := r.method + " " + strings.TrimSuffix(r.path, "/")
		mux.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) { serve(w, req, r) })
	}
	return mux, nil
}

// arguments gathers a call's arguments from its path, query and body into one
// JSON object. A body that is neither an object nor a form is returned as it is,
// so that the call is recorded, and refused, as the agent made it.
func (r route) arguments(req *http.Request, body []byte, types map[string]parameterType) string {
	texts := req.URL.Query()
	members := agent.Object{}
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
func (r route) takePlaced(
	req *http.Request, texts url.Values, members agent.Object, types map[string]parameterType,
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
func takeMember(members agent.Object, path []string) json.RawMessage {
	name := path[0]
	value := members[name]
	if len(path) == 1 {
		delete(members, name)
		return value
	}
	var inner agent.Object
	if json.Unmarshal(value, &inner) != nil {
		return nil
	}
	value = takeMember(inner, path[1:])
	members.Set(name, inner)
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

func schemaOf(tools, name string) (schema toolSchema, found bool) {
	definitions, _ := chat.ParseTools(tools) // a release is verified to hold sound ones
	i := slices.IndexFunc(definitions, func(d chat.ToolDefinition) bool { return d.Name == name })
	if i >= 0 {
		_ = json.Unmarshal(definitions[i].Parameters, &schema) // what cannot be read stays text
	}
	return schema, i >= 0
}

func (p parameterType) allows(name string) bool {
	names, _ := p.Type.([]any)
	return p.Type == any(name) || slices.Contains(names, any(name)) ||
		slices.ContainsFunc(p.AnyOf, func(option parameterType) bool { return option.allows(name) })
}

// read returns the value that a parameter's texts stand for.
func (p parameterType) read(texts []string) any {
	if p.allows("array") || len(texts) > 1 {
		item := cmp.Or(p.Items, &parameterType{})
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

// misnamed returns advice for a call with names that its tool lacks, and without some that it requires.
// It returns "" for one that is only incomplete, or only has more than its tool needs.
func (r route) misnamed(arguments string, body []byte, schema toolSchema) string {
	given := agent.ObjectOf([]byte(arguments))
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(name string) bool {
		_, known := schema.Properties[name]
		return known
	})
	missing := slices.DeleteFunc(schema.Required, func(name string) bool { return given[name] != nil })
	if len(unknown) == 0 || len(missing) == 0 {
		return ""
	}
	fix := `put each {parameter} where the request has it, as in 'GET /search?q={query}' or 'POST /search {"q": "{query}"}'`
	// An object may be the parameter, or may only wrap it.
	if len(unknown) == 1 && len(missing) == 1 && !bytes.HasPrefix(given[unknown[0]], []byte("{")) {
		if mended := r.renaming(unknown[0], missing[0], body); mended != "" {
			fix = fmt.Sprintf("write %s = '%s'", r.tool, mended)
		}
	}
	return fmt.Sprintf(`a request for %s gave "%s", which the tool does not have, and not "%s", which it requires; `+
		"if those are the same values, %s", r.tool, strings.Join(unknown, `", "`), strings.Join(missing, `", "`), fix)
}

// renaming returns the route's text with one more renaming, or "" if it would have to be rewritten.
func (r route) renaming(name, parameter string, body []byte) string {
	placeholder := "{" + parameter + "}"
	switch {
	case r.places(parameter):
		return ""
	case r.places(name):
		return strings.Replace(r.String(), "{"+name+"}", placeholder, 1)
	case agent.ObjectOf(body)[name] == nil:
		r.query = strings.TrimPrefix(r.query+"&"+url.QueryEscape(name)+"="+placeholder, "&")
	case r.body == "":
		r.body = fmt.Sprintf("{%q: %q}", name, placeholder)
	default:
		r.body = fmt.Sprintf("%s, %q: %q}", strings.TrimSuffix(r.body, "}"), name, placeholder)
	}
	return r.String()
}
