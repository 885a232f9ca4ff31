package service

import (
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

	"github.com/modelcontextprotocol/go-sdk/mcp"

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
	errRouteClash = errors.New("the route cannot be told from an earlier one, or a {name} in it is not a whole segment")
)

// A LostCall is a request that may have been a tool call, and could not be recorded as one.
type LostCall struct {
	// Request is the method and the path.
	Request string
	Cause   error
}

func (e *LostCall) Error() string { return e.Request + ": " + e.Cause.Error() }

// toolOptions configure a [toolServer].
type toolOptions struct {
	// Address is the host:port to listen on.
	Address string
	// Shared adds the addresses without an id. Only one chat may then be open at a time.
	Shared bool
	// Routes have passed [CheckRoutes].
	Routes []Route
	// Stray is told of each request that only reads, and is for no tool.
	Stray func(request string)
	// Misnamed is told of each call whose route seems to lack a renaming. It is answered like any other.
	Misnamed func(*MisnamedCall)
	// Late is told of each call that was refused because its chat had ended.
	Late func(tool string)
	// Unshared is told of each request without an id, unless Shared is set.
	Unshared func()
}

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
	opts toolOptions
	url  string
	http *http.Server

	mu sync.Mutex
	// chats is by id, with nil for one that has ended. "" is the shared address.
	chats map[string]*chatTools
	// listed is what the shared address last listed, or nil if it never has.
	listed *string
}

// listen starts a server.
func listen(opts toolOptions) (*toolServer, error) {
	listener, err := net.Listen("tcp", opts.Address)
	if err != nil {
		return nil, err
	}
	s := &toolServer{opts: opts, url: "http://" + listener.Addr().String(), chats: map[string]*chatTools{}}
	s.http = &http.Server{Handler: s.handler(), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // until Close
	return s, nil
}

// Close stops the server.
func (s *toolServer) Close() error { return s.http.Close() }

// A chatTools is the tools of one chat, until it is closed.
type chatTools struct {
	// ID is the conversation's. Knowing it is what gives access to the tools.
	ID               string
	ToolsURL, MCPURL string

	server *toolServer
	// ids are all under which the chat is served.
	ids    []string
	tools  string
	answer func(name, arguments string) string
	stale  bool
	lost   *LostCall
}

// Open serves tools, a JSON array of definitions in OpenAI's format, and has
// answer answer every call, of unknown tools too. A chat is opened again for each turn.
func (s *toolServer) Open(id, tools string, answer func(name, arguments string) string) *chatTools {
	base := s.url + "/chats/" + id
	c := &chatTools{ID: id, ToolsURL: base + "/tools", MCPURL: base + "/mcp", server: s, tools: tools, answer: answer}
	c.ServeAs(id)
	if s.opts.Shared {
		c.ServeAs("")
	}
	return c
}

// ServeAs serves the chat under one more id, until it is closed.
func (c *chatTools) ServeAs(id string) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	c.server.chats[id] = c
	c.ids = append(c.ids, id)
}

// Close ends the turn, so that no more calls are answered. It fails if the agent
// kept the tools of another chat, or with a [LostCall].
func (c *chatTools) Close() error {
	s := c.server
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range c.ids {
		if s.chats[id] == c {
			s.chats[id] = nil
		}
	}
	if c.lost != nil {
		return c.lost
	}
	if c.stale || s.listedOtherThan(c) {
		return errStaleTools
	}
	return nil
}

func (s *toolServer) listedOtherThan(c *chatTools) bool {
	return s.listed != nil && *s.listed != c.tools
}

func (s *toolServer) list(id string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chats[id]
	switch {
	case id == "" && c == nil:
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

// call holds the lock while it answers, so that Close never overtakes a call.
func (s *toolServer) call(id, name string, arguments func(tools string) string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, known := s.chats[id]
	if c == nil {
		if known {
			s.opts.Late(name)
		}
		return "", errNoChat
	}
	c.stale = c.stale || s.listedOtherThan(c)
	return c.answer(name, arguments(c.tools)), nil
}

func (s *toolServer) hasTool(id, name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chats[id]
	if c == nil {
		return false
	}
	_, found := findTool(c.tools, name)
	return found
}

func (s *toolServer) lose(id string, call *LostCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, known := s.chats[id]
	switch {
	case c != nil:
		c.lost = call
	case known:
		s.opts.Late(call.Request)
	}
}

// MaxRequest limits the bytes of one request.
const MaxRequest = 256 << 10

// chatID names the chat in a pattern. It is unlike any name that a user's route would give a parameter.
const chatID = "hearsayChatID"

func (s *toolServer) handler() http.Handler {
	mux := http.NewServeMux()
	backend := s.backend(s.opts.Routes)
	ownPrefix := "/chats/{" + chatID + "}"
	mux.Handle(ownPrefix+"/mcp", s.mcpHandler())
	mux.HandleFunc("GET "+ownPrefix+"/tools", s.serveList)
	backend.mount(mux, ownPrefix+"/tools")
	if s.opts.Shared {
		mux.Handle("/mcp", s.mcpHandler())
		mux.HandleFunc("GET /tools", s.serveList)
		backend.mount(mux, "/tools")
		backend.mount(mux, "")
	} else {
		mux.HandleFunc("/", s.refuseUnshared)
	}
	return refuseWebPages(mux)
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
		s.opts.Unshared()
	}
	http.Error(w, "use the chat's own address, under /chats/ID, or set shared = true under [tools] in the agent's file",
		http.StatusNotFound)
}

// isDiscovery knows an MCP client's look for a login, which is no call.
func isDiscovery(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/.well-known/") }

func (s *toolServer) serveList(w http.ResponseWriter, r *http.Request) {
	tools, err := s.list(r.PathValue(chatID))
	respond(w, tools, err)
}

// serveCall takes a route without a path for a call that names its tool.
func (s *toolServer) serveCall(w http.ResponseWriter, r *http.Request, route Route) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequest))
	if err != nil {
		s.lose(chatOf(r), &LostCall{Request: describe(r), Cause: errArgumentsTooLarge})
		http.Error(w, errArgumentsTooLarge.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	result, err := s.call(chatOf(r), route.tool, func(tools string) string {
		schema := schemaOf(tools, route.tool)
		arguments := route.arguments(r, body, schema.Properties)
		if call := route.misnamed(arguments, body, schema); call != nil && route.path != "" {
			s.opts.Misnamed(call)
		}
		return arguments
	})
	respond(w, result, err)
}

// serveStray refuses a request that is no known call. One that could have changed
// something spoils the chat, which would otherwise pass for having done nothing.
func (s *toolServer) serveStray(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		if !isDiscovery(r) {
			s.opts.Stray(describe(r))
		}
	default:
		s.lose(chatOf(r), &LostCall{Request: describe(r), Cause: errNoRoute})
	}
	http.Error(w, errNoRoute.Error(), http.StatusNotFound)
}

func describe(r *http.Request) string { return fmt.Sprintf("%s %s", r.Method, r.URL.Path) }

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
	serverFor := func(r *http.Request) *mcp.Server { return s.mcpServer(r.PathValue(chatID)) }
	return mcp.NewStreamableHTTPHandler(serverFor, options)
}

// mcpServer answers in middleware: with registered tools, the SDK would turn
// away a call of an unknown tool before it was recorded.
func (s *toolServer) mcpServer(id string) *mcp.Server {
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
