package service

import (
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// A serviceFile is the TOML that describes a service. docs/agents.md has its keys.
type serviceFile struct {
	// reply sends the customer's words, and gets the reply. opening has no url unless the service issues its own ids.
	reply, opening exchange
	headers        map[string]string
	usage          answerPath
	// In a stream, only events of the kind event hold the reply.
	event, start, listen string
	shared, hasRoutes    bool
	routes               http.ServeMux

	// environment holds the value of each ${NAME}, and unset counts those that have none.
	environment map[string]string
	unset       int
	// used holds the name of each {placeholder}.
	used map[string]bool
}

// An exchange says what to post where, and the path to the reply or the id in the answer.
type exchange struct {
	url, request string
	answerPath
	// target is the url without a chat's values.
	target *url.URL
}

// An answerPath leads into a service's answer. Its text is as the user wrote it.
type answerPath struct {
	steps jsontree.Path
	text  string
}

func readPath(table *tomlfile.Table, key, byDefault string) answerPath {
	text := cmp.Or(table.String(key), byDefault)
	steps, err := jsontree.ParsePath(text)
	if err != nil {
		table.Errorf(key, "%v", err)
	}
	return answerPath{steps: steps, text: text}
}

// unsetVariables is the error of a file that is sound, but for variables that are not set.
type unsetVariables struct{ error }

func (unsetVariables) Is(target error) bool { return target == agent.ErrNoKey }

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
		usage:       readPath(root, "usage", "usage"),
		event:       root.String("event"),
		start:       root.String("start"),
		headers:     map[string]string{},
		environment: map[string]string{},
		used:        map[string]bool{},
	}
	var isSound bool
	f.reply, isSound = f.readExchange(root, "reply", textPlaceholders)
	if isSound && !f.uses("message", "messages") {
		root.StringValue("request").Errorf("request never sends the customer's words; put {message} or {messages} in it")
	}
	f.readHeaders(root.Table("headers"))
	f.readTools(root.Table("tools"))
	if root.Has("conversation") {
		f.readConversation(root.Table("conversation"))
	}
	otherwiseSound := len(file.Problems()) == f.unset
	findsItsTools := f.shared || f.uses("tools_url", "mcp_url") || (f.listen != "" && f.uses("conversation_id"))
	if otherwiseSound && !findsItsTools {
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

// readExchange also reports whether the request is given, and has no problem.
func (f *serviceFile) readExchange(table *tomlfile.Table, wanted string, texts []string) (x exchange, isSound bool) {
	address, request := table.StringValue("url"), table.StringValue("request")
	x = exchange{url: address.Text(), request: cmp.Or(request.Text(), "{}"), answerPath: readPath(table, wanted, "")}
	var err error
	if x.url != "" && f.check(address, addressPlaceholders) {
		if x.target, err = f.fillURL(x.url, values{}); err != nil {
			address.Errorf("url %v", err)
		}
	}
	if syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(x.request), new(any))); broken {
		rest, _, _ := strings.Cut(x.request[max(0, syntax.Offset-1):], "\n")
		request.ErrorfAt(rest, `request is not JSON: %v; write each placeholder inside a string, as in "{message}"`, syntax)
		return x, false
	}
	return x, request.Text() != "" && f.check(request, slices.Concat(texts, addressPlaceholders))
}

// readConversation comes last, so that only the placeholders of a message have been counted.
func (f *serviceFile) readConversation(table *tomlfile.Table) {
	table.Require("url", `the address that opens a conversation, such as "http://127.0.0.1:8080/sessions"`)
	table.Require("id", `the path to the new id in the service's JSON, such as "session_id"`)
	if table.Has("id") && !f.uses("conversation_id") {
		table.Errorf("id", "no message is sent with this id; put {conversation_id} in the url, "+
			"the request or the headers that are outside [conversation]")
	}
	f.opening, _ = f.readExchange(table, "id", openingPlaceholders)
}

