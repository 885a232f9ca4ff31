package agent

import (
	"encoding/json"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
)

var headerName = regexp.MustCompile(`^[A-Za-z0-9!#$%&'*+.^_|~-]+$`)

// A serviceFile is the TOML that describes a service. docs/own-agent.md has its keys.
type serviceFile struct {
	url, request, reply, start string
	headers                    map[string]string
	listen                     string
	shared                     bool
	templates
}

func readServiceFile(path string) (*serviceFile, error) {
	text, err := textfile.Read(path, tomlfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	file := tomlfile.Parse(path, text)
	root := file.Root()
	root.Require("url", `the address to post each chat to, such as "http://127.0.0.1:8080/chat"`)
	root.Require("request", `the JSON to post, such as '{"text": "{message}", "tools_url": "{tools_url}"}'`)
	root.Require("reply", `the path to the reply's text in the service's JSON, such as "choices.0.message.content"`)
	f := &serviceFile{reply: root.String("reply"), start: root.String("start"), templates: newTemplates()}
	f.readURL(root.StringValue("url"))
	f.readRequest(root.StringValue("request"))
	f.readHeaders(root.Table("headers"))
	f.readTools(root.Table("tools"))
	if len(file.Problems()) == 0 && !f.shared && !f.uses("tools_url", "mcp_url") && (f.listen == "" || !f.uses("conversation_id")) {
		root.Errorf("request", "the agent is never told where its tools are; send it {tools_url} or {mcp_url}, or set tools.listen and either send {conversation_id} or set tools.shared")
	}
	problems := file.Problems()
	for i := range problems {
		problems[i].Source = hideCredentials(problems[i].Source)
	}
	return f, problems.Err()
}

var writtenCredential = regexp.MustCompile(`(?i)(://[^/@\s]*:|bearer |basic |(?:key|token|secret|password)"?\s*[=:]\s*["']?)([^\s"'@&$]{4,})`)

// hideCredentials masks what looks like a key in a line that an error quotes.
func hideCredentials(line string) string {
	return writtenCredential.ReplaceAllStringFunc(line, func(match string) string {
		parts := writtenCredential.FindStringSubmatch(match)
		return parts[1] + strings.Repeat("*", len(parts[2]))
	})
}

func (f *serviceFile) readURL(value *tomlfile.Value) {
	if f.url = value.Text(); f.url != "" && f.check(value, addressPlaceholders) {
		if _, err := f.target(values{}); err != nil {
			value.Errorf("url %v", err)
		}
	}
}

// target returns the URL to post a chat to.
func (f *serviceFile) target(v values) (*url.URL, error) {
	escaped := values{}
	for _, name := range addressPlaceholders {
		escaped[name] = url.QueryEscape(v[name])
	}
	return parseURL(f.fill(f.url, escaped))
}

func (f *serviceFile) readRequest(value *tomlfile.Value) {
	if f.request = value.Text(); f.request == "" {
		return
	}
	if syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(f.request), new(any))); broken {
		rest, _, _ := strings.Cut(f.request[max(0, syntax.Offset-1):], "\n")
		value.ErrorfAt(rest, `request is not JSON: %v; write each placeholder inside a string, as in "{message}"`, syntax)
		return
	}
	if f.check(value, slices.Concat(textPlaceholders, addressPlaceholders)) && !f.uses("message", "messages") {
		value.Errorf("request never sends the customer's words; put {message} or {messages} in it")
	}
}

func (f *serviceFile) readHeaders(table *tomlfile.Table) {
	f.headers = map[string]string{}
	for _, name := range table.Keys() {
		value := table.StringValue(name)
		f.headers[name] = value.Text()
		f.check(value, addressPlaceholders)
		if !headerName.MatchString(name) {
			table.Errorf(name, "%q cannot be a header's name; use letters, digits and hyphens", table.Name(name))
		}
		if strings.ContainsFunc(value.Text(), unicode.IsControl) {
			value.Errorf("a header cannot hold a line break or a control character; write it on one line")
		}
	}
}

func (f *serviceFile) readTools(table *tomlfile.Table) {
	f.listen, f.shared = table.String("listen"), table.Bool("shared")
	if f.shared {
		table.Require("listen", `the fixed address that the agent was set up with, such as "127.0.0.1:8765"`)
	}
	if f.listen == "" {
		return
	}
	if host, port, err := net.SplitHostPort(f.listen); err == nil && strings.EqualFold(host, "localhost") {
		f.listen = "127.0.0.1:" + port
	}
	if address, err := netip.ParseAddrPort(f.listen); err != nil || !address.Addr().IsLoopback() || address.Port() == 0 {
		table.Errorf("listen", `listen must be a loopback address and a port, such as "127.0.0.1:8765"; reach it from another machine through a tunnel`)
	}
}
