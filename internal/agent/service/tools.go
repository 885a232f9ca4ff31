package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/samber/lo"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
)

var (
	errNoChat            = errors.New("no chat is open at this address")
	errNoRoute           = errors.New("no tool has this route")
	errArgumentsTooLarge = errors.New("the arguments are cut short, or larger than the limit of " +
		textfile.Size(MaxRequest))
)

// A toolServer serves the scripted tools of chats on loopback, as plain
// HTTP and over MCP, to an agent that runs its own tool loop.
//
//	GET  /chats/ID/tools       the definitions, in OpenAI's format
//	POST /chats/ID/tools/NAME  a call, with the arguments as its body or query
//	     /chats/ID/tools/PATH  a call, at one of the user's own routes
//	     /chats/ID/mcp         MCP, over streamable HTTP
//
// A shared server also answers without /chats/ID, for the one chat that is open.
type toolServer struct {
	*service
	url  string
	http *http.Server
	// listen takes the port only once a chat needs it, so a dry run takes none.
	listen func() error

	mu sync.Mutex
	// chats is by id, and keeps those that have ended. "" is the shared address.
	chats map[string]*chatTools
	last  *chatTools
	// listed is what the shared address last listed, or nil if it never has.
	listed *string
}

func newToolServer(owner *service) *toolServer {
	s := &toolServer{service: owner, chats: map[string]*chatTools{}}
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
	// A fixed port passes to the next agent or run, and a client would lose a call on its stale connection.
	s.http.SetKeepAlivesEnabled(s.file.listen == "")
	s.listen = sync.OnceValue(func() error {
		listener, err := net.Listen("tcp", cmp.Or(s.file.listen, "127.0.0.1:0"))
		if err != nil {
			return agent.Fatalf("cannot serve the tools: %w; free the port, or change tools.listen in %s", err, s.path)
		}
		s.url = "http://" + listener.Addr().String()
		go func() { _ = s.http.Serve(listener) }() // until Close
		return nil
	})
	return s
}

// chatTools serves one turn of a chat. Knowing the chat's id is what gives access to it.
type chatTools struct {
	tools string
	late  func(agent.LateCall)
	// answer is nil once the turn has ended.
	answer func(name, arguments string) string
	// unseen are the secrets that the chat itself does not hold.
	unseen agent.Secrets
	stale  bool
	lost   error
}

// open has req.CallTool answer every call, of unknown tools too, until [toolServer.end].
func (s *toolServer) open(req agent.Request) *chatTools {
	unseen := s.Secrets.UnseenIn(req.Tools, req.Messages...)
	c := &chatTools{tools: req.Tools, late: req.Late, answer: req.CallTool, unseen: unseen}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chats[req.ConversationID], s.last = c, c
	if s.file.shared {
		s.chats[""] = c
	}
	return c
}

// alias serves a chat under one more id.
func (s *toolServer) alias(c *chatTools, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chats[id] = c
}

// end refuses any later call. It returns the turn's error: a call that was lost, or else
// that of the request, or else that the agent played with the tools of another chat.
func (s *toolServer) end(c *chatTools, err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.answer = nil
	err = cmp.Or(c.lost, err)
	if err == nil && (c.stale || s.listedOtherThan(c)) {
		return agent.Fatalf("the agent kept a list of tools that is not this case's; have it list the tools "+
			"for each chat, or set start in %s so that it is started again when they change", s.path)
	}
	return err
}

func (s *toolServer) listedOtherThan(c *chatTools) bool {
	return s.listed != nil && *s.listed != c.tools
}

func (s *toolServer) list(id string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chats[id]
	isOpen := c != nil && c.answer != nil
	switch {
	case id == "" && !isOpen:
		// An agent that connects between chats has to be able to start.
		s.listed = new("[]")
		return "[]", nil
	case c == nil:
		return "", errNoChat
	case id == "":
		s.listed = &c.tools
	}
	return c.tools, nil
}

