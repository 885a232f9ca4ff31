package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"example.com/hearsay/internal/agent/toolserver"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/chat"
)

// A serviceFile is the TOML that describes a service. docs/own-agent.md has its keys.
type serviceFile struct {
	url, request, start string
	headers             map[string]string
	// reply and usage are paths into the answer. In a stream, only events of the kind event hold the reply.
	reply, usage, event string
	listen              string
	shared              bool
	routes              []toolserver.Route
	// conversation is empty unless the service issues its own ids.
	conversation conversationTable
	templates
}

// A conversationTable says what to post where to open a conversation, and the path to its id in the answer.
type conversationTable struct{ url, request, id string }

// unsetVariables is the error of a file that is sound, but for variables that are not set.
type unsetVariables struct{ error }

func (unsetVariables) Is(target error) bool { return target == ErrNoKey }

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
	f := &serviceFile{
		reply:     root.String("reply"),
		usage:     cmp.Or(root.String("usage"), "usage"),
		event:     root.String("event"),
		start:     root.String("start"),
		templates: newTemplates(),
	}
	f.url = f.readURL(root.StringValue("url"))
	f.readRequest(root.StringValue("request"))
	f.readHeaders(root.Table("headers"))
	f.readTools(root.Table("tools"))
	if root.Has("conversation") {
		f.readConversation(root.Table("conversation"))
	}
	otherwiseSound := len(file.Problems()) == f.unset
	if otherwiseSound && !f.findsItsTools() {
		root.Errorf("request", "the agent is never told where its tools are; send it {tools_url} or {mcp_url}, "+
			"or set tools.listen and either send {conversation_id} or set tools.shared")
	}
	problems := file.Problems()
	for i := range problems {
		problems[i].Source = hideCredentials(problems[i].Source)
	}
	if f.unset > 0 && len(problems) == f.unset {
		return nil, unsetVariables{problems.Err()}
	}
	return f, problems.Err()
}

func (f *serviceFile) findsItsTools() bool {
	canBuildAddress := f.listen != "" && f.uses("conversation_id")
	return f.shared || f.uses("tools_url", "mcp_url") || canBuildAddress
}

// takesPlainText is true for the reply path "$", which stands for all of an event's data.
func (f *serviceFile) takesPlainText() bool { return len(pathSteps(f.reply)) == 0 }

// usageIn adds up the token counts at the usage path of an answer or an event.
func (f *serviceFile) usageIn(body []byte) chat.Usage {
	var total chat.Usage
	found, _ := valuesAt(body, f.usage) // a service need not report any
	for _, counts := range found {
		raw, _ := json.Marshal(counts)
		usage := readUsage(raw)
		total.InputTokens += usage.InputTokens
		total.OutputTokens += usage.OutputTokens
	}
	return total
}

func (f *serviceFile) readURL(value *tomlfile.Value) string {
	if value.Text() != "" && f.check(value, addressPlaceholders) {
		if _, err := f.fillURL(value.Text(), values{}); err != nil {
			value.Errorf("url %v", err)
		}
	}
	return value.Text()
}

func (f *serviceFile) readRequest(value *tomlfile.Value) {
	f.request = value.Text()
	if f.checkRequest(value, textPlaceholders) && !f.uses("message", "messages") {
		value.Errorf("request never sends the customer's words; put {message} or {messages} in it")
	}
}

// checkRequest records the problems of a body, and reports whether it is given and has none.
func (f *serviceFile) checkRequest(value *tomlfile.Value, texts []string) bool {
	request := value.Text()
	if request == "" {
		return false
	}
	err := json.Unmarshal([]byte(request), new(any))
	if syntax, broken := errors.AsType[*json.SyntaxError](err); broken {
		rest, _, _ := strings.Cut(request[max(0, syntax.Offset-1):], "\n")
		value.ErrorfAt(rest, `request is not JSON: %v; write each placeholder inside a string, as in "{message}"`,
			syntax)
		return false
	}
	return f.check(value, slices.Concat(texts, addressPlaceholders))
}

// readConversation comes last, so that only the placeholders of a message have been counted.
func (f *serviceFile) readConversation(table *tomlfile.Table) {
	table.Require("url", `the address that opens a conversation, such as "http://127.0.0.1:8080/sessions"`)
	table.Require("id", `the path to the new id in the service's JSON, such as "session_id"`)
	if table.Has("id") && !f.uses("conversation_id") {
		table.Errorf("id", "no message is sent with this id; put {conversation_id} in the url, "+
			"the request or the headers that are outside [conversation]")
	}
	request := table.StringValue("request")
	f.checkRequest(request, openingPlaceholders)
	f.conversation = conversationTable{
		url:     f.readURL(table.StringValue("url")),
		request: cmp.Or(request.Text(), "{}"),
		id:      table.String("id"),
	}
}

func (f *serviceFile) header(v values) http.Header {
	header := http.Header{}
	for name, value := range f.headers {
		header.Set(name, f.fill(value, v))
	}
	return header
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
	f.listen = table.String("listen")
	f.shared = table.Bool("shared")
	f.readRoutes(table.Table("routes"))
	if f.shared {
		table.Require("listen", `the fixed address that the agent was set up with, such as "127.0.0.1:8765"`)
	}
	if f.listen == "" {
		return
	}
	if host, port, err := net.SplitHostPort(f.listen); err == nil && strings.EqualFold(host, "localhost") {
		f.listen = "127.0.0.1:" + port
	}
	address, err := netip.ParseAddrPort(f.listen)
	if err != nil || !address.Addr().IsLoopback() || address.Port() == 0 {
		table.Errorf("listen", `listen must be a loopback address and a port, such as "127.0.0.1:8765"; `+
			"reach it from another machine through a tunnel")
	}
}

func (f *serviceFile) readRoutes(table *tomlfile.Table) {
	for _, key := range table.Keys() {
		value := table.StringValue(key)
		route, err := toolserver.ParseRoute(table.Name(key), value.Text())
		if err != nil {
			value.Errorf("%v", err)
			continue
		}
		routes := append(slices.Clip(f.routes), route)
		if err := toolserver.CheckRoutes(routes); err != nil {
			value.Errorf("%v", err)
			continue
		}
		f.routes = routes
	}
}
