package agent

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode"
)

var headerName = regexp.MustCompile(`^[A-Za-z0-9!#$%&'*+.^_|~-]+$`)

// ParseHeaders reads lines such as "Name: value". Its errors quote none, since a line may hold a key.
func ParseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		value = strings.TrimSpace(value)
		switch {
		case !found || !headerName.MatchString(name):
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
		value := redacted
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