// call holds the lock while it answers, so that end never overtakes a call.
func (s *toolServer) call(id, name, arguments string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chats[id]
	if c == nil {
		s.reportLate(id, name, "{}")
		return "", errNoChat
	}
	name, arguments = c.unseen.Scrub(name), c.unseen.Scrub(cmp.Or(arguments, "{}"))
	if c.answer == nil {
		s.reportLate(id, name, arguments)
		return "", errNoChat
	}
	c.stale = c.stale || s.listedOtherThan(c)
	result := c.answer(name, arguments)
	c.unseen = c.unseen.UnseenIn(result)
	return result, nil
}

// reportLate tells the runner of a call that no open chat can take. It needs the lock.
func (s *toolServer) reportLate(id, name, arguments string) {
	c, call := s.chats[id], agent.LateCall{Name: name, Arguments: arguments}
	if c == nil || id == "" {
		call.Name, call.Unplaced = s.Secrets.Excerpt(name), agent.LateAtSharedAddress
	}
	if c == nil {
		c = s.last
		call.Unplaced = "it calls tools with no chat's id; have it use {tools_url} or {mcp_url}, " +
			"or set listen and shared = true under [tools]"
	}
	if c != nil && c.late != nil {
		c.late(call)
	}
}

// toolsOf returns "" for an unknown chat.
func (s *toolServer) toolsOf(id string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return lo.FromPtr(s.chats[id]).tools
}

// noteUnrecorded takes in a request that may have been a tool call, and cannot be recorded as one.
func (s *toolServer) noteUnrecorded(id string, r *http.Request, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.chats[id]; c == nil || c.answer == nil {
		s.reportLate(id, s.describe(r), "{}")
	} else {
		c.lost = fmt.Errorf("the agent sent %s, which may be a change that cannot be scored: %w; see [tools.routes] in %s",
			s.describe(r), cause, s.path)
	}
}

// MaxRequest limits the bytes of one request.
const MaxRequest = 256 << 10

// ownPath matches a path with one of our endpoints: a chat's id, then "mcp", or "tools" and what follows.
var ownPath = regexp.MustCompile(`^(?:/chats/([^/]+))?/(mcp$|tools)(/.*)?$`)

func (s *toolServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id, endpoint, rest := "", "", path.Clean(r.URL.EscapedPath())
	if parts := ownPath.FindStringSubmatch(rest); parts != nil {
		id, _ = url.PathUnescape(parts[1]) // it came from EscapedPath
		endpoint, rest = parts[2], parts[3]
	}
	switch refusal := refusalOfWebPage(r); {
	case refusal != "":
		http.Error(w, refusal, http.StatusForbidden)
	case id == "" && !s.file.shared:
		s.refuseUnshared(w, r)
	case endpoint == "mcp":
		s.serveMCP(w, r, id)
	case endpoint == "tools" && rest == "" && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		tools, err := s.list(id)
		respond(w, tools, err)
	default:
		below := r.Clone(r.Context())
		below.URL.RawPath = cmp.Or(rest, "/")
		below.URL.Path, _ = url.PathUnescape(below.URL.RawPath)
		s.serveBackend(w, below, id)
	}
}

// refusalOfWebPage keeps a page in the user's browser from the shared address, which can be guessed.
func refusalOfWebPage(r *http.Request) string {
	// The protection lets every GET pass, and here a GET can be a call.
	asPost := *r
	asPost.Method = http.MethodPost
	// A page whose own name resolves to loopback gives that name as the host.
	host := (&url.URL{Host: r.Host}).Hostname()
	switch address, _ := netip.ParseAddr(host); {
	case !address.IsLoopback() && !strings.EqualFold(host, "localhost"):
		return "the Host header must be localhost or a loopback address"
	case new(http.CrossOriginProtection).Check(&asPost) != nil:
		return "the tools do not answer a web page"
	}
	return ""
}

func (s *toolServer) refuseUnshared(w http.ResponseWriter, r *http.Request) {
	if !isDiscovery(r) {
		s.warnOnce("unshared", "the agent asked for its tools with no chat's id, and got a 404; "+
			"have it use {tools_url} or {mcp_url}, or set listen and shared = true under [tools] in %s", s.path)
	}
	if !onlyReads(r) {
		s.noteUnrecorded("", r, errNoChat)
	}
	http.Error(w, "use the chat's own address, under /chats/ID, or set shared = true under [tools] in the agent's file",
		http.StatusNotFound)
}

