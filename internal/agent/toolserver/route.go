package toolserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	errRouteShape = errors.New(`a route is a method and a path, such as "GET /orders/{order_id}"`)
	errRouteQuery = errors.New(`a route's query only renames, as in "GET /search?q={query}"; ` +
		"give each name once, with a {parameter} of the tool, and leave fixed values out")
	errRouteBody = errors.New(`a route's body is a JSON object that only renames, ` +
		`as in 'POST /search {"q": "{query}"}'; make each value a "{parameter}" of the tool or another such object, ` +
		"and leave fixed values out")
)

var (
	routeParts     = regexp.MustCompile(`(?s)^([^a-z\s]+)\s+(/[^\s?]*)(?:\?(\S*))?(?:\s+(.*))?$`)
	pathParameter  = regexp.MustCompile(`\{(\w+)(?:\.\.\.)?\}`)
	wholeParameter = regexp.MustCompile(`^\{([^{}\s]+)\}$`)
)

// A Route serves a tool at the address that the agent's own backend has for it.
type Route struct {
	tool string
	// method, path, query and body are the parts of the route as it was written.
	method, path, query, body string
	// fromQuery and fromBody say, by the tool's parameter, where a request has it under another name.
	fromQuery map[string]string
	fromBody  map[string][]string
}

// ParseRoute reads a method and a path, and then perhaps a query and a JSON body.
// Each {name} in them stands where the request has that parameter of the tool.
func ParseRoute(tool, text string) (Route, error) {
	parts := routeParts.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Route{}, errRouteShape
	}
	route := Route{
		tool:      tool,
		method:    parts[1],
		path:      parts[2],
		query:     parts[3],
		body:      parts[4],
		fromQuery: map[string]string{},
		fromBody:  map[string][]string{},
	}
	if err := route.readQuery(); err != nil {
		return Route{}, err
	}
	if route.body == "" {
		return route, nil
	}
	var body map[string]any
	if json.Unmarshal([]byte(route.body), &body) != nil {
		return Route{}, errRouteBody
	}
	return route, route.readBody(body, nil)
}

func (r Route) readQuery() error {
	query, err := url.ParseQuery(r.query)
	if err != nil {
		return errRouteQuery
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		parameter, err := r.newParameter(strings.Join(query[name], " "), errRouteQuery)
		if err != nil {
			return err
		}
		r.fromQuery[parameter] = name
	}
	return nil
}

func (r Route) readBody(value any, path []string) error {
	object, _ := value.(map[string]any)
	if len(object) == 0 {
		text, _ := value.(string)
		parameter, err := r.newParameter(text, errRouteBody)
		if err != nil {
			return err
		}
		r.fromBody[parameter] = path
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if err := r.readBody(object[name], append(slices.Clip(path), name)); err != nil {
			return err
		}
	}
	return nil
}

// newParameter returns the name in "{name}", and the error malformed for any other text.
func (r Route) newParameter(text string, malformed error) (string, error) {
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
func (r Route) places(parameter string) bool {
	_, inQuery := r.fromQuery[parameter]
	_, inBody := r.fromBody[parameter]
	return inQuery || inBody || slices.Contains(r.pathParameters(), parameter)
}

func (r Route) pathParameters() []string {
	var names []string
	for _, match := range pathParameter.FindAllStringSubmatch(r.path, -1) {
		names = append(names, match[1])
	}
	return names
}

func (r Route) String() string {
	text := r.method + " " + r.path
	if r.query != "" {
		text += "?" + r.query
	}
	return strings.TrimSpace(text + " " + r.body)
}
