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
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
)

var (
	// errStaleTools means that the agent played a chat with the tools of another.
	errStaleTools        = errors.New("the agent kept a list of tools that is not this case's")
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
	s.http = &http.Server{Handler: s.handler(), ReadHeaderTimeout: time.Minute}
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
	id, url string
	tools   string
	late    func(agent.LateCall)
	// answer is nil once the turn has ended.
	answer func(name, arguments string) string
	// unseen are the secrets that the chat itself does not hold.
	unseen agent.Secrets
	stale  bool
	lost   error
}

// open has req.CallTool answer every call, of unknown tools too, until [toolServer.end].
func (s *toolServer) open(req agent.Request) *chatTools {
	id := cmp.Or(req.ConversationID, uuid.NewString())
	c := &chatTools{
		id: id, url: s.url + "/chats/" + id,
		tools: req.Tools, late: req.Late, answer: req.CallTool, unseen: s.Secrets.UnseenBy(req),
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chats[id], s.last = c, c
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

// end refuses any later call. It fails if the agent made a call that was lost, or kept the tools of another chat.
func (s *toolServer) end(c *chatTools) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.answer = nil
	if c.lost == nil && (c.stale || s.listedOtherThan(c)) {
		return errStaleTools
	}
	return c.lost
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
func (s *toolServer) call(id, name string, readArguments func(tools string) string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chats[id]
	if c == nil {
		s.reportLate(id, name, "{}")
		return "", errNoChat
	}
	name, arguments := c.unseen.Scrub(name), c.unseen.Scrub(cmp.Or(readArguments(c.tools), "{}"))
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

func (s *toolServer) hasTool(id, name string) (found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.chats[id]; c != nil {
		_, found = schemaOf(c.tools, name)
	}
	return found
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

// chatHeader carries the chat's id from our address to the backend's. What a client puts there is replaced.
const chatHeader = "Hearsay-Chat"

func chatOf(r *http.Request) string { return r.Header.Get(chatHeader) }

func (s *toolServer) handler() http.Handler {
	mux := http.NewServeMux()
	routes, _ := routeMux(s.file.routes, s.serveCall) // they were checked as the file was read
	mount := func(prefix string) {
		mux.Handle(prefix+"/mcp", s.mcpHandler())
		mux.HandleFunc("GET "+prefix+"/tools", s.serveList)
		mux.Handle(prefix+"/tools", s.backend(routes, prefix+"/tools"))
		mux.Handle(prefix+"/tools/", s.backend(routes, prefix+"/tools"))
	}
	mount("/chats/{id}")
	if s.file.shared {
		mount("")
		mux.Handle("/", s.backend(routes, ""))
	} else {
		mux.HandleFunc("/", s.refuseUnshared)
	}
	return refuseWebPages(mux)
}

// backend serves a request by the path that follows the prefix: one of the user's routes, or a tool's name.
func (s *toolServer) backend(routes *http.ServeMux, prefix string) http.HandlerFunc {
	return func(w http.ResponseWriter, outer *http.Request) {
		rest := strings.Split(strings.Trim(outer.URL.EscapedPath(), "/"), "/")[strings.Count(prefix, "/"):]
		r := outer.Clone(outer.Context())
		r.Header.Set(chatHeader, outer.PathValue("id"))
		r.URL.RawPath = "/" + strings.Join(rest, "/")
		r.URL.Path, _ = url.PathUnescape(r.URL.RawPath) // it came from EscapedPath
		name := r.URL.Path[1:]
		// Beside routes, "POST /refunds" is more likely a route that was forgotten than an unknown tool.
		isCall := r.Method == http.MethodPost && len(s.file.routes) == 0
		switch _, pattern := routes.Handler(r); {
		case pattern != "":
			routes.ServeHTTP(w, r)
		case len(rest) == 1 && name != "" && (isCall || s.hasTool(chatOf(r), name)):
			s.serveCall(w, r, route{tool: name})
		default:
			s.serveStray(w, r)
		}
	}
}

// refuseWebPages keeps a page in the user's browser from the shared address, which can be guessed.
func refuseWebPages(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The protection lets every GET pass, and here a GET can be a call.
		asPost := *r
		asPost.Method = http.MethodPost
		// A page whose own name resolves to loopback gives that name as the host.
		host := (&url.URL{Host: r.Host}).Hostname()
		address, _ := netip.ParseAddr(host)
		switch {
		case !address.IsLoopback() && !strings.EqualFold(host, "localhost"):
			http.Error(w, "the Host header must be localhost or a loopback address", http.StatusForbidden)
		case protection.Check(&asPost) != nil:
			http.Error(w, "the tools do not answer a web page", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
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

func (s *toolServer) serveList(w http.ResponseWriter, r *http.Request) {
	tools, err := s.list(r.PathValue("id"))
	respond(w, tools, err)
}

// serveCall takes a route without a path for a call that names its tool.
func (s *toolServer) serveCall(w http.ResponseWriter, r *http.Request, route route) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequest))
	if err != nil {
		s.noteUnrecorded(chatOf(r), r, errArgumentsTooLarge)
		http.Error(w, errArgumentsTooLarge.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	result, err := s.call(chatOf(r), route.tool, func(tools string) string {
		schema, _ := schemaOf(tools, route.tool)
		arguments := route.arguments(r, body, schema.Properties)
		if advice := route.misnamed(arguments, body, schema); advice != "" && route.path != "" {
			s.warnOnce("misnamed "+route.tool, "%s under [tools.routes] in %s, and play into a new --out",
				s.Secrets.Excerpt(advice), s.path)
		}
		return arguments
	})
	respond(w, result, err)
}

// serveStray refuses a request that is no known call. One that could have changed
// something spoils the chat, which would otherwise pass for having done nothing.
func (s *toolServer) serveStray(w http.ResponseWriter, r *http.Request) {
	if !onlyReads(r) {
		s.noteUnrecorded(chatOf(r), r, errNoRoute)
	} else if !isDiscovery(r) {
		s.warnOnce("stray", "the agent sent %s, and got a 404; if that is a tool, add it to [tools.routes] in %s",
			s.describe(r), s.path)
	}
	http.Error(w, errNoRoute.Error(), http.StatusNotFound)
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

// mcpHandler keeps no sessions, so a client's connection outlasts a chat, and a run.
func (s *toolServer) mcpHandler() http.Handler {
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: MaxRequest}
	return mcp.NewStreamableHTTPHandler(s.mcpServer, options)
}

// mcpServer answers in middleware: with registered tools, the SDK would turn
// away a call of an unknown tool before it was recorded.
func (s *toolServer) mcpServer(r *http.Request) *mcp.Server {
	id := r.PathValue("id")
	server := mcp.NewServer(&mcp.Implementation{Name: "support-tools", Version: "1"},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			switch req := req.(type) {
			case *mcp.ListToolsRequest:
				return s.mcpList(id)
			case *mcp.CallToolRequest:
				result, err := s.call(id, req.Params.Name, func(string) string { return string(req.Params.Arguments) })
				if err != nil {
					return nil, err
				}
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result}}}, nil
			}
			return next(ctx, method, req)
		}
	})
	return server
}

func (s *toolServer) mcpList(id string) (mcp.Result, error) {
	text, err := s.list(id)
	if err != nil {
		return nil, err
	}
	definitions, err := chat.ParseTools(text)
	if err != nil {
		return nil, err
	}
	result := &mcp.ListToolsResult{Tools: []*mcp.Tool{}, Cacheable: mcp.Cacheable{CacheScope: "private"}}
	for _, d := range definitions {
		tool := &mcp.Tool{Name: d.Name, Description: d.Description, InputSchema: d.Parameters}
		result.Tools = append(result.Tools, tool)
	}
	return result, nil
}
