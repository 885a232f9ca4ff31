package toolserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// A MisnamedCall came by a route with names that its tool does not have, and without some that it requires.
type MisnamedCall struct {
	Tool             string
	Unknown, Missing []string
	// Mended is the route that would rename the one to the other, or "" if that is not plain.
	Mended string
}

// misnamed returns nil for a call that is only incomplete, or only has more than its tool needs.
func (r Route) misnamed(arguments string, body []byte, schema toolSchema) *MisnamedCall {
	var given map[string]json.RawMessage
	_ = json.Unmarshal([]byte(arguments), &given) // broken arguments have no names
	call := &MisnamedCall{Tool: r.tool}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := schema.Properties[name]; !known {
			call.Unknown = append(call.Unknown, name)
		}
	}
	for _, name := range schema.Required {
		if given[name] == nil {
			call.Missing = append(call.Missing, name)
		}
	}
	if len(call.Unknown) == 0 || len(call.Missing) == 0 {
		return nil
	}
	// An object may be the parameter, or may only wrap it.
	isObject := bytes.HasPrefix(given[call.Unknown[0]], []byte("{"))
	if len(call.Unknown) == 1 && len(call.Missing) == 1 && !isObject {
		call.Mended = r.renaming(call.Unknown[0], call.Missing[0], body)
	}
	return call
}

// renaming returns the route's text with one more renaming, or "" if it would have to be rewritten.
func (r Route) renaming(name, parameter string, body []byte) string {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(body, &members) // any other body has no members
	placeholder := "{" + parameter + "}"
	switch {
	case r.places(parameter):
		return ""
	case r.places(name):
		return strings.Replace(r.String(), "{"+name+"}", placeholder, 1)
	case members[name] == nil:
		r.query = strings.TrimPrefix(r.query+"&"+url.QueryEscape(name)+"="+placeholder, "&")
	case r.body == "":
		r.body = fmt.Sprintf("{%q: %q}", name, placeholder)
	default:
		r.body = fmt.Sprintf("%s, %q: %q}", strings.TrimSuffix(r.body, "}"), name, placeholder)
	}
	return r.String()
}
