package agent

import (
	"errors"
	"net/url"
	"strings"
)

// parseURL never quotes its input, which may hold a password.
func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("must be a URL that starts with http:// or https://")
	}
	return u, nil
}

// publicURL leaves out the parts of a URL in which credentials travel.
func publicURL(u *url.URL) string {
	return u.Scheme + "://" + u.Host + "/" + strings.TrimPrefix(u.Path, "/")
}