// isDiscovery knows an MCP client's look for a login, which is no call.
func isDiscovery(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/.well-known/") }

// serveBackend serves a request whose path is one of the user's routes, or a tool's name. Any other that
// could have changed something spoils the chat, which would otherwise pass for having done nothing.
func (s *toolServer) serveBackend(w http.ResponseWriter, r *http.Request, id string) {
	handler, _ := s.file.routes.Handler(r)
	if matched, ok := handler.(route); ok {
		s.file.routes.ServeHTTP(w, r)
		s.serveCall(w, r, id, matched)
		return
	}
	name := r.URL.Path[1:]
	_, isTool := schemaOf(s.toolsOf(id), name)
	// Beside routes, "POST /refunds" is more likely a route that was forgotten than an unknown tool.
	isCall := isTool || r.Method == http.MethodPost && !s.file.hasRoutes
	switch {
	case isCall && name != "" && strings.Count(r.URL.RawPath, "/") == 1:
		s.serveCall(w, r, id, route{tool: name})
		return
	case !onlyReads(r):
		s.noteUnrecorded(id, r, errNoRoute)
	case !isDiscovery(r):
		s.warnOnce("stray", "the agent sent %s, and got a 404; if that is a tool, add it to [tools.routes] in %s",
			s.describe(r), s.path)
	}
	http.Error(w, errNoRoute.Error(), http.StatusNotFound)
}

// serveCall takes a route without a path for a call that names its tool.
func (s *toolServer) serveCall(w http.ResponseWriter, r *http.Request, id string, route route) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequest))
	if err != nil {
		s.noteUnrecorded(id, r, errArgumentsTooLarge)
		http.Error(w, errArgumentsTooLarge.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	schema, _ := schemaOf(s.toolsOf(id), route.tool)
	arguments := route.arguments(r, body, schema)
	if advice := route.misnamed(arguments, body, schema); advice != "" && route.path != "" {
		s.warnOnce("misnamed "+route.tool, "%s under [tools.routes] in %s, and play into a new --out",
			s.Secrets.Excerpt(advice), s.path)
	}
	result, err := s.call(id, route.tool, arguments)
	respond(w, result, err)
}

func onlyReads(r *http.Request) bool {
	return r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions
}

func (s *toolServer) describe(r *http.Request) string {
	return s.Secrets.Excerpt(r.Method + " " + r.URL.Path)
}

func respond(w http.ResponseWriter, body string, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	kind := "text/plain; charset=utf-8"
	if json.Valid([]byte(body)) {
		kind = "application/json"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, body) // the agent may have hung up
}

// serveMCP keeps no sessions, so a client's connection outlasts a chat, and a run. It answers in
// middleware: with registered tools, the SDK would turn away a call of an unknown tool before it was recorded.
func (s *toolServer) serveMCP(w http.ResponseWriter, r *http.Request, id string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "support-tools", Version: "1"},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			switch req := req.(type) {
			case *mcp.ListToolsRequest:
				tools, err := s.list(id)
				return mcpList(tools), err
			case *mcp.CallToolRequest:
				result, err := s.call(id, req.Params.Name, string(req.Params.Arguments))
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result}}}, err
			}
			return next(ctx, method, req)
		}
	})
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: MaxRequest}
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options).ServeHTTP(w, r)
}

func mcpList(tools string) mcp.Result {
	definitions, _ := chat.ParseTools(tools) // a release is verified to hold sound ones
	result := &mcp.ListToolsResult{Tools: []*mcp.Tool{}, Cacheable: mcp.Cacheable{CacheScope: "private"}}
	for _, d := range definitions {
		result.Tools = append(result.Tools, &mcp.Tool{Name: d.Name, Description: d.Description, InputSchema: d.Parameters})
	}
	return result
}
