package agent

import (
	"regexp"
	"strings"
)

// secrets returns what the file holds or refers to that must not be stored.
func (f *serviceFile) secrets() secrets {
	var found secrets
	for _, template := range []string{f.url, f.conversation.url} {
		if target, err := f.fillURL(template, values{}); err == nil {
			found.addURL(target)
		}
	}
	for _, value := range f.environment {
		found.add(value)
	}
	for name, value := range f.headers {
		words := strings.Fields(value)
		if len(words) > 0 && carriesCredential(name) {
			found.add(words[len(words)-1]) // the token of "Bearer TOKEN"
		}
	}
	if f.start != "" {
		found.addEnvironment()
	}
	return found
}

// The first group of each pattern is a credential that a user has written out. None takes a ${NAME}.
var writtenCredentials = []*regexp.Regexp{
	// http://ada:hush@host, but not the port of http://host:8080/chat
	regexp.MustCompile(`://[^/@:\s]*:([^\s"'${]+)@`),
	// Bearer hush
	regexp.MustCompile(`(?i)(?:bearer|basic) ([^\s"'&${]{4,})`),
	// ?code=hush
	regexp.MustCompile(`[?&][\w-]+=([^\s"'&${]{4,})`),
	// api_key = "hush"
	regexp.MustCompile(`(?i)(?:key|token|secret|password)"?\s*[=:]\s*["']?([^\s"'&${]{4,})`),
}

// hideCredentials masks what looks like a key in a line that an error quotes.
func hideCredentials(line string) string {
	masked := []byte(line)
	for _, pattern := range writtenCredentials {
		for _, at := range pattern.FindAllStringSubmatchIndex(line, -1) {
			start, end := at[2], at[3]
			copy(masked[start:end], strings.Repeat("*", end-start))
		}
	}
	return string(masked)
}
