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

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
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
	wholeParameter = regexp.MustCompile(`^\{[^{}\s]+\}$`)
)

// A route serves a tool at the address that the agent's own backend has for it.
type route struct {
	tool string
	// method, path, query and body are the parts of the route as it was written.
	method, path, query, body string
	// parameters are those of the tool whose place the route gives, and inPath those that stand in its path.
	parameters, inPath []string
	// inQuery and inBody say, by the tool's parameter, where a request has it under another name.
	inQuery map[string]string
	inBody  map[string]jsontree.Path
}

// parseRoute reads a method and a path, and then perhaps a query and a JSON body.
// Each {name} in them stands where the request has that parameter of the tool.
func parseRoute(tool, text string) (r route, problem error) {
	parts := routeParts.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return r, errRouteShape
	}
	r = route{
		tool: tool, method: parts[1], path: parts[2], query: parts[3], body: parts[4],
		inQuery: map[string]string{}, inBody: map[string]jsontree.Path{},
	}
	r.inPath = lists.Map(pathParameter.FindAllStringSubmatch(r.path, -1), func(match []string) string { return match[1] })
	r.parameters = slices.Clone(r.inPath)
	// declare returns the name in "{name}". Any other text is malformed.
	declare := func(text string, malformed error) string {
		name := strings.Trim(text, "{}")
		if !wholeParameter.MatchString(text) {
			problem = cmp.Or(problem, malformed)
		} else if slices.Contains(r.parameters, name) {
			problem = cmp.Or(problem,
				fmt.Errorf("%s stands twice in the route; keep the place that it is to be read from", text))
		}
		r.parameters = append(r.parameters, name)
		return name
	}
	query, err := url.ParseQuery(r.query)
	if err != nil {
		return r, errRouteQuery
	}
	for _, name := range lists.Keys(query) {
		r.inQuery[declare(strings.Join(query[name], " "), errRouteQuery)] = name
	}
	if r.body == "" {
		return r, problem
	}
	body, err := jsontree.Parse(r.body)
	if err != nil || body.Kind != jsontree.Object {
		return r, cmp.Or(problem, errRouteBody)
	}
	body.Walk(func(path jsontree.Path, node *jsontree.Node) {
		if len(node.Members) == 0 {
			r.inBody[declare(node.Text, errRouteBody)] = slices.Clone(path)
		}
	})
	return r, problem
}

func (r route) String() string {
	text := r.method + " " + r.path
	if r.query != "" {
		text += "?" + r.query
	}
	return strings.TrimSpace(text + " " + r.body)
}

// addTo fails if the route cannot be told from those that the mux has.
func (r route) addTo(mux *http.ServeMux) (err error) {
	// ServeMux has no other way to refuse a pattern.
	defer func() {
		if recover() != nil {
			err = errRouteClash
		}
	}()
	mux.Handle(r.method+" "+strings.TrimSuffix(r.path, "/"), r)
	return nil
}

// ServeHTTP does nothing: the mux is only there to match a request, and to fill in its path values.
func (route) ServeHTTP(http.ResponseWriter, *http.Request) {}

// arguments gathers a call's arguments from its path, query and body into one
// JSON object. A body that is neither an object nor a form is returned as it is,
// so that the call is recorded, and refused, as the agent made it.
func (r route) arguments(req *http.Request, body []byte, schema gjson.Result) string {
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
	types := schema.Get("properties").Map()
	gathered := agent.Object{}
	for _, parameter := range r.inPath {
		gathered.Set(parameter, typed(types[parameter], req.PathValue(parameter)))
	}
	for parameter, name := range r.inQuery {
		if texts.Has(name) {
			gathered.Set(parameter, typed(types[parameter], texts[name]...))
			texts.Del(name)
		}
	}
	for parameter, path := range r.inBody {
		if value := takeMember(members, path); value != nil {
			gathered[parameter] = value
		}
	}
	if len(texts) == 0 && len(gathered) == 0 {
		return string(body)
	}
	for name, values := range texts {
		members.Set(name, typed(types[name], values...))
	}
	encoded, _ := json.Marshal(lo.Assign(members, gathered)) // only ever plain data
	return string(encoded)
}

// takeMember removes and returns the value at a path, or nil. An object that it leaves empty goes too.
func takeMember(members agent.Object, path jsontree.Path) json.RawMessage {
	name := path[0].Key
	value := members[name]
	var inner agent.Object
	if len(path) > 1 {
		if json.Unmarshal(value, &inner) != nil {
			return nil
		}
		value = takeMember(inner, path[1:])
		members.Set(name, inner)
	}
	if len(inner) == 0 {
		delete(members, name)
	}
	return value
}

// schemaOf returns the JSON Schema of a tool's parameters.
func schemaOf(tools, name string) (schema gjson.Result, found bool) {
	definitions, _ := chat.ParseTools(tools) // a release is verified to hold sound ones
	tool, found := lo.Find(definitions, func(d chat.ToolDefinition) bool { return d.Name == name })
	return gjson.ParseBytes(tool.Parameters), found
}

// typed returns the value that the texts of a URL stand for, by the schema of their parameter.
func typed(schema gjson.Result, texts ...string) any {
	switch text := texts[0]; {
	case allows(schema, "array") || len(texts) > 1:
		return lists.Map(texts, func(item string) any { return typed(schema.Get("items"), item) })
	case allows(schema, "boolean") && slices.Contains([]string{"true", "True", "false", "False"}, text):
		return strings.EqualFold(text, "true")
	case (allows(schema, "number") || allows(schema, "integer")) && json.Unmarshal([]byte(text), new(float64)) == nil:
		return json.RawMessage(text)
	}
	return texts[0]
}

// allows reports whether a schema names a type: alone, in a list, or in one of its alternatives.
func allows(schema gjson.Result, kind string) bool {
	return slices.ContainsFunc(schema.Get("type").Array(), func(name gjson.Result) bool { return name.Str == kind }) ||
		slices.ContainsFunc(schema.Get("anyOf").Array(), func(option gjson.Result) bool { return allows(option, kind) })
}

// misnamed returns advice for a call with names that its tool lacks, and without some that it requires.
// It returns "" for one that is only incomplete, or only has more than its tool needs.
func (r route) misnamed(arguments string, body []byte, schema gjson.Result) string {
	given := agent.ObjectOf([]byte(arguments))
	unknown := lists.Without(lists.Keys(given), lo.Keys(schema.Get("properties").Map())...)
	missing := lists.Without(lists.Map(schema.Get("required").Array(), gjson.Result.String), lo.Keys(given)...)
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
	case slices.Contains(r.parameters, parameter):
		return ""
	case slices.Contains(r.parameters, name):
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