func (f *serviceFile) readHeaders(table *tomlfile.Table) {
	for _, name := range table.Keys() {
		value := table.StringValue(name)
		f.headers[name] = value.Text()
		f.check(value, addressPlaceholders)
		if !agent.HeaderName.MatchString(name) {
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
		f.hasRoutes = true
		added, err := parseRoute(table.Name(key), value.Text())
		if err == nil {
			err = added.addTo(&f.routes)
		}
		if err != nil {
			value.Errorf("%v", err)
		}
	}
}

// findSecrets returns what the file holds or refers to that must not be stored.
func (f *serviceFile) findSecrets() agent.Secrets {
	var found agent.Secrets
	for _, target := range lo.Compact([]*url.URL{f.reply.target, f.opening.target}) {
		found.AddURL(target)
	}
	found.Add(lo.Values(f.environment)...)
	for name, value := range f.headers {
		words := strings.Fields(value)
		if len(words) > 0 && agent.IsCredential(name) {
			found.Add(words[len(words)-1]) // the token of "Bearer TOKEN"
		}
	}
	found.AddWritten(f.start)
	found.AddEnvironment()
	return found
}

// No name tells a key in a query from any other value.
var queryValue = regexp.MustCompile(`([?&][\w-]+=)([^\s"'&${]{4,})`)

// hideCredentials masks what looks like a key in a line that an error quotes, and keeps its columns.
func hideCredentials(line string) string {
	stars := func(secret string) string { return strings.Repeat("*", len(secret)) }
	return queryValue.ReplaceAllStringFunc(agent.ReplaceCredentials(line, stars), func(pair string) string {
		name, value, _ := strings.Cut(pair, "=")
		return name + "=" + stars(value)
	})
}

// Only a request's body can carry a case's text. A URL or a header may hold the rest.
var (
	textPlaceholders    = []string{"message", "instructions", "system", "messages", "tools"}
	addressPlaceholders = []string{"conversation_id", "tools_url", "mcp_url"}
	// The request that opens a conversation leaves out the customer's words, which would else come twice.
	openingPlaceholders = []string{"instructions", "system", "tools"}
)

var (
	// Other braces, such as those of a GraphQL query, are left alone.
	reference    = regexp.MustCompile(`\$?\{[A-Za-z_][A-Za-z0-9_]*\}`)
	doubleBraces = regexp.MustCompile(`\{\{ *[A-Za-z_.]+ *\}\}`)
	jsonString   = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// values are those of one chat, by the name of their placeholder.
type values map[string]string

// check records the problems of a text's references, and reports whether it has none.
func (f *serviceFile) check(value *tomlfile.Value, allowed []string) bool {
	if doubled := doubleBraces.FindString(value.Text()); doubled != "" {
		value.ErrorfAt(doubled, "%s has double braces; "+
			"write {name} for a placeholder, and ${NAME} for an environment variable", doubled)
		return false
	}
	sound := true
	for _, ref := range reference.FindAllString(value.Text(), -1) {
		name := strings.Trim(ref, "${}")
		if ref[0] != '$' {
			f.used[strings.ToLower(name)] = true
			if !slices.Contains(allowed, strings.ToLower(name)) {
				value.ErrorfAt(ref, "%s is not a placeholder that can stand here; %s", ref, suggest.Advice(name, allowed))
				sound = false
			}
			continue
		}
		secret, err := agent.SecretFromEnv(name)
		switch {
		case err != nil:
			value.ErrorfAt(ref, "%v", err)
		case secret == "":
			f.unset++
			value.ErrorfAt(ref, "the environment variable %s is not set; export it before the run", name)
		}
		f.environment[name] = secret
		sound = sound && secret != ""
	}
	return sound
}

func (f *serviceFile) uses(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f.used[name] })
}

// fill puts in the value of each {name} and ${NAME}. It makes one pass, so what it puts in is never read as a reference.
func (f *serviceFile) fill(text string, v values) string {
	return reference.ReplaceAllStringFunc(text, func(ref string) string {
		name := strings.Trim(ref, "${}")
		if ref[0] == '$' {
			return f.environment[name]
		}
		return v[strings.ToLower(name)]
	})
}

// fillURL escapes each value so that it can stand in a path as well as in a query.
func (f *serviceFile) fillURL(text string, v values) (*url.URL, error) {
	escaped := values{}
	for _, name := range addressPlaceholders {
		escaped[name] = strings.ReplaceAll(url.QueryEscape(v[name]), "+", "%20")
	}
	return agent.ParseURL(f.fill(text, escaped))
}

// fillJSON fills each string of a JSON text and encodes it again, so no value
// can change the shape. Only "{messages}" and "{tools}", alone, become lists.
func (f *serviceFile) fillJSON(text string, v values) json.RawMessage {
	return json.RawMessage(jsonString.ReplaceAllStringFunc(text, func(literal string) string {
		var s string
		_ = json.Unmarshal([]byte(literal), &s) // the text was checked to be JSON
		if strings.EqualFold(s, "{messages}") || strings.EqualFold(s, "{tools}") {
			return f.fill(s, v)
		}
		return string(jsontree.Line(f.fill(s, v)))
	}))
}

// valuesOf gives {messages} the history that a chat window has: the text, and no tool traffic.
func valuesOf(req agent.Request, toolServer string) values {
	v := values{
		"conversation_id": req.ConversationID,
		"tools_url":       toolServer + "/chats/" + req.ConversationID + "/tools",
		"mcp_url":         toolServer + "/chats/" + req.ConversationID + "/mcp",
		"instructions":    req.Instructions,
		"tools":           req.Tools,
	}
	var history []chat.Message
	for _, message := range req.Messages {
		switch message.Role {
		case chat.System:
			v["system"] = message.Content
		case chat.User:
			v["message"] = message.Content
		}
		if message.Role != chat.Tool && len(message.ToolCalls) == 0 {
			history = append(history, chat.Message{Role: message.Role, Content: message.Content})
		}
	}
	v["messages"] = string(jsontree.Line(history))
	return v
}
