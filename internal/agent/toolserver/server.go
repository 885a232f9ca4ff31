// Package toolserver serves the scripted tools of chats on loopback, as plain
// HTTP and over MCP, to an agent that runs its own tool loop.
//
//	GET  /chats/ID/tools       the definitions, in OpenAI's format
//	POST /chats/ID/tools/NAME  a call, with the arguments as its body or query
//	     /chats/ID/tools/PATH  a call, at one of the user's own routes
//	     /chats/ID/mcp         MCP, over streamable HTTP
//
// A shared server also answers without /chats/ID, for the one chat that is open.
package toolserver

import (
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"example.com/hearsay/internal/base/textfile"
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

// Options configure a [Server].
type Options struct {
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

// A Server serves the tools of the chats that are open.
type Server struct {
	opts Options
	url  string
	http *http.Server

	mu sync.Mutex
	// chats is by id, with nil for one that has ended. "" is the shared address.
	chats map[string]*Chat
	// listed is what the shared address last listed, or nil if it never has.
	listed *string
}

// Listen starts a server.
func Listen(opts Options) (*Server, error) {
	listener, err := net.Listen("tcp", opts.Address)
	if err != nil {
		return nil, err
	}
	s := &Server{opts: opts, url: "http://" + listener.Addr().String(), chats: map[string]*Chat{}}
	s.http = &http.Server{Handler: s.handler(), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // until Close
	return s, nil
}

// Close stops the server.
func (s *Server) Close() error { return s.http.Close() }

// A Chat is the tools of one chat, until it is closed.
type Chat struct {
	// ID is the conversation's. Knowing it is what gives access to the tools.
	ID               string
	ToolsURL, MCPURL string

	server *Server
	// ids are all under which the chat is served.
	ids    []string
	tools  string
	answer func(name, arguments string) string
	stale  bool
	lost   *LostCall
}

// Open serves tools, a JSON array of definitions in OpenAI's format, and has
// answer answer every call, of unknown tools too. A chat is opened again for each turn.
func (s *Server) Open(id, tools string, answer func(name, arguments string) string) *Chat {
	base := s.url + "/chats/" + id
	c := &Chat{ID: id, ToolsURL: base + "/tools", MCPURL: base + "/mcp", server: s, tools: tools, answer: answer}
	c.ServeAs(id)
	if s.opts.Shared {
		c.ServeAs("")
	}
	return c
}

// ServeAs serves the chat under one more id, until it is closed.
func (c *Chat) ServeAs(id string) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	c.server.chats[id] = c
	c.ids = append(c.ids, id)
}

// Close ends the turn, so that no more calls are answered. It fails if the agent
// kept the tools of another chat, or with a [LostCall].
func (c *Chat) Close() error {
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

func (s *Server) listedOtherThan(c *Chat) bool { return s.listed != nil && *s.listed != c.tools }

func (s *Server) list(id string) (string, error) {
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
func (s *Server) call(id, name string, arguments func(tools string) string) (string, error) {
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

func (s *Server) hasTool(id, name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chats[id]
	if c == nil {
		return false
	}
	_, found := findTool(c.tools, name)
	return found
}

func (s *Server) lose(id string, call *LostCall) {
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
