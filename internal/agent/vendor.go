package agent

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
)

// ErrNoKey is wrapped by the error of an agent that lacks only a key from the environment.
var ErrNoKey = errors.New("no API key")

// A vendor says where a model API is, and which variables hold its key.
type vendor struct {
	defaultURL   string
	urlVariable  string
	keyVariables []string
}

// An apiKey comes from the environment. Its value is "" if none was set.
type apiKey struct {
	variable, value string
	// advice says what to do if the server turns it down.
	advice string
}

// baseURL returns the only server to which the vendor's key may go.
func (v vendor) baseURL() (*url.URL, error) {
	base, err := parseURL(cmp.Or(os.Getenv(v.urlVariable), v.defaultURL))
	if err != nil {
		return nil, fmt.Errorf("%s %w", v.urlVariable, err)
	}
	return base, nil
}

// locate returns the vendor's server and key. Only the vendor's own host is
// known to need a key, and even there --header may carry it.
func (v vendor) locate(opts Options) (*url.URL, apiKey, error) {
	base, err := v.baseURL()
	if err != nil {
		return nil, apiKey{}, err
	}
	key, err := findKey(v.keyVariables...)
	if err != nil {
		return nil, apiKey{}, err
	}
	inHeader := opts.Header.Get("Authorization") != "" || opts.Header.Get("X-Api-Key") != ""
	atVendor := strings.HasPrefix(v.defaultURL, "https://"+base.Host)
	if atVendor && key.value == "" && !inHeader {
		return nil, apiKey{}, fmt.Errorf("%w; set %s", ErrNoKey, strings.Join(v.keyVariables, " or "))
	}
	return base, key, nil
}

// findKey returns the key in the first of the variables that is set.
func findKey(variables ...string) (apiKey, error) {
	for _, variable := range variables {
		value, err := secretIn(variable)
		if value != "" || err != nil {
			return apiKey{variable: variable, value: value, advice: "check the key in " + variable}, err
		}
	}
	return apiKey{advice: "no key was sent: set " + variables[0]}, nil
}

// trimPath takes each ending off a base URL in turn, for users who gave more of the path than is needed.
func trimPath(base *url.URL, endings ...string) {
	base.Path = strings.TrimRight(base.Path, "/")
	for _, ending := range endings {
		base.Path = strings.TrimSuffix(base.Path, "/"+ending)
	}
}
